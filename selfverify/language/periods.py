"""Read a period from the words around dates: the one that a question asks about, or that a sentence gives an answer."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from selfverify.errors import InputError
from selfverify.language.dates import Mention, find_dates
from selfverify.specs.periods import narrow, widen

Period = dict[str, str | None]

_VAGUE = "the|about|around|early|late|mid|year|end|start|beginning|spring|summer|autumn|fall|winter|of|season"
_FILLER = rf"(?:\s+(?:{_VAGUE}))*[\s-]*$"
_ASKING = re.compile(
    rf"\b(in|on|at|during|for|as of|as at|between|from|since|after|before|prior to|until|till|up to|by){_FILLER}",
    re.IGNORECASE,
)
_JOINS = re.compile(r"\s*(?:[-–—]|to|until|till|through|thru)\s*(?:the\s+)?", re.IGNORECASE)
_UNTIL = re.compile(
    rf"\b(?:until|till|through|up to|to)\b(?:\s+(?:his|her|its|their)(?:\s+\w+){{1,2}}\s+(?:in|on))?{_FILLER}",
    re.IGNORECASE,
)
_ENDING = re.compile(
    r"\b(?:left|leaving|resign\w*|retir\w+|divorc\w+|dissolved|ended|stepped down|stood down|sacked|dismissed|released"
    r"|graduat\w+|expired|ceased|quit|separated)\b",
    re.IGNORECASE,
)
_BEGINNING = re.compile(
    r"\b(?:join\w*|sign\w*|became|becom\w+|married|mov\w+|appointed|elected|return\w*|began|start\w*)\b", re.IGNORECASE
)
_LIFE = re.compile(r"\b(?:born|died|b\.|d\.)(?:\s+(?:in|on))?\s*$", re.IGNORECASE)
_LISTED = re.compile(r"[\s,]*(?:and|or)?\s*(?:the\s*)?")
_CLAUSE = re.compile(r"[,;]|\b(?:and|but|then|before|after|while|when)\b", re.IGNORECASE)


class Dated(NamedTuple):
    """One date, or two that form a range."""

    at: int
    until: int
    start: str
    end: str
    is_range: bool
    problem: str | None


def _ranges(text: str, mentions: list[Mention]) -> list[Dated]:
    found: list[Dated] = []
    for mention in mentions:
        gap = text[found[-1].until : mention.at] if found else ""
        between = gap.strip().lower() == "and" and re.search(
            r"between( the)?( years)?\s*$", text[: found[-1].at], re.IGNORECASE
        )
        if found and (between or _JOINS.fullmatch(gap)):
            first = found.pop()
            found.append(
                Dated(first.at, mention.until, first.start, mention.end, True, first.problem or mention.problem)
            )
        else:
            found.append(Dated(*mention[:4], mention.start != mention.end, mention.problem))
    return found


class Asked(NamedTuple):
    period: Period | None
    timeless: str  # the question without the words that give its period


def asked_period(question: str, today: date) -> Asked:
    """A date that follows a word such as "in" or "before" beats one that may be part of a name."""
    dates = [(_ASKING.search(question[: dated.at]), dated) for dated in _ranges(question, find_dates(question, today))]
    dates = [pair for pair in dates if question[: pair[1].at].count("(") == question[: pair[1].at].count(")")]
    if not dates:
        return Asked(None, question)
    period: Period = {"start": None, "end": None}
    timeless = question
    for lead, dated in reversed([pair for pair in dates if pair[0]] or dates[-1:]):
        if dated.problem:
            raise InputError(f'The date "{question[dated.at : dated.until]}" {dated.problem}.')
        bounds = _bounds(lead[1].lower() if lead else "in", dated)
        if not any(period[side] for side in bounds):  # "after 1990 and before 2000" gives one side each
            period |= bounds
            timeless = timeless[: lead.start() if lead else dated.at] + timeless[dated.until :]
    first, last = widen(period["start"], end=False)[0], widen(period["end"], end=True)[0]
    if first and last and first > last:
        raise InputError(f"The question's period ends ({period['end']}) before it starts ({period['start']}).")
    return Asked(period, re.sub(r"(\s+(and|but))?\s*([?.]?)$", r"\3", " ".join(timeless.split())).lstrip(", "))


def _bounds(word: str, dated: Dated) -> Period:
    if word in ("before", "prior to"):
        return {"end": _beside(dated.start, -1)}
    if word == "after":
        return {"start": _beside(dated.end, 1)}
    if word in ("until", "till", "up to", "by"):
        return {"end": dated.end}
    if word == "since" or (word == "from" and not dated.is_range):
        return {"start": dated.start}
    return {"start": dated.start, "end": dated.end}


def _beside(spelt: str, step: int) -> str | None:
    """The year, month or day next to this one."""
    day, precision = widen(spelt, end=step > 0)
    try:
        return narrow(day and day + timedelta(days=step), precision)
    except OverflowError:
        raise InputError("Only the years 1 to 9999 are supported.") from None


def stated_period(sentence: str, at: int, until: int, rivals: Sequence[int] = ()) -> Period:
    """The period that `sentence` gives to the answer between `at` and `until`: the date or range closest to it.

    `rivals` are where other answers begin. A date beyond one of those is that answer's, unless the two form a list.
    """
    dates = [
        dated
        for dated in _ranges(sentence, find_dates(sentence))
        if dated.start and dated.end and not at <= dated.at < until and not _LIFE.search(sentence[: dated.at])
    ]
    dates = [
        dated for dated in dates if not _is_lifetime(sentence, dated) or (len(dates) == 1 and 0 < dated.at - until < 5)
    ]
    if not dates:
        return {"start": None, "end": None}

    def distance(dated: Dated) -> float:
        gap = sentence[until : dated.at] if dated.at >= until else sentence[dated.until : at]
        opens = dated is dates[0] and dated.until <= at and dated.at < 25  # "In 1990, she ..." governs what follows
        return len(gap.split()) + 6 * (len(_CLAUSE.findall(gap)) - (opens and "," in gap[:3]))

    nearest = min(dates, key=distance)
    gap = (until, nearest.at) if nearest.at >= until else (nearest.until, at)
    if any(gap[0] <= rival < gap[1] and not _LISTED.fullmatch(sentence[until:rival]) for rival in rivals if rival > at):
        return {"start": None, "end": None}
    if nearest.is_range:
        return {"start": nearest.start, "end": nearest.end}
    index = dates.index(nearest)
    if _is_end(sentence, dates, index, at):
        earlier = dates[index - 1] if index and _UNTIL.search(sentence[: nearest.at]) else None
        return {"start": earlier.start if earlier and earlier.start <= nearest.end else None, "end": nearest.end}
    closes = (
        index + 1 < len(dates) and _is_end(sentence, dates, index + 1, at) and dates[index + 1].end >= nearest.start
    )
    return {"start": nearest.start, "end": dates[index + 1].end if closes else None}


def _is_lifetime(sentence: str, dated: Dated) -> bool:
    """A long range in brackets."""
    return (
        sentence.count("(", 0, dated.at) > sentence.count(")", 0, dated.at)
        and int(dated.end[:4]) - int(dated.start[:4]) > 35
    )


def _is_end(sentence: str, dates: list[Dated], index: int, answer_at: int) -> bool:
    dated = dates[index]
    if _UNTIL.search(sentence[: dated.at]):
        return True
    clause = sentence[dates[index - 1].until if index else 0 : max(dated.at, answer_at)]
    last = [max((cue.end() for cue in cues.finditer(clause)), default=0) for cues in (_ENDING, _BEGINNING)]
    return last[0] > last[1]


def glosses(text: str) -> list[str]:
    """Readings of the dates whose years are not written out, such as 2003–04, so that Check can see those years."""
    found = []
    for mention in find_dates(text):
        written = text[mention.at : mention.until]
        if mention.start and not all(str(int(day[:4])) in written for day in (mention.start, mention.end)):
            found.append(f"{written} is read as {int(mention.start[:4])} to {int(mention.end[:4])}")
    return found
