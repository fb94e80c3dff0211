"""Rank sentences by how near they are to a question, for a reader that cannot be shown them all."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from selfverify.language.dates.mentions import find_dates
from selfverify.language.dates.period import Period
from selfverify.language.text.sentences import sentences
from selfverify.language.text.statements import YEAR
from selfverify.qaap.cases import Passage
from selfverify.qaap.extract.task import ExtractionTask
from selfverify.qaap.sources.index import Index, telling

# Distance is in years from the asked period, plus a rank by the relation's words.
FARTHEST_YEARS = 30  # beyond which one date is as bad as another
UNDATED_YEARS = 25  # so an undated sentence beats only the most distant ones
LATER_WEIGHT = 3  # what began earlier may still hold, but what began later cannot
LOWEST_RANK, UNRELATED_RANK = 6, 8  # so the relation's words are worth a few years, and never outweigh a date


class PlacedSentence(NamedTuple):
    """These sort in the order of the text."""

    passage: int
    number: int
    text: str
    is_dated: bool  # by its own words, or by its document
    is_related: bool = False  # it holds a word of the relation


def nearest_sentences(task: ExtractionTask, passages: Sequence[Passage]) -> list[PlacedSentence]:
    """The nearest first. Headings and repeats are left out."""
    prose = [
        PlacedSentence(index, number, text, is_dated=bool(passage.dated or YEAR.search(text)))
        for index, passage in enumerate(passages)
        for number, text in enumerate(dict.fromkeys(sentences(passage.text)))
        if re.search(r"\w\W+\w", text) and not text.startswith("#")
    ]
    found = Index(sentence.text for sentence in prose).search(telling(task.parsed.relation))
    for at in found:
        prose[at] = prose[at]._replace(is_related=True)
    ranks = {prose[at]: min(rank, LOWEST_RANK) for rank, at in enumerate(found)}
    asked = task.parsed.period or Period()

    def distance(sentence: PlacedSentence) -> int:
        years = _years_away(sentence.text, passages[sentence.passage], asked) if task.periods else 0
        return years + ranks.get(sentence, UNRELATED_RANK)

    return sorted(prose, key=distance)


def _years_away(sentence: str, passage: Passage, period: Period) -> int:
    years = [int(day[:4]) for mention in find_dates(sentence) for day in (mention.start, mention.end) if day]
    if not years and (dated := passage.dated):
        years = [dated.year]
    asked = [known.year for known in period.dates.values()]
    if not years or not asked:
        return 0 if years else UNDATED_YEARS
    earlier, later = min(asked) - max(years), min(years) - max(asked)
    return min(FARTHEST_YEARS, max(0, earlier, LATER_WEIGHT * later))
