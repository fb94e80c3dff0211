"""What every extractor needs: how to ask for facts, and how to make a `Fact` of a reply.

The model is never shown the question's constraint, so it cannot copy it, and its replies serve other questions.
"""

import re
from collections.abc import Sequence
from typing import Any

from selfverify._base import Root
from selfverify.language.dates import find_dates
from selfverify.language.period import SIDES
from selfverify.llm import Model
from selfverify.qaap.casefile import fact_fields, read_facts
from selfverify.qaap.cases import Passage
from selfverify.qaap.facts import Fact
from selfverify.qaap.few_shot import ExampleSentence
from selfverify.qaap.parse.question import Parsed
from selfverify.qaap.structured import conversation, list_of, obtain, render, shape_of
from selfverify.qaap.values import read_stated
from selfverify.specs.fields import PeriodField
from selfverify.specs.values import BadValue

PASSAGE_REPLY_TOKENS, SENTENCE_REPLY_TOKENS = 2000, 120

Draft = dict[str, Any]
"""A fact as the model's JSON has it: `answer`, `quote`, and the specs' fields."""


class Task:
    def __init__(self, model: Model, parsed: Parsed, root: Root) -> None:
        self.model, self.parsed, self.root = model, parsed, root
        self.fields = fact_fields(parsed.specs)
        self.periods = [name for name, field in self.fields.items() if isinstance(field, PeriodField)]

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
        reply = obtain(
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
            written[name] = _tidied(draft[name]) if name in self.periods else draft[name]
            try:
                read_stated(field, written[name])
            except BadValue:  # one unreadable value must not cost the other facts
                written[name] = None
        return written | {"quote": draft["quote"]}


def _tidied(period: dict[str, str | None] | None) -> dict[str, str | None]:
    """A model may write "May 1994" or "present" where YYYY-MM was asked for."""
    tidy: dict[str, str | None] = {}
    for side in SIDES:
        written = (period or {}).get(side) or ""
        if not re.fullmatch(r"\d{3,4}(-\d\d){0,2}", written):
            written = next((getattr(mention, side) for mention in find_dates(written)), "")
        tidy[side] = written or None
    return tidy
