"""Parse: from a question to its constraints, query, answer key and entities."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal, NamedTuple

from selfverify._base import Root
from selfverify.errors import InputError
from selfverify.language.period import Period
from selfverify.language.periods import asked_period
from selfverify.llm import Model
from selfverify.qaap import few_shot
from selfverify.qaap.casefile import read_query
from selfverify.qaap.facts import Query
from selfverify.qaap.parse.values import read_value, whole_words, without_constraint
from selfverify.qaap.structured import Shape, conversation, list_of, obtain, render, shape_of, span_grammar
from selfverify.specs import Spec
from selfverify.specs.fields import PeriodField

QUESTION_CHARACTERS = 2000

_GRAMMAR = r"""root ::= " " span ", \"relation\": \"" [^"\\\n]{2,60} "\", \"answer_key\": \"" ("object" | "subject") "\", \"others\": [" (span (", " span)?)? "]}"
"""  # noqa: E501


class Asked(NamedTuple):
    """A question, with its dates read by code."""

    text: str
    period: Period | None
    timeless: str  # the question without its dates


@dataclass(frozen=True)
class Parsed:
    question: str
    specs: tuple[Spec, ...]  # of its constraints
    query: Query
    entities: tuple[str, ...]  # the query's given side first
    relation: str
    period: Period | None
    reading: tuple[str, ...] = ()  # how its dates and amounts were read
    unread: tuple[str, ...] = ()  # those that were not understood


class _Parts(Shape):
    entity: str
    relation: str
    answer_key: Literal["object", "subject"]
    others: list[str]


def read_question(question: str, today: date) -> Asked:
    if not question.strip() or len(question) > QUESTION_CHARACTERS:
        raise InputError(f"A question has from 1 to {QUESTION_CHARACTERS:,} characters.")
    question = " ".join(question.split())
    period, timeless = asked_period(question, today)
    return Asked(question, Period.of(**period) if isinstance(period, dict) else period, timeless)


def parse(model: Model, asked: Asked, specs: Sequence[Spec], root: Root) -> Parsed:
    """The model sees the question without its dates, so its reply serves every such question."""
    question, period, timeless = asked
    messages = conversation(render("parse.j2"), few_shot.general("parse"), timeless)
    parts = obtain(
        model, _Parts, messages, max_tokens=90, opening='{"entity":', grammar=_GRAMMAR + span_grammar(timeless)
    )
    entity, relation = parts.entity.strip() or timeless, without_constraint(parts.relation.strip(), specs)
    query: dict[str, Any] = {"subject": entity, "relation": relation, "object": entity, parts.answer_key: None}
    query |= {spec.name: read_value(model, question, period, entity, spec, root) for spec in specs if spec.query}
    return Parsed(
        question=question,
        specs=tuple(specs),
        query=read_query(query, parts.answer_key, specs),
        entities=tuple(dict.fromkeys([entity, *filter(str.strip, parts.others)])),
        relation=relation,
        period=period,
    )


def pick_constraints(model: Model, asked: Asked, specs: Sequence[Spec], root: Root) -> list[Spec]:
    """Any `match` specs, then at most one `select` spec.

    Code rules out the specs whose cue or period the question lacks, and the model chooses among the rest. A stated
    period is never ignored.
    """
    question, period, timeless = asked
    dating = [spec for spec in specs if isinstance(spec.query, PeriodField) and spec.kind == "match" and not spec.cue]
    cued = [spec for spec in specs if not spec.cue or whole_words(spec.cue).search(timeless)]
    candidates = [spec for spec in cued if period or spec not in dating] or dating or list(specs)
    picked = candidates if len(candidates) == 1 else _chosen(model, question, candidates, root)
    if period and not any(isinstance(spec.query, PeriodField) for spec in picked):
        picked = dating[:1] + picked
    return [spec for spec in picked if spec.kind == "match"] + [spec for spec in picked if spec.kind == "select"][:1]


def _chosen(model: Model, question: str, specs: Sequence[Spec], root: Root) -> list[Spec]:
    """By the specs' descriptions and example cases."""
    names = {spec.name: spec for spec in specs}
    by_spec = [
        [case for case in few_shot.example_cases(spec, root) if names.keys() >= set(case.constraint)] for spec in specs
    ]
    in_turn = [cases[at] for at in range(few_shot.CASES) for cases in by_spec if at < len(cases)]
    examples = [(case.question or "", {"constraints": case.constraint}) for case in in_turn]
    shape = shape_of("Kinds", constraints=list_of(Literal[tuple(names)]))
    kinds = " | ".join(f'"\\"{name}\\""' for name in names)
    reply = obtain(
        model,
        shape,
        conversation(render("constraint.j2", specs=specs), examples, question),
        max_tokens=30,
        opening='{"constraints":',
        grammar=f'root ::= " [" kind (", " kind)? "]}}"\nkind ::= {kinds}',
    )
    picked = [names[name] for name in dict.fromkeys(reply.model_dump()["constraints"])]
    if not picked:
        raise InputError(f"No constraint fits the question. Choose one with --constraint: {', '.join(names)}.")
    return picked
