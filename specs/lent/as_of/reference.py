"""Reference semantics of `as_of`."""

from datetime import date
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from specs.dated.reference import latest


def covers(first_day: date, asked_last: date, last_day: date) -> bool:
    return first_day <= asked_last <= last_day


def covering_start(covers: bool, first_day: date) -> date:
    return first_day if covers else date.min


def latest_start(all_covering_starts: list[date]) -> date:
    return latest(all_covering_starts)


def in_force(covers: bool, first_day: date, latest_start: date) -> bool:
    return covers and first_day == latest_start
