"""Reference semantics of `dated`."""

from datetime import date
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from specs.text.reference import fold


def is_dated(start: date | None, end: date | None) -> bool:
    return start is not None or end is not None


def known_day(start: date | None, end: date | None) -> date | None:
    return start or end


def folded_answer(answer: str) -> str:
    return fold(answer)


def latest(days: list[date]) -> date:
    return max(days, default=date.min)
