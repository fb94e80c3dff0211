"""Find dates in text, as people write them. Code reads dates far more reliably than a small model does."""

import calendar
import re
from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

from selfverify.errors import InputError
from selfverify.specs.periods import widen


class Mention(NamedTuple):
    """Text from `at` up to `until` that covers the dates `start` to `end`, spelt as in a case."""

    at: int
    until: int
    start: str = ""
    end: str = ""
    problem: str | None = None  # why it cannot be read exactly; `start` and `end` then hold what is certain


_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = r"(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b ?\.?"  # noqa: E501
_DAY, _YEAR = r"(\d{1,2})(?:st|nd|rd|th)?", r"(\d{4})"
_PART = r"(?:(early|mid|late)[ -]+)?"
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4}
_COUNTS = ("a", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_UNITS = r"(?! ?(?:%|km\b|kg\b|m\b|metres|meters|feet|ft\b|miles|people|votes|euros|dollars|EUR\b|USD\b))"

Reading = tuple[str, str] | tuple[str, str, str]


def _spelt(year: int | str, month: int | str | None = None, day: int | str | None = None) -> str:
    if isinstance(month, str) and not month.isdigit():
        month = _MONTHS.index(month[:3].lower()) + 1
    return "-".join([f"{int(year):04}", *(f"{int(part):02}" for part in (month, day) if part is not None)])


def _point(*parts: int | str | None) -> Reading:
    return (_spelt(*parts),) * 2  # type: ignore[arg-type]


def _numeric(first: str, second: str, year: str) -> Reading:
    a, b = int(first), int(second)
    if a != b and max(a, b) <= 12:
        options = f"{a} {calendar.month_name[b]} {year} or {b} {calendar.month_name[a]} {year}"
        return year, year, f"is ambiguous: it could be {options}. Name the month, or write YYYY-MM-DD"
    return _point(year, min(a, b), max(a, b))


def _short_range(year: str, separator: str, tail: str) -> Reading:
    """2003–04 is two years. With a hyphen it could be a month too, which it is taken for unless the years adjoin."""
    end = int(year[:2] + tail) + 100 * (tail < year[2:])
    if separator.strip() in "-/" and 1 <= int(tail) <= 12 and end != int(year) + 1:
        return _point(year, tail)
    return (year, str(end)) if end - int(year) < 50 else (year, year)


def _share(first: int, length: int, part: str | None) -> Reading:
    """A decade or a century, or its early, middle or late part."""
    low, high = {"early": (0, 4), "mid": (3, 7), "late": (6, 10)}.get((part or "").lower(), (0, 10))
    return _spelt(max(1, first + length * low // 10)), _spelt(first + length * high // 10 - 1)


def _months(year: int | str, number: int, length: int) -> Reading:
    return _spelt(year, (number - 1) * length + 1), _spelt(year, number * length)


def _relative(today: date, count: int, unit: str) -> Reading:
    unit = unit.lower()
    if unit in ("year", "decade"):
        return _point(today.year + count * (10 if unit == "decade" else 1))
    if unit in ("month", "quarter"):
        year, month = divmod(today.year * 12 + today.month - 1 + count * (3 if unit == "quarter" else 1), 12)
        return _months(year, month // 3 + 1, 3) if unit == "quarter" else _point(year, month + 1)
    day = today + timedelta(days=count * (7 if unit == "week" else 1))
    monday = day - timedelta(days=day.weekday())
    return (str(monday), str(monday + timedelta(days=6))) if unit == "week" else (str(day), str(day))


def _count(word: str) -> int:
    return int(word) if word.isdigit() else max(1, _COUNTS.index(word.lower()))


# Earlier forms win where two overlap.
_FORMS: list[tuple[str, Callable[..., Reading]]] = [
    (
        r"\d+(?:s|(?:st|nd|rd|th)[ -]century)? ?B\.?C\.?(?:E\.?)?",
        lambda: ("", "", "is a BC date; only the years 1 to 9999 are supported"),
    ),
    (r"(\d{4})([-/.])(\d{1,2})\2(\d{1,2})", lambda year, _, month, day: _point(year, month, day)),
    (r"(\d{1,2})([-/.])(\d{1,2})\2(\d{4})", lambda a, _, b, year: _numeric(a, b, year)),
    (r"\d{1,2}/\d{1,2}/\d\d", lambda: ("", "", "is ambiguous: its year has two digits. Write YYYY-MM-DD")),
    (rf"{_DAY}[ -](?:of )?{_MONTH}[ ,-]*{_YEAR}", lambda day, month, year: _point(year, month, day)),
    (rf"{_MONTH} ?{_DAY}[ ,]+{_YEAR}", lambda month, day, year: _point(year, month, day)),
    (rf"{_MONTH} ?(?:[-–]|to|and) ?{_MONTH}[ ,]*{_YEAR}", lambda a, b, year: (_spelt(year, a), _spelt(year, b))),
    (rf"{_MONTH}[ ,]*(?:of )?(\d{{3,4}})", lambda month, year: _point(year, month)),
    (r"(\d{1,2})/(\d{4})", lambda month, year: _point(year, month)),
    (r"Q([1-4])[ /-]*(?:of )?(\d{4})", lambda number, year: _months(year, int(number), 3)),
    (r"(\d{4})[ -]?Q([1-4])", lambda year, number: _months(year, int(number), 3)),
    (
        r"(first|second|third|fourth) (quarter|half) of (\d{4})",
        lambda n, unit, year: _months(year, _ORDINALS[n.lower()], 6 if unit.lower() == "half" else 3),
    ),
    (
        rf"{_PART}(\d{{3}}0) ?['’]?s",
        lambda part, year: _share(int(year), 100 if year.endswith("00") and year < "2000" else 10, part),
    ),
    (rf"{_PART}(\d{{1,2}})(?:st|nd|rd|th)[ -]century", lambda part, number: _share(int(number) * 100 - 100, 100, part)),
    (r"(1\d{3}|2[01]\d\d)( ?[–—] ?|[-/])(\d\d)", _short_range),
    (r"(?:AD ?(\d{1,4})|(\d{1,4}) ?(?:AD|CE))", lambda before, after: _point(before or after)),
    (rf"(?<![$€£#])(?<!\d[.,])(1\d{{3}}|2[01]\d\d)(?![.,]\d){_UNITS}", _point),
    (r"(?:(?<=\bin )|(?<=\byear )|(?<=\bsince )|(?<=\buntil ))([1-9]\d\d)(?= ?[?.,;]| ?$)(?![.,]\d)", _point),
]
_RELATIVE: list[tuple[str, Callable[..., Reading]]] = [
    (r"(?:right )?now|today|currently|at present|at the moment|current", lambda today: _relative(today, 0, "day")),
    (r"(yesterday|tomorrow)", lambda today, word: _relative(today, -1 if word.lower() == "yesterday" else 1, "day")),
    (
        r"(?<!the )(this|last|next) (year|quarter|month|week)",
        lambda today, which, unit: _relative(today, ("last", "this", "next").index(which.lower()) - 1, unit),
    ),
    (
        rf"(\d{{1,4}}|{'|'.join(_COUNTS)}) (decade|year|month|week|day)s? ago",
        lambda today, count, unit: _relative(today, -_count(count), unit),
    ),
]


def find_dates(text: str, today: date | None = None) -> list[Mention]:
    """The dates in `text`, in order. Words such as "now" and "two years ago" count only if `today` is given."""
    mentions: list[Mention] = []
    taken = bytearray(len(text))
    for forms, extra in ((_FORMS, ()), (_RELATIVE if today else [], (today,))):
        for pattern, read in forms:
            for found in re.finditer(rf"(?<!\w)(?:{pattern})(?!\w)", text, re.IGNORECASE | re.ASCII):
                if any(taken[found.start() : found.end()]):
                    continue
                try:
                    mention = Mention(*found.span(), *read(*extra, *found.groups()))
                    widen(mention.start, end=False), widen(mention.end, end=True)
                except (ValueError, OverflowError):
                    mention = Mention(*found.span(), problem="is not a day of the calendar")
                mentions.append(mention)
                taken[found.start() : found.end()] = b"\1" * len(found[0])
    return sorted(mentions)


def read_day(text: str) -> date:
    """One whole day, in any spelling that cannot be misread."""
    match find_dates(text):
        case [Mention(problem=str(problem))]:
            raise InputError(f'The date "{text}" {problem}.')
        case [Mention(start=start, end=end)] if start == end and len(start) == 10:
            return date.fromisoformat(start)
    raise InputError(f'"{text}" is not a day. Write it like 2024-03-01.')
