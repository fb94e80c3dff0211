"""Changes to dates and times: a step either side, the calendar's edges, and distances from other fields."""

import calendar
import contextlib
import re
from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, timedelta
from typing import Any

from selfverify.language.dates import spans
from selfverify.validation.variations.change import Change, Topic

_CLOCK = re.compile(r"(?:[01]\d|2[0-3]):[0-5]\d")
_ANY_DAY = date(2001, 1, 10)

Distance = tuple[int, str]
"""A number of some unit of time, such as `(30, "day")`."""


def as_moment(value: Any) -> datetime | None:
    """A date, a time, or a text such as "09:30" on one scale, so that they can be moved and compared alike."""
    if isinstance(value, str):
        return datetime.combine(_ANY_DAY, time.fromisoformat(value)) if _CLOCK.fullmatch(value) else None
    if isinstance(value, time):
        return datetime.combine(_ANY_DAY, value, tzinfo=None)
    if isinstance(value, datetime):
        return value.replace(tzinfo=None)
    return datetime.combine(value, time()) if isinstance(value, date) else None


def written_like(original: Any, moment: datetime) -> Any:
    """The reverse of `as_moment`."""
    if isinstance(original, str):
        return f"{moment:%H:%M}"
    if isinstance(original, time):
        return moment.time().replace(tzinfo=original.tzinfo)
    return moment.replace(tzinfo=original.tzinfo) if isinstance(original, datetime) else moment.date()


def shifted(moment: datetime, count: int, unit: str) -> datetime:
    """A month or a year later is the same day of the month, or that month's last. Stays put past the year 9999."""
    with contextlib.suppress(OverflowError, ValueError):
        if unit not in spans.MONTHS_IN:
            return moment + timedelta(**{f"{unit}s": count})
        return spans.shifted(moment, count, unit)
    return moment


def units_of(value: Any) -> tuple[str, ...]:
    """The units by which it makes sense to move the value, the smallest first."""
    if isinstance(value, str | time):
        return ("minute", "hour")
    return ("minute", "hour", "day", "week", "month", "year")[0 if isinstance(value, datetime) else 2 :]


def moment_changes(value: Any, moment: datetime, clock_times: Iterable[tuple[int, int]]) -> Iterator[Change]:
    units = units_of(value)
    for unit in units:
        for count, way in ((1, "later"), (-1, "earlier")):
            how = f"one {unit} {way}"
            yield Change(written_like(value, shifted(moment, count, unit)), Topic.BOUNDARY, how, how)
    if "day" in units:
        for how, edge in calendar_edges(moment).items():
            yield Change(written_like(value, edge), Topic.CALENDAR, how, how)
    if "minute" in units:
        for hour, minute in [*clock_times, (0, 0)]:
            for step in (0, 1, -1):
                new = shifted(moment.replace(hour=hour, minute=minute, second=0, microsecond=0), step, "minute")
                yield Change(written_like(value, new), Topic.BOUNDARY, f"at {new:%H:%M}", f"at {new:%H:%M}")


def calendar_edges(moment: datetime) -> dict[str, datetime]:
    first = moment.replace(day=1)
    leap_year = next(year for year in range(max(moment.year, 4), 0, -1) if calendar.isleap(year))
    return {
        "on the first day of its month": first,
        "on the last day of its month": moment.replace(day=calendar.monthrange(moment.year, moment.month)[1]),
        "on the last day of the month before": shifted(first, -1, "day"),
        "on 1 January": first.replace(month=1),
        "on 31 December": moment.replace(month=12, day=31),
        "on 29 February": moment.replace(leap_year, 2, 29),
        "on a Saturday": shifted(moment, calendar.SATURDAY - moment.weekday(), "day"),
        "on a Sunday": shifted(moment, calendar.SUNDAY - moment.weekday(), "day"),
    }


def distance_changes(value: Any, other: datetime, called: str, distances: Iterable[Distance]) -> Iterator[Change]:
    """The value at each distance from another, on either side, and one step short of that and past it."""
    units = units_of(value)
    for count, unit in [(0, units[0]), *distances]:
        if unit not in units:
            continue
        for sign, side in ((1, "after"), (-1, "before")):
            for step in (0, 1, -1) if count else (0, 1):
                new = shifted(shifted(other, sign * count, unit), sign * step, units[0])
                if unit == units[0]:
                    gap = _counted(count + step, unit)
                else:
                    gap = _counted(count, unit) + ("", f" and a {units[0]}", f" less a {units[0]}")[step]
                how = f"{gap} {side}" if count + step or unit != units[0] else "the same as"
                yield Change(written_like(value, new), Topic.BOUNDARY, f"{how} another", f"{how} {called}")


def _counted(count: int, unit: str) -> str:
    return f"{count} {unit}{'s' * (count != 1)}"
