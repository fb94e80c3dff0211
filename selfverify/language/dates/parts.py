"""Words before a date that narrow or move it: "the second half of", "late", "autumn", "two years after".

They combine with any date, so "Q3" serves for "Q3 2020", "Q3 FY21" and "Q3 of last year". To add some, add a function
under `@_words`. It gets the date and its pattern's groups, and returns None if they do not apply to such a date.
"""

import re
from collections.abc import Callable
from datetime import date, timedelta

from selfverify.language.amounts.numbers import ORDINAL, read_ordinal
from selfverify.language.dates import spans
from selfverify.language.dates.forms import Forms, Reader
from selfverify.language.dates.spans import CalendarSpan
from selfverify.language.dates.words import (
    COUNT,
    DAY,
    MONTH,
    QUARTER_OR_HALF,
    SEASON,
    UNIT,
    counted,
    month_number,
    quarter_or_half,
    season,
)

PARTS: Forms = []

_OF = r",? (?:of |in )?"
_LAST = ("last", "final", "latter", "closing")
# Which of a span's steps are its early, middle and late part. A decade's parts overlap, as they do in speech.
_THIRDS = {"early": (0, 1 / 3), "mid": (1 / 3, 2 / 3), "late": (2 / 3, 1)}
_TENTHS = {"early": (0, 0.4), "mid": (0.3, 0.7), "late": (0.6, 1)}
_HOLIDAYS = {"christmas": (12, 25), "christmas eve": (12, 24), "new years": (1, 1), "new years eve": (12, 31)}


def _words(pattern: str) -> Callable[[Reader], Reader]:
    def add(read: Reader) -> Reader:
        PARTS.append((rf"(?<!\w)(?:{pattern})(?:the )?(?:(?:calendar )?year )?\Z", read))
        return read

    return add


def _share(whole: CalendarSpan, start: float, end: float) -> CalendarSpan | None:
    steps = spans.steps(whole)
    part = steps[round(len(steps) * start) : round(len(steps) * end)]
    return _inside(whole, spans.joined(part[0], part[-1])) if part else None


def _inside(whole: CalendarSpan, part: CalendarSpan) -> CalendarSpan | None:
    """Some years of a decade are a range, as the decade is. Some months of a year are a vague point in time."""
    fits = whole.first <= part.first and part.last <= whole.last and part[:2] != whole[:2]
    return part._replace(is_range=part.is_range and part.precision == "year", doubt=whole.doubt) if fits else None


@_words(rf"({QUARTER_OR_HALF}|quarter [1-4])(?:{_OF}|[/-])")
def _quarter_or_half(year: CalendarSpan, name: str) -> CalendarSpan | None:
    name = name.lower().replace("quarter ", "q")
    if year.months <= 12:
        return quarter_or_half(name, year) if year.months == 12 else None
    return year._replace(doubt="names a part of more than one year. Give --fiscal-year-start, and write it as FY")


@_words(rf"({ORDINAL}|{'|'.join(_LAST)})[ -](?:fiscal )?(half|halves|third|quarters?){_OF}")
def _fraction(whole: CalendarSpan, which: str, name: str) -> CalendarSpan | None:
    pieces = {"h": 2, "t": 3, "q": 4}[name[0].lower()]
    number = pieces if which.lower() in _LAST else read_ordinal(which)
    return _share(whole, (number - 1) / pieces, number / pieces)


@_words(rf"({ORDINAL}|{'|'.join(_LAST)}) (?:({COUNT}) )?({UNIT}) of ")
def _counted_part(whole: CalendarSpan, which: str, count: str | None, unit: str) -> CalendarSpan | None:
    """As in "the first week of May 2021" and "the last three months of 2020"."""
    if not count and unit.lower().endswith("s"):  # "the first months of 2020" does not say how many
        return None
    length, unit = counted(count, unit)
    if which.lower() in _LAST:
        first = spans.shifted(whole.last + timedelta(days=1), -length, unit)
    else:
        first = spans.shifted(whole.first, (read_ordinal(which) - 1) * length, unit)
    last = spans.shifted(first, length, unit) - timedelta(days=1)
    in_years = spans.MONTHS_IN.get(unit, 0) >= 12
    return _inside(
        whole, CalendarSpan(first, last, "day" if unit in spans.DAYS_IN else "year" if in_years else "month", True)
    )


@_words(r"(early|mid|late)(?:[ -]+| in )")
@_words(r"(early|middle|later|latter) (?:part |months |years )?of ")
def _early_or_late(whole: CalendarSpan, word: str) -> CalendarSpan | None:
    word = {"middle": "mid", "later": "late", "latter": "late"}.get(word.lower(), word.lower())
    return _share(whole, *(_TENTHS if whole.months >= 120 else _THIRDS)[word])


@_words(r"(start|beginning|end|close) of |(year[ -]end) |(end)-")
def _edge(whole: CalendarSpan, *words: str | None) -> CalendarSpan | None:
    """The end of 2020 is its last month, and the end of a century its last ten years."""
    steps = spans.steps(whole)
    length = 10 if len(steps) > 50 else 1
    part = steps[:length] if (words[0] or "").lower() in ("start", "beginning") else steps[-length:]
    return _inside(whole, spans.joined(part[0], part[-1]))


@_words(rf"({SEASON}){_OF}")
def _season(year: CalendarSpan, name: str) -> CalendarSpan | None:
    is_winter = name.lower() == "winter"
    if year.precision != "year" or year.months > (24 if is_winter else 12):
        return None
    doubt = f"could also be the winter that ended in {year.first.year}" if is_winter and year.months == 12 else None
    return season(name, year.first.year)._replace(doubt=doubt)


@_words(rf"(?:({DAY}) (?:of )?)?({MONTH})(?: ({DAY}))?{_OF}")
def _month(year: CalendarSpan, day_before: str | None, month: str, day_after: str | None) -> CalendarSpan | None:
    """As in "March last year"."""
    if year.months != 12 or month in ("may", "march"):  # the verbs
        return None
    (found,) = (step for step in spans.steps(year) if step.first.month == month_number(month))
    day = day_before or day_after
    return spans.days(found.first.replace(day=read_ordinal(day))) if day else found


@_words(rf"(christmas|new year['’]?s)(?: day|( eve))?{_OF}")
def _holiday(year: CalendarSpan, name: str, eve: str | None) -> CalendarSpan | None:
    month, day = _HOLIDAYS[re.sub("['’]", "", name.lower()) + (eve or "").lower()]
    return spans.days(date(year.first.year, month, day)) if year.precision == "year" and year.months == 12 else None


@_words(rf"(?:({COUNT})[ -])?({UNIT}) (?:period )?(?:ended|ending) (?:on |in )?")
def _ending(end: CalendarSpan, count: str | None, unit: str) -> CalendarSpan | None:
    """As in "the year ended 31 March 2021"."""
    length, unit = counted(count, unit)
    if end.precision == "year":
        return None
    first = spans.shifted(end.last + timedelta(days=1), -length, unit)
    return CalendarSpan(first, end.last, "day" if unit in spans.DAYS_IN else end.precision, is_range=True)


@_words(r"week (of|commencing|beginning|starting) (?:on )?")
def _week(day: CalendarSpan, word: str) -> CalendarSpan | None:
    if day.first != day.last:
        return None
    return spans.around(day.first, "week") if word.lower() == "of" else spans.days(day.first, 7)


@_words(rf"(?:(within|than|least|most|to|in the|during the|over the) )?({COUNT}|the) ({UNIT}) (before|prior to|after) ")
def _offset(anchor: CalendarSpan, lead: str | None, count: str, unit: str, side: str) -> CalendarSpan | None:
    """Two years after 1990 is 1992. In the two years after 1990 is 1991 to 1992."""
    if count.lower() == "the" and unit.lower().endswith("s"):
        return None
    length, unit = counted(None if count.lower() == "the" else count, unit)
    is_after = side.lower() == "after"
    edge, step = (anchor.last, 1) if is_after else (anchor.first, -1)
    far = spans.shifted(edge, step * length, unit)
    target = spans.around(far, anchor.precision)
    if (lead or "").lower() in ("within", "in the", "during the", "over the"):
        near = spans.around(edge + timedelta(days=step), anchor.precision)
        return spans.joined(near, target) if is_after else spans.joined(target, near)
    is_too_fine = anchor.first != anchor.last and spans.MONTHS_IN.get(unit, 0) < anchor.months
    return target._replace(doubt="does not name one period") if lead or is_too_fine else target
