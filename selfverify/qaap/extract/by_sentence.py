"""A small model reads a few chosen sentences and only names the answers.

A sentence that holds an answer is its quote, and code reads the dates there.
"""

import re
from collections.abc import Sequence

from selfverify.language.dates import find_dates
from selfverify.language.period import Period
from selfverify.language.periods import stated_period
from selfverify.language.phrases import SearchableText
from selfverify.language.sentences import sentences
from selfverify.qaap import few_shot
from selfverify.qaap.cases import Passage
from selfverify.qaap.extract.labels import Labeller, options
from selfverify.qaap.extract.task import Draft, Extraction, Task
from selfverify.qaap.sources.index import Index
from selfverify.qaap.structured import Shape, conversation, obtain, render, span_grammar

SENTENCES = 8  # that are read for a question; twice as many for an order or a count, which need every fact
NAME_WORDS = 16

# Sentences are read nearest first. Distance is in years from the asked period, plus a rank by the relation's words.
FARTHEST_YEARS = 30  # beyond which one date is as bad as another
UNDATED_YEARS = 25  # so an undated sentence beats only the most distant ones
LATER_WEIGHT = 3  # what began earlier may still hold, but what began later cannot
LOWEST_RANK, UNRELATED_RANK = 6, 8  # so the relation's words are worth a few years, and never outweigh a date

_NAMES_GRAMMAR = 'root ::= " [" (span (", " span){0,7})? "]}"\n'


class _Names(Shape):
    answers: list[str]


class SentenceExtractor:
    def __init__(self, task: Task) -> None:
        self._task, self._parsed = task, task.parsed

    def extract(self, passages: Sequence[Passage]) -> Extraction:
        chosen = self._worth_reading(passages)
        texts = [sentence for _, sentence in chosen]
        only_periods = len(self._task.periods) == len(self._task.fields)
        drafts = self._by_names(texts) if only_periods else self._by_fields(texts)
        facts = [
            fact
            for (index, _), found in zip(chosen, drafts, strict=True)
            for fact in self._task.facts(found, passages[index], index)
        ]
        read = {index for index, _ in chosen}
        return Extraction(facts, [passage for index, passage in enumerate(passages) if index not in read])

    def _worth_reading(self, passages: Sequence[Passage]) -> list[tuple[int, str]]:
        """Sentences, each with its passage's index, in the order of the text."""
        every = [(index, text) for index, passage in enumerate(passages) for text in sentences(passage.text)]
        prose = [(index, text) for index, text in dict.fromkeys(every) if _is_prose(text)]
        ranks = {at: rank for rank, at in enumerate(Index(text for _, text in prose).search(self._parsed.relation))}

        def distance(at: int) -> int:
            index, sentence = prose[at]
            return self._years_away(sentence, passages[index]) + (
                min(ranks[at], LOWEST_RANK) if at in ranks else UNRELATED_RANK
            )

        limit = 2 * SENTENCES if any(spec.kind == "select" for spec in self._parsed.specs) else SENTENCES
        return [prose[at] for at in sorted(sorted(range(len(prose)), key=distance)[:limit])]

    def _years_away(self, sentence: str, passage: Passage) -> int:
        if not self._task.periods:
            return 0
        years = [int(day[:4]) for mention in find_dates(sentence) for day in (mention.start, mention.end) if day]
        if not years and (dated := passage.dated):
            years = [dated.year]
        asked = [known.year for known in (self._parsed.period or Period()).dates.values()]
        if not years or not asked:
            return 0 if years else UNDATED_YEARS
        earlier, later = min(asked) - max(years), min(years) - max(asked)
        return min(FARTHEST_YEARS, max(0, earlier, LATER_WEIGHT * later))

    def _by_names(self, texts: list[str]) -> list[list[Draft]]:
        """Shown one sentence alone, a small model calls any name in it an answer. Among several, it picks better."""
        examples = [(render("task.j2", **case), {"answers": case["answers"]}) for case in few_shot.general("names")]
        names: list[str] = []
        for at in range(0, len(texts), SENTENCES):
            text = " ".join(texts[at : at + SENTENCES])
            messages = conversation(render("names.j2"), examples, self._task.prompt(text))
            steering = {"opening": '{"answers":', "grammar": _NAMES_GRAMMAR + span_grammar(text)}
            names += obtain(self._task.model, _Names, messages, max_tokens=200, **steering).answers
        names = [name for name in dict.fromkeys(names) if len(name.split()) <= NAME_WORDS]
        return [dated_drafts(self._task, _named_in(text, names), text, compete=True) for text in texts]

    def _by_fields(self, texts: list[str]) -> list[list[Draft]]:
        """The model writes each sentence's other fields. One that is a choice among a few words is asked for alone."""
        task, specs = self._task, self._parsed.specs
        choices = {name: options(field) for name, field in task.fields.items() if name not in task.periods}
        written = [name for name, words in choices.items() if not words]
        examples = few_shot.example_sentences(specs, written, task.root)
        found = [task.drafts(text, written, examples, quoting=False) for text in texts]
        for name in (name for name, words in choices.items() if words):
            examples = few_shot.example_sentences(specs, [*written, name], task.root)
            labeller = Labeller(task.model, name, choices[name], specs, examples)
            found = [labeller.label(text, drafts) for text, drafts in zip(texts, found, strict=True)]
        return [dated_drafts(task, drafts, text) for text, drafts in zip(texts, found, strict=True)]


def _is_prose(sentence: str) -> bool:
    """It has two words or more, and is no heading."""
    return bool(re.search(r"\w\W+\w", sentence)) and not sentence.startswith("#")


def _named_in(sentence: str, names: list[str]) -> list[Draft]:
    """Where one name lies inside another, the longer one counts."""
    spans = list(dict.fromkeys(filter(None, map(SearchableText(sentence).first, names))))
    return [
        {"answer": sentence[start:end]}
        for start, end in spans
        if not any(outer[0] <= start and end <= outer[1] and outer != (start, end) for outer in spans)
    ]


def dated_drafts(task: Task, drafts: list[Draft], sentence: str, *, compete: bool = False) -> list[Draft]:
    """With the sentence as quote, and the period that it gives each answer. Answers that `compete` share no date."""
    spans = [SearchableText(sentence).first(draft["answer"]) or (0, 0) for draft in drafts]
    rivals = [start for start, _ in spans] if compete else []
    periods = [stated_period(sentence, start, end, rivals) for start, end in spans]
    return [
        draft | dict.fromkeys(task.periods, period.spelt()) | {"quote": sentence}
        for draft, period in zip(drafts, periods, strict=True)
    ]
