"""Which passages could hold a fact that a question needs, and in what order to read them.

A passage is ruled out only where code can see that it holds none. In doubt, it stays.
"""

import functools
import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from typing import NamedTuple

from selfverify.language.dates.mentions import find_dates
from selfverify.language.dates.period import Period
from selfverify.language.dates.story import has_relative_year
from selfverify.language.text.phrases import holds
from selfverify.qaap.cases import Passage
from selfverify.qaap.sources.index import Index, telling
from selfverify.qaap.sources.passages import origin

# A time that is told without its year, or from another time.
_LOOSE_TIME = re.compile(
    r"\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)(?:uary|ruary|ch|il|e|y|ust|ember|ober)?\b"
    r"|\b(?i:(?:days?|weeks?|months?|years?) (?:later|earlier|after|before|ago)|yesterday|annually"
    r"|(?:next|following|last|every|each) (?:day|week|month|year|spring|summer|autumn|winter))\b"
)


class Sought(NamedTuple):
    """What a question looks for."""

    entity: str
    relation: str = ""
    period: Period | None = None
    events: bool = False  # the facts happen at a moment, so they carry a date inside the period
    names: tuple[str, ...] = ()  # if there are any, each fact that is needed bears one of them


class Shortlist(NamedTuple):
    """The indices of passages, best first."""

    likely: list[int]  # their document names the entity
    possible: list[int]


class PassageIndex:
    """Passages, searchable by their text and by their file's name or page's title."""

    def __init__(self, found: Sequence[Passage], indexed: Callable[[Iterable[str]], Index] = Index) -> None:
        self._found = found
        self._index = indexed(f"{origin(passage)} {passage.text}" for passage in found)
        self._dates = functools.cache(lambda at: _dates_in(found[at]))

    def shortlist(self, sought: Sought, *, by_entity: bool = True) -> Shortlist:
        """Without `by_entity`, all the passages are taken to be about the entity."""
        ranked = self._with_names(sought, self._ranked(sought))
        if sought.events and sought.period:
            related = set(self._index.search(telling(sought.relation)))
            ranked = [at for at in ranked if self._may_date_within(at, sought.period, is_related=at in related)]
        naming = self._documents(sought.entity, every=True) if by_entity else set()
        if not naming:
            return Shortlist(ranked, [])
        # "The mill" may be the Vesk mill, and a new version of a tariff need not name its harbour again.
        # Nor need it use all the same words: a "harbour fee" may become a "fee".
        versions = {at for at in self._index.search(telling(sought.relation)) if self._found[at].dated}
        hinting = self._documents(telling(sought.entity), every=False) | {origin(self._found[at]) for at in versions}
        hinting -= naming
        return Shortlist(*([at for at in ranked if origin(self._found[at]) in kept] for kept in (naming, hinting)))

    def _documents(self, words: str, *, every: bool) -> set[str]:
        return {origin(self._found[at]) for at in self._index.search(words, every=every)}

    def _ranked(self, sought: Sought) -> list[int]:
        """The versions in force at the end of the period come first, however they rank."""
        closely, loosely = (self._versions(sought, every=every) for every in (True, False))
        by_words = self._index.search(" ".join([sought.entity, sought.relation, *sought.names]))
        return list(dict.fromkeys([*closely[:2], *loosely[:1], *by_words, *range(len(self._found))]))

    def _versions(self, sought: Sought, *, every: bool) -> list[int]:
        """The best passage of each dated document that bears on the question and had begun by its end. Newest first."""
        naming = self._documents(sought.entity, every=True)
        best: dict[tuple[date, str], int] = {}
        for at in self._index.search(telling(sought.relation), every=every):
            dated, document = self._found[at].dated, origin(self._found[at])
            if dated and dated.first <= (sought.period or Period()).last and (not naming or document in naming):
                best.setdefault((dated.first, document), at)
        return [best[version] for version in sorted(best, reverse=True)]

    def _with_names(self, sought: Sought, ranked: list[int]) -> list[int]:
        """Any word of a name will do. A name that no passage holds is spelt otherwise there, and rules nothing out."""
        of_entity, holding = set(sought.entity.casefold().split()), set()
        for name in sought.names:
            words = set(telling(name).casefold().split()) - of_entity
            if not (own := {at for at in ranked if any(holds(self._found[at].text, word) for word in words)}):
                return ranked
            holding |= own
        return [at for at in ranked if at in holding] if holding else ranked

    def _may_date_within(self, at: int, asked: Period, *, is_related: bool) -> bool:
        dates = self._dates(at)
        if not dates:
            return is_related
        return any(known.first <= asked.last and asked.first <= known.last for known in dates)


def _dates_in(passage: Passage) -> list[Period]:
    """A time that code cannot place is an open period, which meets any other."""
    mentions, rest, at = find_dates(passage.text), [], 0
    for mention in mentions:
        rest.append(passage.text[at : mention.at])
        at = mention.until
    others = " ".join([*rest, passage.text[at:]])
    if _LOOSE_TIME.search(others) or has_relative_year(others):
        return [Period()]
    own = [Period(passage.dated, passage.dated)] if passage.dated else []
    return own + [Period.of(mention.start, mention.end) for mention in mentions]
