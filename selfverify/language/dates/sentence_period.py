"""The period that a sentence gives to an answer, by the words around its dates."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from selfverify.language.dates.mentions import Mention, find_dates
from selfverify.language.dates.period import Period

_VAGUE = "the|about|around|early|late|mid|year|end|start|beginning|spring|summer|autumn|fall|winter|of|season"
_FILLER = rf"(?:\s+(?:{_VAGUE}))*[\s-]*$"
_JOINS = re.compile(r"\s*(?:[-–—]|to|until|till|through|thru)\s*(?:the\s+)?", re.IGNORECASE)
_UNTIL = re.compile(
    rf"\b(?:until|till|through|up to|to)\b(?:\s+(?:his|her|its|their)(?:\s+\w+){{1,2}}\s+(?:in|on))?{_FILLER}",
    re.IGNORECASE,
)
_OPEN_START = re.compile(r"(?:[:(|?,;] ?[-–—] ?|(?:^| )[-–—])$")  # "In office: –2005"
_DEGREE = r"(?:degree|doctorate|diploma|ph\.? ?d|d\.? ?phil|(?-i:[BM]\.? ?(?:A|Sc?|BA)|[JM]\.? ?D|LL\.? ?[BM]))"
_ENDING = re.compile(
    r"\b(?:left|leaving|resign\w*|retir\w+|divorc\w+|dissolved|ended|stepped down|stood down|sacked|dismissed|released"
    r"|graduat\w+|expired|ceased|quit|separated)\b"
    rf"|\b(?:received|earned|obtained|completed|gained|awarded)(?: \S+){{0,4}} {_DEGREE}\b",  # which ends the studies
    re.IGNORECASE,
)
_BEGINNING = re.compile(
    r"\b(?:join\w*|sign\w*|became|becom\w+|married|mov\w+|appointed|elected|return\w*|began|start\w*)\b", re.IGNORECASE
)
_LIFE = re.compile(r"\b(?:born|died|b\.|d\.)(?:\s+(?:in|on))?\s*$", re.IGNORECASE)
_LISTED = re.compile(r"[\s,]*(?:and|or)?\s*(?:the\s*)?")
_CLAUSE = re.compile(r"[,;]|\b(?:and|but|then|before|after|while|when)\b", re.IGNORECASE)

_WORDS_PER_CLAUSE = 6  # a date in another clause counts as this much further away
_OPENING_CHARACTERS = 25  # a date this near the start opens its sentence
_BESIDE_CHARACTERS = 5  # as in "Halden Group (1950–1995)"
_LONGEST_SPELL_YEARS = 35  # a longer range in brackets is taken for a lifetime


class Dated(NamedTuple):
    """One date, or two that form a range."""

    at: int
    until: int
    start: str
    end: str
    is_range: bool


def _ranges(text: str, mentions: list[Mention]) -> list[Dated]:
    found: list[Dated] = []
    for mention in mentions:
        gap = text[found[-1].until : mention.at] if found else ""
        between = gap.strip().lower() == "and" and re.search(
            r"between( the)?( years)?\s*$", text[: found[-1].at], re.IGNORECASE
        )
        if found and (between or _JOINS.fullmatch(gap)):
            first = found.pop()
            found.append(Dated(first.at, mention.until, first.start, mention.end, is_range=True))
        else:
            found.append(Dated(*mention[:4], mention.is_range))
    return found


def stated_period(sentence: str, at: int, until: int, rivals: Sequence[int] = ()) -> Period:
    """The period that `sentence` gives to the answer between `at` and `until`: the date or range closest to it.

    `rivals` are where other answers begin. A date beyond one of those is that answer's, unless the two form a list.
    """
    dates = [
        dated
        for dated in _ranges(sentence, find_dates(sentence))
        if dated.start and dated.end and not at <= dated.at < until and not _LIFE.search(sentence[: dated.at])
    ]
    is_beside_answer = len(dates) == 1 and 0 < dates[0].at - until < _BESIDE_CHARACTERS
    if not is_beside_answer:
        dates = [dated for dated in dates if not _is_lifetime(sentence, dated)]
    if not dates:
        return Period()

    nearest = min(dates, key=lambda dated: _distance(sentence, dated, at, until, is_first=dated is dates[0]))
    gap = (until, nearest.at) if nearest.at >= until else (nearest.until, at)
    if any(gap[0] <= rival < gap[1] and not _LISTED.fullmatch(sentence[until:rival]) for rival in rivals if rival > at):
        return Period()
    if nearest.is_range:
        return Period.of(nearest.start, nearest.end)
    index = dates.index(nearest)
    if _is_end(sentence, dates, index, at):
        earlier = dates[index - 1] if index and _UNTIL.search(sentence[: nearest.at]) else None
        return Period.of(earlier.start if earlier and earlier.start <= nearest.end else None, nearest.end)
    closes = (
        index + 1 < len(dates) and _is_end(sentence, dates, index + 1, at) and dates[index + 1].end >= nearest.start
    )
    return Period.of(nearest.start, dates[index + 1].end if closes else None)


def _distance(sentence: str, dated: Dated, at: int, until: int, *, is_first: bool) -> int:
    """In words, from the answer between `at` and `until`."""
    gap = sentence[until : dated.at] if dated.at >= until else sentence[dated.until : at]
    clauses = len(_CLAUSE.findall(gap))
    if is_first and dated.until <= at and dated.at < _OPENING_CHARACTERS and "," in gap[:3]:
        clauses -= 1  # "In 1990, she ..." governs what follows its comma
    return len(gap.split()) + _WORDS_PER_CLAUSE * clauses


def _is_lifetime(sentence: str, dated: Dated) -> bool:
    """A long range in brackets."""
    return (
        sentence.count("(", 0, dated.at) > sentence.count(")", 0, dated.at)
        and int(dated.end[:4]) - int(dated.start[:4]) > _LONGEST_SPELL_YEARS
    )


def _is_end(sentence: str, dates: list[Dated], index: int, answer_at: int) -> bool:
    dated = dates[index]
    if _UNTIL.search(sentence[: dated.at]) or _OPEN_START.search(sentence[: dated.at]):
        return True
    clause = sentence[dates[index - 1].until if index else 0 : max(dated.at, answer_at)]
    last = [max((cue.end() for cue in cues.finditer(clause)), default=0) for cues in (_ENDING, _BEGINNING)]
    return last[0] > last[1]
