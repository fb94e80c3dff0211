"""Parse: from a question to its constraints, query, answer key and entities."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from selfverify._internal.base import Root
from selfverify.language.dates.period import Period
from selfverify.llm import Model, profile_of
from selfverify.qaap.facts import Query, read_query
from selfverify.qaap.parse import account
from selfverify.qaap.parse.asked import Parts, one_line, read_question
from selfverify.qaap.parse.at_once import parts_at_once
from selfverify.qaap.parse.constraint_values import as_in_a_case, is_name, query_fields, read_values, without_constraint
from selfverify.qaap.parse.constraints import composed, without_second_use_of_date
from selfverify.qaap.parse.in_steps import parts_in_steps
from selfverify.qaap.sources.kept import ExtractionTopic, KeptTopics
from selfverify.specs import Spec


@dataclass(frozen=True)
class Parsed:
    parts: Parts
    query: Query
    today: date
    reading: tuple[str, ...] = ()  # how its dates and amounts were read
    unread: tuple[str, ...] = ()  # those that were not understood

    @property
    def specs(self) -> tuple[Spec, ...]:
        return self.parts.specs

    @property
    def question(self) -> str:
        return self.parts.asked.text

    @property
    def period(self) -> Period | None:
        return self.parts.asked.period

    @property
    def relation(self) -> str:
        return self.query.relation or ""

    @property
    def entities(self) -> tuple[str, ...]:
        """The query's given side first."""
        return tuple(dict.fromkeys([self.parts.entity, *filter(str.strip, self.parts.others)]))

    @property
    def identifiers(self) -> tuple[str, ...]:
        """Those that every wanted fact is about, as in "version that fixed BUG-7". No text says "it" for one."""
        others = [name for name in self.parts.others if re.fullmatch(r"[A-Za-z]+[-#][\w-]*\d", name)]
        is_negated = re.search(r"\b(?:not|no|without|except|other|after|before|since)\b", self.relation)
        return () if is_negated else tuple(name for name in others if name in self.relation)

    @property
    def named_answers(self) -> dict[tuple[str, str], str]:
        """By spec and field, the facts that an answer is worked out from, if the question names them."""
        return {
            (spec.name, name): value
            for spec in self.specs
            for name, field in query_fields(spec).items()
            if spec.answer and is_name(field) and isinstance(written := self.query.written[spec.name], dict)
            if isinstance(value := written.get(name), str)
        }


@dataclass(frozen=True)
class Parser:
    """The user's `fixed` specs all apply. With none, the model picks among those `offered`."""

    model: Model
    fixed: Sequence[Spec]
    offered: Sequence[Spec]
    today: date
    fiscal_year_start: int = 1
    root: Root = None

    def parse(self, question: str, topics: KeptTopics) -> Parsed:
        question = one_line(question)
        if profile_of(self.model).needs_steps:
            asked = read_question(question, self.today, self.fiscal_year_start)
            return self.query(parts_in_steps(self.model, asked, self.fixed, self.offered, self.root))
        known = topics.before(question)
        parsed = self.query(
            parts_at_once(self.model, question, self.fixed, self.offered, known, self.today, self.fiscal_year_start)
        )
        topics.add(ExtractionTopic(entity=parsed.parts.entity, relation=parsed.relation, events=parsed.parts.events))
        return parsed

    def query(self, parts: Parts, *, as_given: bool = False) -> Parsed:
        """With `as_given`, its specs are not composed again."""
        parts = parts if as_given else composed(parts, self.offered)
        asked, specs = parts.asked, list(parts.specs)
        values = {s.name: account.readable(s, read_values(self.model, parts, s, self.root)) for s in specs}
        if self.offered:
            specs = without_second_use_of_date(specs, asked.period, values)
        relation = without_constraint(parts.relation.strip(), asked, specs)
        sides = {"subject": parts.entity, "relation": relation, "object": parts.entity, parts.answer_key: None}
        query: dict[str, Any] = sides | {s.name: as_in_a_case(s, values[s.name]) for s in specs if s.query}
        return Parsed(
            parts=replace(parts, specs=tuple(specs)),
            query=read_query(query, parts.answer_key, specs),
            today=self.today,
            reading=tuple(account.reading(asked, specs, values)),
            unread=tuple(account.unread(asked, specs, values, " ".join([parts.entity, *parts.others, relation]))),
        )
