"""Names, truth values, numbers and dates as files spell them. Each reader gives None for text that is no such thing."""

import contextlib
import math
import re
from collections.abc import Iterable
from datetime import datetime
from typing import Literal

DateOrder = Literal["day first", "month first"]
DecimalMark = Literal["point", "comma", "both"]

_TRUTHS = {
    **dict.fromkeys(("true", "yes", "y", "t", "1", "1.0", "pass", "passed"), True),
    **dict.fromkeys(("false", "no", "n", "f", "0", "0.0", "fail", "failed"), False),
}
NOTHING = ("null", "none", "nan", "nat", "n/a")  # how programs write an empty cell
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)
ISO_TIME = re.compile(
    r"(\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d([.,]\d+)?)?|\d{8}T\d{4}(\d\d(\.\d+)?)?)(Z|[+-]\d\d(:?\d\d)?)?", re.ASCII
)
_CURRENCY = re.compile(r"([-+]?)[$€£¥₹] ?(.+)|(.+?) ?[$€£¥₹]")
_EITHER_MARK = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")  # of thousands, or of decimals
_WITH_POINT = re.compile(r"[-+]?([1-9]\d{0,2}(,\d{3})+(\.\d+)?|(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)")
_WITH_COMMA = re.compile(r"[-+]?([1-9]\d{0,2}(\.\d{3})+(,\d+)?|\d+,\d+([eE][-+]?\d+)?)")
_SPACED = re.compile(r"[-+]?\d{1,3}([\s'’]\d{3})+([.,]\d+)?")
_CODE = re.compile(r"[-+]?0\d.*|\+[\d ]{7,}|.*[$€£¥₹].*|\d+(\s\d+){2,}|[\d.]+[eE]\d{3,}")
_CLOCK = re.compile(r"(.+?)(?:,? (\d\d?):(\d\d)(?::(\d\d))? ?([AP]M)?)?", re.IGNORECASE)
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})")
_NAMED_MONTHS = ("%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")


class Ambiguous(ValueError):
    """Text that can be read in two ways."""


def folded(name: object) -> str:
    """A field's name without what varies between files: letter case, spaces and marks. `_id` is not `id`."""
    return "_" * str(name).startswith("_") + re.sub(r"[\W_]+", "", str(name)).casefold()


def truth(text: str) -> bool | None:
    return _TRUTHS.get(text.strip().casefold())


def does_not_apply(label: object) -> bool:
    """Whether a label says that the rule has nothing to say about its record."""
    return isinstance(label, str) and folded(label) in ("na", "notapplicable", "doesnotapply")


def number(text: str, mark: DecimalMark | None = None, *, whole: bool = False) -> int | float | None:
    """Either mark may stand for decimals. For 1,200 and 1.200 that takes the file's `mark`, or a `whole` number."""
    text = _bare(text)
    if len(text) > 300:
        return None
    if either := _EITHER_MARK.fullmatch(text):
        if mark is None and (either[1] == ",") == whole:
            mark = "point"
        if mark not in ("point", "comma"):
            raise Ambiguous(f'in "{text}" the mark may stand for thousands or decimals. Write it with no such mark')
    else:
        mark = _mark_in(text)
    if mark is None:
        return int(text) if re.fullmatch(r"[-+]?\d+", text) else finite(text) if _WITH_POINT.fullmatch(text) else None
    text = text.replace(",", "") if mark == "point" else text.replace(".", "").replace(",", ".")
    return int(text) if text.lstrip("+-").isdigit() else finite(text)


def finite(text: str) -> float:
    if math.isinf(value := float(text)):
        raise ValueError(f"{text:.40} is too large for a number")
    return value


def is_code(text: str) -> bool:
    """Whether reading it as a number would lose something, as with 007, +4915112345678 or $5."""
    return _CODE.fullmatch(text.strip()) is not None


def evident_mark(texts: Iterable[str]) -> DecimalMark | None:
    """The decimal mark that numbers such as 3,5 or 1,200.50 show by themselves."""
    bare = (_bare(text) for text in texts if "," in text or "." in text)
    marks = {mark for text in bare if not _EITHER_MARK.fullmatch(text) and (mark := _mark_in(text))}
    return "both" if len(marks) > 1 else next(iter(marks), None)


def _bare(text: str) -> str:
    """Without a currency's sign, or spaces between the thousands."""
    text = text.strip().replace("−", "-")
    if priced := _CURRENCY.fullmatch(text):
        text = priced[3] or priced[1] + priced[2]
    return re.sub(r"[\s'’]", "", text) if _SPACED.fullmatch(text) else text


def _mark_in(text: str) -> DecimalMark | None:
    if "," not in text and "." not in text:
        return None
    return "point" if _WITH_POINT.fullmatch(text) else "comma" if _WITH_COMMA.fullmatch(text) else None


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
    if found := iso_moment(re.sub(r" ?(UTC|GMT|z)$", "Z", text)):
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
    """The order that a date such as 25/04/2024 shows by itself. One that is no date in that order shows none."""
    if not (found := _YEAR_LAST.match(text.strip())):
        return None
    first, mark, second, year = int(found[1]), found[2], int(found[3]), int(found[4])
    with contextlib.suppress(ValueError):
        if second > 12:
            datetime(year, first, second)
            return "month first"
        if first > 12 or mark == ".":
            datetime(year, second, first)
            return "day first"
    return None


def evident_order_of(texts: Iterable[str]) -> DateOrder | None:
    """The order that some of the dates show, if none shows the other."""
    orders = {order for text in texts if (order := evident_order(text))}
    return orders.pop() if len(orders) == 1 else None


def _day(text: str, order: DateOrder | None) -> datetime | None:
    if found := _YEAR_FIRST.fullmatch(text) or re.fullmatch(r"(\d{4})(\d\d)(\d\d)", text):
        return datetime(int(found[1]), int(found[2]), int(found[3]))
    if found := _YEAR_LAST.fullmatch(text):
        first, second, year = int(found[1]), int(found[3]), int(found[4])
        order = order or evident_order(text)
        if order is None and first != second and max(first, second) <= 12:
            raise Ambiguous(
                f'"{text}" may have its day or its month first. Write YYYY-MM-DD, or say which in the spec\'s front '
                'matter: "dates: day first" or "dates: month first"'
            )
        if evident_order(text) not in (None, order) and max(first, second) > 12:
            raise Ambiguous(f'"{text}" is no date with its {order}, which is how these dates are read')
        return datetime(year, second, first) if order == "day first" else datetime(year, first, second)
    words = " ".join(re.split(r"[-,. ]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text)))
    for layout in _NAMED_MONTHS:
        with contextlib.suppress(ValueError):
            return datetime.strptime(words, layout)
    return None
