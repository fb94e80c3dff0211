"""Dates as files spell them: YYYY, YYYY-MM or YYYY-MM-DD. `specs` and `language` both build on this."""

import calendar
import functools
import re
from datetime import date
from typing import Any, Literal, NoReturn

Precision = Literal["year", "month", "day"]
PRECISIONS: tuple[Precision, ...] = ("year", "month", "day")

_DATE = re.compile(r"([0-9]{1,4})(?:-([0-9]{1,2})(?:-([0-9]{1,2}))?)?")


def widen(text: Any, *, end: bool) -> tuple[date | None, Precision | None]:
    """The first day that `text` covers, or with `end` the last, and how precise it is. Blank is no date."""
    text = str(text) if type(text) is int else text.isoformat()[:10] if isinstance(text, date) else text
    if text is None or (isinstance(text, str) and not text.strip()):
        return None, None
    return _widened(text, end) if isinstance(text, str) and len(text) < 100 else _not_a_date(text)


def _not_a_date(text: Any) -> NoReturn:
    raise ValueError(f"{text!r:.100} is not a date. Write YYYY, YYYY-MM or YYYY-MM-DD, with a year from 1 to 9999")


@functools.lru_cache(4096)
def _widened(text: str, end: bool) -> tuple[date, Precision]:
    found = _DATE.fullmatch(text.strip())
    if not found or (found[2] and len(found[1]) < 3):  # 03-04-24 could be any of three days
        _not_a_date(text)
    parts = [int(part) for part in found.groups() if part]
    try:
        year, month = parts[0], parts[1] if len(parts) > 1 else 12 if end else 1
        day = parts[2] if len(parts) > 2 else calendar.monthrange(year, month)[1] if end else 1
        return date(year, month, day), PRECISIONS[len(parts) - 1]
    except ValueError:
        raise ValueError(f"{text!r} is not a day of the calendar") from None


def narrow(day: date | None, precision: Precision | None) -> str | None:
    """The inverse of `widen`."""
    return day.isoformat()[: {"year": 4, "month": 7}.get(precision or "day", 10)] if day else None
