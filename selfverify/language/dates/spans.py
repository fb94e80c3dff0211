"""Calendar arithmetic on a run of whole years, months or days."""

import calendar
from datetime import date, timedelta
from typing import NamedTuple, TypeVar

from selfverify._internal.iso_dates import Precision

Day = TypeVar("Day", bound=date)  # a datetime keeps its time

MONTHS_IN = {"month": 1, "quarter": 3, "year": 12, "decade": 120, "century": 1200}
DAYS_IN = {"day": 1, "week": 7, "fortnight": 14}


class CalendarSpan(NamedTuple):
    first: date
    last: date
    precision: Precision
    is_range: bool = False  # written as one, like "2003–04" and "the 1960s", and unlike "summer 1944"
    doubt: str | None = None  # why this is only the likeliest reading

    @property
    def months(self) -> int:
        return (self.last.year - self.first.year) * 12 + self.last.month - self.first.month + 1


def years(first: int, last: int | None = None) -> CalendarSpan:
    return CalendarSpan(date(first, 1, 1), date(first if last is None else last, 12, 31), "year", last is not None)


def months(year: int, month: int, count: int = 1) -> CalendarSpan:
    first = date(year, month, 1)
    final = shifted(first, count - 1, "month")
    return CalendarSpan(first, final.replace(day=calendar.monthrange(final.year, final.month)[1]), "month")


def days(first: date, count: int = 1) -> CalendarSpan:
    return CalendarSpan(first, first + timedelta(days=count - 1), "day")


def shifted(day: Day, count: int, unit: str) -> Day:
    """A month after 31 January is the last day of February."""
    if unit in DAYS_IN:
        return day + timedelta(days=count * DAYS_IN[unit])
    year, month = divmod(day.year * 12 + day.month - 1 + count * MONTHS_IN[unit], 12)
    return day.replace(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def around(day: date, unit: str) -> CalendarSpan:
    """The calendar's week, quarter, decade or other unit that holds this day."""
    if unit == "day":
        return days(day)
    if unit in DAYS_IN:
        return days(day - timedelta(days=day.weekday()), DAYS_IN[unit])
    if unit in ("month", "quarter"):
        return months(day.year, day.month - (day.month - 1) % MONTHS_IN[unit], MONTHS_IN[unit])
    if unit == "year":
        return years(day.year)
    length = MONTHS_IN[unit] // 12
    first = day.year - day.year % length
    return years(max(1, first), first + length - 1)


def away(day: date, count: int, unit: str) -> CalendarSpan:
    """What "three months ago" means: a whole month. Decades and centuries are counted in years."""
    return around(shifted(day, count, unit), "year" if unit in ("decade", "century") else unit)


def steps(span: CalendarSpan) -> list[CalendarSpan]:
    """The years of a decade or century, the months of a year or quarter, or the days of a month."""
    if span.months >= 120:
        return [years(year) for year in range(span.first.year, span.last.year + 1)]
    if span.months > 1 and span.precision != "day":
        return [around(shifted(span.first, count, "month"), "month") for count in range(span.months)]
    return [days(span.first + timedelta(days=count)) for count in range((span.last - span.first).days + 1)]


def joined(start: CalendarSpan, end: CalendarSpan) -> CalendarSpan:
    """From the start of one to the end of the other, as precise as the finer of them."""
    order: list[Precision] = ["year", "month", "day"]
    precision = max(start.precision, end.precision, key=order.index)
    return CalendarSpan(start.first, end.last, precision, start != end, start.doubt or end.doubt)


def is_gap(earlier: date, later: date) -> bool:
    return (later - earlier).days > 1
