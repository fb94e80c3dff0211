"""Truth values, numbers and dates as tables spell them. Each reader gives None for text that is no such thing."""

import contextlib
import re
from datetime import datetime
from typing import Literal

DateOrder = Literal["day first", "month first"]

_TRUTHS = {
    **dict.fromkeys(("true", "yes", "y", "t", "1", "1.0", "pass", "passed"), True),
    **dict.fromkeys(("false", "no", "n", "f", "0", "0.0", "fail", "failed"), False),
}
NOTHING = ("null", "none", "nan", "nat", "n/a")  # how programs write an empty cell
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)
ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d(:?\d\d)?)?", re.ASCII)
_CLOCK = re.compile(r"(.+?)(?:,? (\d\d?):(\d\d)(?::(\d\d))? ?([AP]M)?)?", re.IGNORECASE)
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})")
_NAMED_MONTHS = ("%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")


class Ambiguous(ValueError):
    """Text that can be read in two ways."""


def truth(text: str) -> bool | None:
    return _TRUTHS.get(text.strip().casefold())


def number(text: str) -> int | float | None:
    """Either mark may stand for decimals. With a leading zero, as in 007, it is a code and no number."""
    text = text.strip().replace("−", "-")
    if re.fullmatch(r"[-+]?\d{1,3}(\s\d{3})+[.,]\d\d?", text):  # without decimals, it could be a phone number
        text = "".join(text.split())
    if len(text) > 300 or re.match(r"[-+]?0\d", text):
        return None
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
        raise Ambiguous(f'in "{text}" the comma may mark thousands or decimals. Write it with no comma')
    if re.fullmatch(r"[-+]?\d{1,3}(,\d{3})+(\.\d+)?", text) and not text.lstrip("+-").startswith("0"):
        text = text.replace(",", "")
    elif re.fullmatch(r"[-+]?(\d{1,3}(\.\d{3})+|\d+),\d+", text):
        text = text.replace(".", "").replace(",", ".")
    if re.fullmatch(r"[-+]?\d+", text):
        return int(text)
    return float(text) if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d\d?)?", text) else None


def iso_moment(text: str) -> datetime | None:
    """A date counts as its midnight."""
    if ISO_DATE.fullmatch(text) or ISO_TIME.fullmatch(text):
        with contextlib.suppress(ValueError):
            return datetime.fromisoformat(text)
    return None


def moment(text: str, order: DateOrder | None = None) -> datetime | None:
    """ISO, 2024/5/6, 6 May 2024, May 6, 2024, 6.5.2024 or 6/5/2024, each with or without a time of day."""
    text = text.strip()
    if len(text) > 60 or not (parts := _CLOCK.fullmatch(text)):
        return None
    if found := iso_moment(text):
        return found
    written_day, hour, minute, second, half = parts.groups()
    try:
        day = _day(written_day, order)
        if day is None or hour is None:
            return day
        hours = int(hour) % 12 + (12 if half.upper() == "PM" else 0) if half else int(hour)
        return day.replace(hour=hours, minute=int(minute), second=int(second or 0))
    except Ambiguous:
        raise
    except ValueError:
        return None


def evident_order(text: str) -> DateOrder | None:
    """The order that a date such as 25/04/2024 shows by itself."""
    if not (found := _YEAR_LAST.match(text.strip())):
        return None
    first, mark, second, _ = found.groups()
    if int(second) > 12:
        return "month first"
    return "day first" if int(first) > 12 or mark == "." else None


def _day(text: str, order: DateOrder | None) -> datetime | None:
    if found := _YEAR_FIRST.fullmatch(text):
        return datetime(int(found[1]), int(found[2]), int(found[3]))
    if found := _YEAR_LAST.fullmatch(text):
        first, second, year = int(found[1]), int(found[3]), int(found[4])
        order = order or evident_order(text)
        if order is None and first != second:
            raise Ambiguous(
                f'"{text}" may have its day or its month first. Write YYYY-MM-DD, or say which in the spec\'s front '
                'matter: "dates: day first" or "dates: month first"'
            )
        return datetime(year, second, first) if order == "day first" else datetime(year, first, second)
    words = " ".join(re.split(r"[-,. ]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text)))
    for layout in _NAMED_MONTHS:
        with contextlib.suppress(ValueError):
            return datetime.strptime(words, layout)
    return None
