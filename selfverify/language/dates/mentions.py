"""Find dates in text, as people write them. Code reads dates far more reliably than a small model does.

A date is found by its form (`forms`, `relative`). The words before it may then narrow it (`parts`), or
give the start of a range, as "3 to" does in "3 to 9 May 2021".

dateparser and Microsoft's Recognizers-Text were tried. Both misread "the last quarter of 2016" with no sign of
doubt, and both take "1500 pages" for a year.
"""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from selfverify._internal.iso_dates import narrow, widen
from selfverify.errors import InputError
from selfverify.language.dates import spans
from selfverify.language.dates.forms import FIRST_WORD, FORMS, NOT_ONE_PERIOD, Reader
from selfverify.language.dates.identifiers import is_in_identifier
from selfverify.language.dates.parts import PARTS
from selfverify.language.dates.relative import RELATIVE_FORMS
from selfverify.language.dates.spans import CalendarSpan
from selfverify.language.dates.words import (
    DAY,
    MONTH,
    QUARTER_OR_HALF,
    SEASON,
    TO,
    WEEKDAY,
    Calendar,
    Unreadable,
    compiled,
    month_number,
)
from selfverify.language.dates.year_or_amount import year_or_amount


class Mention(NamedTuple):
    """Text from `at` up to `until` that covers the dates `start` to `end`, spelt as in a case."""

    at: int
    until: int
    start: str = ""
    end: str = ""
    problem: str | None = None  # why it cannot be read exactly; `start` and `end` then hold what is certain
    doubt: str | None = None  # why `start` and `end` are only the likeliest reading
    is_range: bool = False  # written as one, like "2003–04" and "the 1960s", and unlike "summer 1944"


class _Found(NamedTuple):
    at: int
    until: int
    value: CalendarSpan | Unreadable


_LOOK_BACK_CHARACTERS = 60
_OFF_CALENDAR = "is not a day of the calendar"
_RANGE_START = (
    rf"(?<![\w.,:/-])(?P<start>{DAY} (?:of )?{MONTH}|{MONTH} ?{DAY}|(?:(?:early|mid|late)[ -])?(?:{MONTH}|{SEASON})"
    rf"|{DAY}|{QUARTER_OR_HALF}|early|mid-?|late)(?:{TO}|(?P<listed> and | or | & |/))(?:the |{WEEKDAY},? )?\Z"
)
_NO_DATE = re.compile(
    r"|null|none|n/?a|unknown|not (?:stated|given|specified|mentioned)|(?:the )?present(?: day)?|now|today|to date"
    r"|current(?:ly)?|ongoing|incumbent|[-–—?]+|0000(?:-00){0,2}",
    re.IGNORECASE,
)
_AROUND_A_BOUND = re.compile(
    r"(?:(?:in|on|from|since|until|to|the|about|around|circa|ca?\.?|\w+day,?|season|[~+(]) ?)*|\??\)?\.?| season",
    re.IGNORECASE,
)


def find_dates(text: str, today: date | None = None, fiscal_year_start: int = 1) -> list[Mention]:
    """The dates in `text`, in order. Words such as "now" and "two years ago" count only if `today` is given."""
    text = re.sub(r"[\u00a0\u2009\u202f]", " ", text)
    return [_mention(found) for found in _find(text, Calendar(today, fiscal_year_start))]


def _mention(found: _Found) -> Mention:
    at, until, value = found
    if isinstance(value, Unreadable):
        return Mention(at, until, value.year, value.year, str(value))
    start, end = (narrow(day, value.precision) or "" for day in (value.first, value.last))
    return Mention(at, until, start, end, None, value.doubt, value.is_range)


def _find(text: str, calendar: Calendar) -> list[_Found]:
    dates: list[_Found] = []
    for found in sorted(_by_form(text, calendar), key=lambda found: found.at):
        free_from = max(dates[-1].until if dates else 0, found.at - _LOOK_BACK_CHARACTERS)
        try:
            while narrowed := _with_part(text, free_from, found):
                found = narrowed
            found = _with_range_start(text, free_from, found, calendar) or found
        except (ValueError, OverflowError):
            found = found._replace(value=Unreadable(_OFF_CALENDAR))
        dates.append(found)
    return dates


def _by_form(text: str, calendar: Calendar) -> list[_Found]:
    dates = []
    taken = bytearray(len(text))
    for read, match in _matches(text, calendar):
        at, until = match.span()
        if any(taken[at:until]) or is_in_identifier(text, at, until):
            continue
        value: CalendarSpan | Unreadable | None
        try:
            value = _unless_amount(text, match, read(calendar, *match.groups()))
        except Unreadable as problem:
            value = problem
        except (ValueError, OverflowError):
            value = Unreadable(_OFF_CALENDAR)
        if value:
            dates.append(_Found(at, until, value))
            taken[at:until] = b"\1" * (until - at)
    return dates


def _matches(text: str, calendar: Calendar) -> Iterator[tuple[Reader, re.Match[str]]]:
    """In the order of the forms."""
    starts = [word.start() for word in compiled(FIRST_WORD).finditer(text)]
    for pattern, read in FORMS if starts else ():
        match_at = compiled(pattern).match
        yield from ((read, match) for at in starts if (match := match_at(text, at)))
    for pattern, read in RELATIVE_FORMS if calendar.today else ():
        yield from ((read, match) for match in compiled(pattern).finditer(text))


def _unless_amount(text: str, match: re.Match[str], span: CalendarSpan | None) -> CalendarSpan | None:
    """A year alone, or after a month's name, may be an amount."""
    year = re.fullmatch(rf"(?:{MONTH} )?(\d{{4}})", match[0], re.IGNORECASE)
    verdict = year_or_amount(text, match.start() + year.start(1), match.end()) if year else "year"
    if span and verdict == "unsure":
        return span._replace(doubt="could be a year or a count. Put a comma after a year")
    return None if verdict == "amount" else span


def _with_part(text: str, free_from: int, found: _Found) -> _Found | None:
    """The date with the words before it that narrow it, if there are any."""
    if not isinstance(found.value, CalendarSpan):
        return None
    # "The end of the 2001 season" is not the end of 2001.
    is_label = text.endswith("the ", 0, found.at) and re.fullmatch(r"[\d/–-]+", text[found.at : found.until])
    for pattern, read in () if is_label else PARTS:
        words = compiled(pattern).search(text, free_from, found.at)
        if words and (part := read(found.value, *words.groups())):
            return _Found(words.start(), found.until, part)
    return None


def _with_range_start(text: str, free_from: int, found: _Found, calendar: Calendar) -> _Found | None:
    """In "March to June 2019", the start borrows what it lacks from the end."""
    words, end = compiled(_RANGE_START).search(text, free_from, found.at), found.value
    if not words or not isinstance(end, CalendarSpan):
        return None
    written = text[found.at : found.until]
    for gap in re.finditer(r"[ ,-]+", written):
        completed = f"{words['start'].rstrip('-')} {written[gap.end() :]}"
        match _find(completed, calendar):
            case [_Found(0, until, CalendarSpan() as start)] if until == len(completed):
                break
    else:
        return None
    if start.first > end.last:  # "November to February 2020" starts in 2019, and "28 to 3 May" is no range
        if re.fullmatch(DAY, words["start"], re.IGNORECASE):
            return None
        start = start._replace(first=spans.shifted(start.first, -1, "year"), last=spans.shifted(start.last, -1, "year"))
    span = spans.joined(start, end)
    is_between = re.search(r"between (?:the )?\Z", text[free_from : words.start()], re.IGNORECASE)
    if words["listed"] and not is_between and spans.is_gap(start.last, end.first):
        span = span._replace(doubt=NOT_ONE_PERIOD)
    return _Found(words.start(), found.until, span)


def read_day(text: str) -> date:
    """One whole day, in any spelling that cannot be misread."""
    match find_dates(text):
        case [Mention(problem=str(problem))]:
            raise InputError(f'The date "{text}" {problem}.')
        case [Mention(start=start, end=end)] if start == end and len(start) == 10:
            return date.fromisoformat(start)
    raise InputError(f'"{text}" is not a day. Write it like 2024-03-01.')


def read_month(text: str | int) -> int:
    """A month's number, from its name or its number."""
    text = str(text).strip()
    if not re.fullmatch(rf"{MONTH}|0?[1-9]|1[012]", text, re.IGNORECASE):
        raise InputError(f'"{text}" is not a month. Write its name, or a number from 1 to 12.')
    return month_number(text)


def read_bound(text: str | int | None, *, end: bool, fiscal_year_start: int = 1) -> str | None:
    """The start or `end` of a fact as a model wrote it, spelt as in a case: "1994-95" starts in 1994 and ends in 1995.

    None for words such as "present" and "unknown". ValueError unless the whole text is understood.
    """
    text = "" if text is None else re.sub(r"(?:-(?:xx|\?\?))+$", "", str(text).strip(), flags=re.IGNORECASE)
    if _NO_DATE.fullmatch(text):
        return None
    try:
        return narrow(*widen(text, end=end))
    except ValueError:
        dates = find_dates(text[: _LOOK_BACK_CHARACTERS * 2], None, fiscal_year_start)
    if dates and _AROUND_A_BOUND.fullmatch(text[: dates[0].at]) and not any(d.problem or d.doubt for d in dates):
        first, last, rest = dates[0], dates[-1], text[dates[-1].until :]
        if (joint := re.match(TO, rest)) and _NO_DATE.fullmatch(rest[joint.end() :]):  # "1994–present"
            return None if end else first.start
        is_one = first is last or re.fullmatch(TO, text[first.until : last.at])
        if is_one and _AROUND_A_BOUND.fullmatch(rest):
            return last.end if end else first.start
    raise ValueError(f"{text!r:.60} is not understood as a date")
