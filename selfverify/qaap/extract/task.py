"""What every extractor needs: how to ask for facts, and how to make a `Fact` of a reply.

The model is never shown the question's constraint, so it cannot copy it, and its replies serve other questions.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from selfverify._internal.base import Root
from selfverify.language.dates.mentions import read_bound
from selfverify.language.dates.period import SIDES, Side
from selfverify.llm import Model
from selfverify.qaap.cases import Passage
from selfverify.qaap.decide.coverage import needs_every_fact
from selfverify.qaap.facts import Fact, fact_fields, read_facts
from selfverify.qaap.field_values import read_stated
from selfverify.qaap.parse.constraint_values import query_fields
from selfverify.qaap.parse.question import Parsed
from selfverify.qaap.prompting import notes_on, render
from selfverify.records.values import BadValue
from selfverify.specs.fields import PeriodField

Draft = dict[str, Any]
"""A fact as the model's JSON has it: `answer`, `quote`, and the specs' fields."""

Progress = Callable[[int, int], None]
"""Is told how many passages have been read, and of how many."""


class Extraction(NamedTuple):
    facts: list[Fact]
    skipped: Sequence[Passage] = ()  # those of which the model was shown nothing
    gap: str | None = None  # why it may have missed a fact in the others
    unnamed: Sequence[str] = ()  # words that sum up several facts, and do not name each


class ExtractionTask:
    def __init__(
        self,
        model: Model,
        parsed: Parsed,
        root: Root,
        fiscal_year_start: int = 1,
        *,
        judge: bool = False,
        progress: Progress | None = None,
    ) -> None:
        self.model, self.parsed, self.root, self.progress = model, parsed, root, progress
        self.fields = fact_fields(parsed.specs)
        self.periods = [name for name, field in self.fields.items() if isinstance(field, PeriodField)]
        self.events = parsed.parts.events and bool(self.periods)
        self.needs_every_fact = needs_every_fact(parsed.specs, parsed.parts.wants)
        self.unread: list[str] = []  # values in the model's replies that were not understood, and left blank
        self._fiscal_year_start, self._judge = fiscal_year_start, judge

    @property
    def is_judged(self) -> bool:
        """Whether the model will also answer directly: the question wants one name, and constrains only its dates."""
        computes = any(spec.answer for spec in self.parsed.specs)
        only_dates = len(self.periods) == len(self.fields)
        wants_one = self.parsed.parts.wants == "one" and not (self.events and self.selects)
        return self._judge and only_dates and not computes and wants_one

    @property
    def selects(self) -> bool:
        """Whether the answer comes from an order or a count, which need every fact."""
        return any(spec.kind == "select" for spec in self.parsed.specs)

    def prompt(self, text: str, document: str = "") -> str:
        entity, relation = self.parsed.entities[0], self.parsed.relation
        return render("task.j2", entity=entity, relation=relation, text=text, document=document)

    def notes(self, names: Sequence[str]) -> list[str]:
        """What the specs say of these fields. A period needs none, so all specs over periods share their replies."""
        own = [[name for name in spec.fact if name in names and name not in self.periods] for spec in self.parsed.specs]
        notes = (
            notes_on(spec, fields, other=query_fields(spec))
            for spec, fields in zip(self.parsed.specs, own, strict=True)
        )
        return list(filter(None, notes))

    def facts(self, drafts: Sequence[Draft], passage: Passage, index: int) -> list[Fact]:
        """Of the passage at `index`."""
        return read_facts([self._written(draft) for draft in drafts], self.parsed.specs, passage, index)

    def _written(self, draft: Draft) -> dict[str, Any]:
        query = self.parsed.query
        written: dict[str, Any] = {"subject": query.subject, "relation": query.relation, "object": query.object}
        # The model may write "Vesk 4.1" in one passage and "4.1" in the next.
        written[query.answer_key] = re.sub(rf"(?i)^{re.escape(query.given)} (?=v?\d+\.\d)", "", draft["answer"])
        for name, field in self.fields.items():
            if name in self.periods:
                written[name] = self._period(draft, name)
                continue
            try:
                read_stated(field, draft[name])
                written[name] = draft[name]
            except BadValue as error:  # one unreadable value must not cost the other facts
                self.unread.append(f"the {name} of {draft['answer']}: {error}")
                written[name] = None
        return written | {"quote": draft.get("quote")}

    def _period(self, draft: Draft, name: str) -> dict[str, str | None]:
        """An event starts and ends on its date."""
        start, end = (self._bound(draft, name, side) for side in SIDES)
        return {"start": start or end, "end": end or start} if self.events else {"start": start, "end": end}

    def _bound(self, draft: Draft, name: str, side: Side) -> str | None:
        """A model may write "May 1994", "1994-95" or "present" where YYYY-MM was asked for."""
        written = draft[name].get(side) if isinstance(draft[name], dict) else draft[name]
        try:
            return read_bound(written, end=side == "end", fiscal_year_start=self._fiscal_year_start)
        except ValueError as error:
            self.unread.append(f"the {side} of {draft['answer']}: {error}")
            return None
