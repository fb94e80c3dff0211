"""A small model reads a few chosen sentences and only names the answers.

A sentence that holds an answer is its quote, and code reads the dates there.
"""

import json
import re
from collections.abc import Sequence
from typing import Any, Literal, get_args, get_origin

from selfverify.language.dates.sentence_period import stated_period
from selfverify.language.text.phrases import SearchableText
from selfverify.llm import Message, Model, Request
from selfverify.qaap.cases import Passage
from selfverify.qaap.extract.nearest import PlacedSentence, nearest_sentences
from selfverify.qaap.extract.task import Draft, Extraction, ExtractionTask
from selfverify.qaap.prompting import (
    ExampleSentence,
    Shape,
    conversation,
    example_sentences,
    general_examples,
    list_of,
    render,
    reply_text,
    request_data,
    shape_of,
    span_grammar,
)
from selfverify.specs.fields import Field

SENTENCES = 8  # that are read at once, and in all for a question that one fact may settle
EVERY_FACT_SENTENCES = 48  # that are read for one that needs every fact
REPLY_TOKENS = 120
NAME_WORDS = 16

_NAMES_GRAMMAR = 'root ::= " [" (span (", " span){0,7})? "]}"\n'
# Words that a model copies after a name, which would hide the name's dates: "from 1999 to 2011", "(1999)", "(MSP)".
_AFTER_A_NAME = re.compile(
    r"\s+(?:from|in|on|since|between|until)\s+(?:\w+,?\s+){0,2}[12]\d{3}\b.*"
    r"|\s*\((?:[^()]*\b[12]\d{3}\b[^()]*|[\s,]*[A-Z]{2,}\s*)\)?$"
)


class _NamedAnswers(Shape):
    answers: list[str]


class SentenceExtractor:
    def __init__(self, task: ExtractionTask) -> None:
        self._task, self._parsed = task, task.parsed

    def extract(self, passages: Sequence[Passage], *, in_full: bool) -> Extraction:
        nearest = nearest_sentences(self._task, passages)
        limit = SENTENCES
        if in_full:
            limit = min(EVERY_FACT_SENTENCES, max(2 * SENTENCES, sum(s.is_related or s.is_dated for s in nearest)))
        chosen = sorted(nearest[:limit])
        texts = [sentence.text for sentence in chosen]
        only_periods = len(self._task.periods) == len(self._task.fields)
        drafts = self._by_names(texts) if only_periods else self._by_fields(texts)
        facts = [
            fact
            for sentence, found in zip(chosen, drafts, strict=True)
            for fact in self._task.facts(found, passages[sentence.passage], sentence.passage)
        ]
        read = {sentence.passage for sentence in chosen}
        skipped = [passage for index, passage in enumerate(passages) if index not in read]
        fruitless = [sentence for sentence, found in zip(chosen, drafts, strict=True) if not found]
        return Extraction(facts, skipped, self._gap(nearest[limit:], fruitless))

    def _gap(self, unseen: Sequence[PlacedSentence], fruitless: Sequence[PlacedSentence]) -> str | None:
        """A small model passes over much, so code holds what it found against what the sentences seem to hold."""
        needs_dates = bool(self._task.periods)
        if missed := [sentence for sentence in unseen if sentence.is_dated or not needs_dates or sentence.is_related]:
            return f"the model was not shown {len(missed):,} of the sentences that could hold a fact"
        for sentence in fruitless:
            has_value = sentence.is_dated if needs_dates else True
            if has_value and sentence.is_related:
                return f'the model found no fact in "{sentence.text}"'
        return None

    def _by_names(self, texts: list[str]) -> list[list[Draft]]:
        """Shown one sentence alone, a small model calls any name in it an answer. Among several, it picks better."""
        examples = [
            (render("task.j2", document="", **case), {"answers": case["answers"]}) for case in general_examples("names")
        ]
        names: list[str] = []
        for at in range(0, len(texts), SENTENCES):
            text = " ".join(texts[at : at + SENTENCES])
            messages = conversation(render("names.j2"), examples, self._task.prompt(text))
            steering = {"opening": '{"answers":', "grammar": _NAMES_GRAMMAR + span_grammar(text)}
            names += request_data(self._task.model, _NamedAnswers, messages, max_tokens=200, **steering).answers
        bare = dict.fromkeys(_bare(name) for name in names)
        names = [name for name in bare if len(name.split()) <= NAME_WORDS]
        return [dated_drafts(self._task, _named_in(text, names), text, compete=True) for text in texts]

    def _by_fields(self, texts: list[str]) -> list[list[Draft]]:
        """The model writes each sentence's other fields. One that is a choice among a few words is asked for alone."""
        task, specs = self._task, self._parsed.specs
        choices = {name: options(field) for name, field in task.fields.items() if name not in task.periods}
        written = [name for name, words in choices.items() if not words]
        examples = example_sentences(specs, written, task.root)
        found = [self._drafts(text, written, examples) for text in texts]
        for name in (name for name, words in choices.items() if words):
            examples = example_sentences(specs, [*written, name], task.root)
            labeller = Labeller(task.model, name, choices[name], task.notes([name]), examples)
            found = [labeller.label(text, drafts) for text, drafts in zip(texts, found, strict=True)]
        return [dated_drafts(task, drafts, text) for text, drafts in zip(texts, found, strict=True)]

    def _drafts(self, text: str, names: Sequence[str], examples: Sequence[ExampleSentence]) -> list[Draft]:
        task = self._task
        fields = {name: task.fields[name] for name in names}
        fact = shape_of("Fact", answer=str, **{name: field.written for name, field in fields.items()})
        instructions = render("facts.j2", quoting=False, fields=fields, dates=(), notes=task.notes(names), sums=False)
        turns = [(render("task.j2", document="", **shown._asdict()), {"facts": shown.facts}) for shown in examples]
        messages = conversation(instructions, turns, task.prompt(text))
        reply = request_data(task.model, shape_of("Facts", facts=list_of(fact)), messages, max_tokens=REPLY_TOKENS)
        return list(reply.model_dump(mode="json")["facts"])


def _bare(name: str) -> str:
    after = _AFTER_A_NAME.search(name)
    return name[: after.start()] if after and after.start() else name


def _named_in(sentence: str, names: list[str]) -> list[Draft]:
    """Where one name lies inside another, the longer one counts."""
    spans = list(dict.fromkeys(filter(None, map(SearchableText(sentence).first, names))))
    return [
        {"answer": sentence[start:end]}
        for start, end in spans
        if not any(outer[0] <= start and end <= outer[1] and outer != (start, end) for outer in spans)
    ]


def dated_drafts(task: ExtractionTask, drafts: list[Draft], sentence: str, *, compete: bool = False) -> list[Draft]:
    """With the sentence as quote, and the period that it gives each answer. Answers that `compete` share no date."""
    spans = [SearchableText(sentence).first(draft["answer"]) or (0, 0) for draft in drafts]
    rivals = [start for start, _ in spans] if compete else []
    periods = [stated_period(sentence, start, end, rivals) for start, end in spans]
    return [
        draft | dict.fromkeys(task.periods, period.spelt()) | {"quote": sentence}
        for draft, period in zip(drafts, periods, strict=True)
    ]


def options(field: Field) -> tuple[str, ...]:
    """Empty unless the field is one of a few words."""
    words = get_args(field.kind) if get_origin(field.kind) is Literal else ()
    return words if all(isinstance(word, str) for word in words) else ()


class Labeller:
    def __init__(
        self, model: Model, name: str, words: Sequence[str], notes: Sequence[str], examples: Sequence[ExampleSentence]
    ) -> None:
        self._model, self._name, self._words = model, name, words
        self._lead = [Message(role="system", content=render("label.j2", name=name, words=words, notes=notes))]
        for example in examples:
            for fact in example.facts:
                self._lead.append(self._task(example.text, fact, len(example.facts)))
                self._lead.append(Message(role="assistant", content=str(fact[name])))

    def label(self, sentence: str, facts: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
        """A reply that is none of the words leaves the field empty, and Check then drops the fact."""
        return [fact | {self._name: self._word(self._task(sentence, fact, len(facts)))} for fact in facts]

    def _task(self, sentence: str, fact: dict[str, Any], facts: int) -> Message:
        which = ", ".join(str(value) for name, value in fact.items() if name != self._name)
        return Message(role="user", content=sentence if facts == 1 else f"{sentence}\nOnly for: {which}")

    def _word(self, task: Message) -> str | None:
        grammar = "root ::= " + " | ".join(json.dumps(word, ensure_ascii=False) for word in self._words)
        reply = reply_text(self._model, Request(messages=(*self._lead, task), max_tokens=20, grammar=grammar))
        said = re.findall(r"\w+", reply.casefold())
        return next((word for word in self._words if re.findall(r"\w+", word.casefold()) == said), None)
