"""Dates that a story implies without spelling them: "two years later", and the present tense."""

import re
from typing import NamedTuple

from selfverify.language.dates.mentions import find_dates

LOOK_BACK = 1000  # characters in which "later" finds the date that it counts from

_COUNTS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_COUNT = rf"\d\d?|a|{'|'.join(_COUNTS)}"
_RELATIVE = re.compile(
    rf"\b(?:(?P<count>{_COUNT}) (?P<unit>year|season|decade)s? (?P<way>later|afterwards?|earlier)"
    r"|(?:the|that) (?P<which>following|next|previous|same) (?:year|season)|that year)\b",
    re.IGNORECASE,
)
_STEPS = {"following": 1, "next": 1, "previous": -1}
_PRESENT = re.compile(r"\b(?:is|are|has|have|will|shall|must|may)\b")
_PAST = re.compile(r"\b(?:was|were|had|did|became|won|led|left|held|ran|took|began|[a-z]{2,}[^e]ed)\b")


class RelativeYear(NamedTuple):
    at: int
    until: int
    year: int
    reason: str


def has_relative_year(text: str) -> bool:
    return ("year" in text or "season" in text or "decade" in text) and bool(_RELATIVE.search(text))


def relative_years(text: str) -> list[RelativeYear]:
    """Each phrase such as "two years later", counted from the last date or such phrase before it."""
    found: list[RelativeYear] = []
    for phrase in _RELATIVE.finditer(text):
        low = max(phrase.start() - LOOK_BACK, found[-1].until if found else 0)
        years = [int(mention.end[:4]) for mention in find_dates(text[low : phrase.start()]) if mention.end]
        if not years and found and low == found[-1].until:
            years = [found[-1].year]
        if years and 1000 <= (year := years[-1] + _step(phrase)) <= 9999:
            found.append(RelativeYear(*phrase.span(), year, f'"{phrase[0]}", counted from {years[-1]}'))
    return found


def _step(phrase: re.Match[str]) -> int:
    if not (count := (phrase["count"] or "").lower()):
        return _STEPS.get((phrase["which"] or "").lower(), 0)
    years = int(count) if count.isdigit() else 1 if count == "a" else _COUNTS.index(count) + 1
    return years * (10 if phrase["unit"].lower() == "decade" else 1) * (-1 if phrase["way"].lower() == "earlier" else 1)


def is_present(sentence: str) -> bool:
    """Whether it tells how things stand, as "The fee is 40 euros" and "Fee: 40 euros" do, and not what happened."""
    return bool(_PRESENT.search(sentence)) or not _PAST.search(sentence)
