"""What every extractor needs: how to ask for facts, and how to make a `Fact` of a reply.

The model is never shown the question's constraint, so it cannot copy it, and its replies serve other questions.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from selfverify._internal.base import Root
from selfverify.language.dates.mentions import read_bound
from selfverify.language.dates.period import SIDES, Side
from selfverify.language.text.asking import wanted_by
from selfverify.llm import Model
from selfverify.qaap.cases import Passage
from selfverify.qaap.facts import Fact, fact_fields, read_facts
from selfverify.qaap.field_values import read_stated
from selfverify.qaap.parse.question import Parsed
from selfverify.qaap.prompting import ExampleSentence, conversation, list_of, render, request_data, shape_of
from selfverify.records.values import BadValue
from selfverify.specs.fields import PeriodField

PASSAGE_REPLY_TOKENS, SENTENCE_REPLY_TOKENS = 2000, 120

Draft = dict[str, Any]
"""A fact as the model's JSON has it: `answer`, `quote`, and the specs' fields."""


class Extraction(NamedTuple):
    facts: list[Fact]
    skipped: Sequence[Passage] = ()  # those of which the model was shown nothing


class ExtractionTask:
    def __init__(
        self, model: Model, parsed: Parsed, root: Root, fiscal_year_start: int = 1, *, judge: bool = False
    ) -> None:
        self.model, self.parsed, self.root = model, parsed, root
        self.fields = fact_fields(parsed.specs)
        self.periods = [name for name, field in self.fields.items() if isinstance(field, PeriodField)]
        self.unread: list[str] = []  # values in the model's replies that were not understood, and left blank
        self._fiscal_year_start, self._judge = fiscal_year_start, judge

    @property
    def is_judged(self) -> bool:
        """Whether the model will also answer directly: the question wants one name, and constrains only its dates."""
        computes = any(spec.answer for spec in self.parsed.specs)
        only_dates = len(self.periods) == len(self.fields)
        return self._judge and only_dates and not computes and wanted_by(self.parsed.question) == "one"

    @property
    def selects(self) -> bool:
        """Whether the answer comes from an order or a count, which need every fact."""
        return any(spec.kind == "select" for spec in self.parsed.specs)

    def prompt(self, text: str) -> str:
        return render("task.j2", entity=self.parsed.entities[0], relation=self.parsed.relation, text=text)

    def drafts(
        self, text: str, names: Sequence[str], examples: Sequence[ExampleSentence] = (), *, quoting: bool
    ) -> list[Draft]:
        """Ask the model for the facts in a text, with the fields of these names."""
        fields = {name: self.fields[name] for name in names}
        declared = ({"quote": str} if quoting else {}) | {"answer": str} | {n: f.written for n, f in fields.items()}
        shape = shape_of("Facts", facts=list_of(shape_of("Fact", **declared)))
        instructions = render("facts.j2", quoting=quoting, fields=fields, specs=self.parsed.specs)
        turns = [(render("task.j2", **example._asdict()), {"facts": example.facts}) for example in examples]
        messages = conversation(instructions, turns, self.prompt(text))
        reply = request_data(
            self.model, shape, messages, max_tokens=PASSAGE_REPLY_TOKENS if quoting else SENTENCE_REPLY_TOKENS
        )
        return list(reply.model_dump(mode="json")["facts"])

    def facts(self, drafts: Sequence[Draft], passage: Passage, index: int) -> list[Fact]:
        """Of the passage at `index`."""
        return read_facts([self._written(draft) for draft in drafts], self.parsed.specs, passage, index)

    def _written(self, draft: Draft) -> dict[str, Any]:
        query = self.parsed.query
        written: dict[str, Any] = {"subject": query.subject, "relation": query.relation, "object": query.object}
        written[query.answer_key] = draft["answer"]
        for name, field in self.fields.items():
            if name in self.periods:
                written[name] = {side: self._bound(draft, name, side) for side in SIDES}
                continue
            try:
                read_stated(field, draft[name])
                written[name] = draft[name]
            except BadValue as error:  # one unreadable value must not cost the other facts
                self.unread.append(f"the {name} of {draft['answer']}: {error}")
                written[name] = None
        return written | {"quote": draft["quote"]}

    def _bound(self, draft: Draft, name: str, side: Side) -> str | None:
        """A model may write "May 1994", "1994-95" or "present" where YYYY-MM was asked for."""
        try:
            return read_bound(
                (draft[name] or {}).get(side), end=side == "end", fiscal_year_start=self._fiscal_year_start
            )
        except ValueError as error:
            self.unread.append(f"the {side} of {draft['answer']}: {error}")
            return None
