"""Extract: from passages to facts, each tied to its quote. The model is never shown the question's constraint.

There are two ways. A strong model reads a whole passage and gives quotes and dates itself. A small one reads a few
chosen sentences and only names the answers; a sentence that holds one is its quote, and code reads the dates there.
"""

import re
from collections.abc import Sequence
from typing import Any, Literal

from selfverify._base import Root
from selfverify.language.dates import find_dates
from selfverify.language.periods import glosses, stated_period
from selfverify.language.sentences import sentences
from selfverify.llm import Model
from selfverify.qaap import few_shot
from selfverify.qaap.cases import Passage
from selfverify.qaap.extract.labels import Labeller, options
from selfverify.qaap.parse.question import Parsed
from selfverify.qaap.sources.index import Index
from selfverify.qaap.structured import Shape, conversation, list_of, obtain, render, shape_of, span_grammar
from selfverify.specs import Spec
from selfverify.specs.fields import PeriodField
from selfverify.specs.values import BadValue

Unit = Literal["sentence", "passage"]
Fact = dict[str, Any]

SENTENCES = 8
NAME_WORDS = 16
_NAMES_GRAMMAR = 'root ::= " [" (span (", " span){0,7})? "]}"\n'


class _Names(Shape):
    answers: list[str]


class Extractor:
    def __init__(self, model: Model, parsed: Parsed, specs: Sequence[Spec], root: Root) -> None:
        self._model, self._parsed, self._specs, self._root = model, parsed, specs, root
        self._fields = {name: field for spec in specs for name, field in spec.fact.items()}
        self._periods = [name for name, field in self._fields.items() if isinstance(field, PeriodField)]

    def run(self, passages: Sequence[Passage], unit: Unit) -> list[Passage]:
        """The passages with their facts, and with a note on each date whose years they do not write out."""
        facts: list[list[Fact]] = [[] for _ in passages]
        if unit == "passage":
            facts = [self._from_passage(passage.text) for passage in passages]
        else:
            chosen = self._worth_reading(passages)
            for (at, _), found in zip(chosen, self._from_sentences([text for _, text in chosen]), strict=True):
                facts[at] += found
        filled = []
        for passage, found in zip(passages, facts, strict=True):
            notes = dict.fromkeys(
                note for fact in found if fact["quote"] in passage.text for note in glosses(fact["quote"])
            )
            text = passage.text + "".join(f"\n[{note}]" for note in notes)
            filled.append(passage.model_copy(update={"text": text, "facts": tuple(found)}))
        return filled

    def _from_sentences(self, chosen: list[str]) -> list[list[Fact]]:
        others = {name: field for name, field in self._fields.items() if name not in self._periods}
        if not others:
            names = self._names(chosen)
            return [self._named(names, sentence) for sentence in chosen]
        written = [name for name, field in others.items() if not options(field)]
        examples = few_shot.example_sentences(self._specs, written, self._root)
        found = [self._facts(sentence, written, examples, quoting=False) for sentence in chosen]
        for name in (name for name in others if name not in written):
            examples = few_shot.example_sentences(self._specs, [*written, name], self._root)
            labeller = Labeller(self._model, name, options(others[name]), self._specs, examples)
            found = [labeller.label(sentence, items) for sentence, items in zip(chosen, found, strict=True)]
        return [self._dated(items, sentence) for sentence, items in zip(chosen, found, strict=True)]

    def _worth_reading(self, passages: Sequence[Passage]) -> list[tuple[int, str]]:
        """Sentences dated near the asked period come first, then those that share words with the relation."""
        every = [(at, sentence) for at, passage in enumerate(passages) for sentence in sentences(passage.text)]
        every = [
            pair for pair in dict.fromkeys(every) if re.search(r"\w\W+\w", pair[1]) and not pair[1].startswith("#")
        ]
        related = {at: rank for rank, at in enumerate(Index(text for _, text in every).search(self._parsed.relation))}
        asked = [int(day[:4]) for day in (self._parsed.period or {}).values() if day]

        def remoteness(at: int) -> float:
            years = [
                int(day[:4]) for mention in find_dates(every[at][1]) for day in (mention.start, mention.end) if day
            ]
            gap = 0 if not self._periods else 25 if not years else 0
            if self._periods and years and asked:  # what began earlier may still hold; what began later cannot
                gap = min(30, max(0, min(asked) - max(years), 3 * (min(years) - max(asked))))
            return gap + (min(related[at], 6) if at in related else 8)

        limit = SENTENCES * (
            2 if any(spec.kind == "select" for spec in self._specs) else 1
        )  # order and counts need them all
        return [every[at] for at in sorted(sorted(range(len(every)), key=remoteness)[:limit])]

    def _task(self, text: str) -> str:
        return render("task.j2", entity=self._parsed.entities[0], relation=self._parsed.relation, text=text)

    def _names(self, chosen: list[str]) -> list[str]:
        """Shown one sentence alone, a small model calls any name in it an answer. Among several, it picks better."""
        examples = [(render("task.j2", **case), {"answers": case["answers"]}) for case in few_shot.general("names")]
        names: list[str] = []
        for at in range(0, len(chosen), SENTENCES):
            text = " ".join(chosen[at : at + SENTENCES])
            messages = conversation(render("names.j2"), examples, self._task(text))
            steering = {"opening": '{"answers":', "grammar": _NAMES_GRAMMAR + span_grammar(text)}
            names += obtain(self._model, _Names, messages, max_tokens=200, **steering).answers
        return [name for name in dict.fromkeys(names) if len(name.split()) <= NAME_WORDS]

    def _named(self, names: list[str], sentence: str) -> list[Fact]:
        """Where one name lies inside another, the longer one counts."""
        spans = {found.span(): found[0] for name in names if (found := _find(name, sentence))}
        whole = [
            name for (a, b), name in spans.items() if not any(c <= a and b <= d and (c, d) != (a, b) for c, d in spans)
        ]
        return self._dated([{"answer": name} for name in whole], sentence, compete=True)

    def _dated(self, items: list[Fact], sentence: str, *, compete: bool = False) -> list[Fact]:
        spans = [found.span() if (found := _find(item["answer"], sentence)) else (0, 0) for item in items]
        periods = [stated_period(sentence, *span, [at for at, _ in spans if compete]) for span in spans]
        return [
            self._fact(item | dict.fromkeys(self._periods, period) | {"quote": sentence})
            for item, period in zip(items, periods, strict=True)
        ]

    def _from_passage(self, text: str) -> list[Fact]:
        found = self._facts(text, list(self._fields), (), quoting=True)
        for item in found:
            quoted = _find(item["quote"], text)
            holding = [sentence for sentence in sentences(text) if _find(item["answer"], sentence)]
            if quoted and (_find(item["answer"], quoted[0]) or not holding):
                item["quote"] = quoted[0]
            elif holding:  # the model paraphrased: take the sentence with the answer that is most like its quote
                item["quote"] = holding[next(iter(Index(holding).search(item["quote"])), 0)]
            else:  # this is not in the passage, so the fact cannot be verified
                item["quote"] = item["quote"].strip() or item["answer"]
        return [self._fact(item) for item in found]

    def _facts(self, text: str, names: list[str], examples: Sequence[few_shot.Quoted], *, quoting: bool) -> list[Fact]:
        fields = {name: self._fields[name] for name in names}
        declared = (
            ({"quote": str} if quoting else {}) | {"answer": str} | {name: fields[name].written for name in names}
        )
        shape = shape_of("Facts", facts=list_of(shape_of("Fact", **declared)))
        instructions = render("facts.j2", quoting=quoting, fields=fields, specs=self._specs)
        turns = [(render("task.j2", **example._asdict()), {"facts": example.facts}) for example in examples]
        messages = conversation(instructions, turns, self._task(text))
        reply = obtain(self._model, shape, messages, max_tokens=2000 if quoting else 120)
        return list(reply.model_dump(mode="json")["facts"])

    def _fact(self, item: Fact) -> Fact:
        query = self._parsed.query
        fact = {side: query[side] for side in ("subject", "relation", "object")} | {
            self._parsed.answer_key: item["answer"]
        }
        for name, field in self._fields.items():
            fact[name] = _tidied(item[name]) if name in self._periods else item[name]
            try:
                field.read(fact[name])
            except BadValue:  # one unreadable value must not cost the other facts
                fact[name] = None
        return fact | {"quote": item["quote"]}


def _tidied(period: dict[str, str | None] | None) -> dict[str, str | None]:
    """A model may write "May 1994" or "present" where YYYY-MM was asked for."""
    tidy: dict[str, str | None] = {}
    for side in ("start", "end"):
        written = (period or {}).get(side) or ""
        if not re.fullmatch(r"\d{3,4}(-\d\d){0,2}", written):
            written = next((getattr(mention, side) for mention in find_dates(written)), "")
        tidy[side] = written or None
    return tidy


def _find(words: str, text: str) -> re.Match[str] | None:
    """Whatever the letter case and spacing."""
    pieces = re.findall(r"\w+|\S", words)
    pattern = r"\s*".join(map(re.escape, pieces))
    return re.search(rf"(?<![a-z0-9]){pattern}(?![a-z0-9])", text, re.IGNORECASE) if pieces else None
