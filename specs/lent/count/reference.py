"""Reference semantics of `count`."""

from datetime import date
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from specs.dated.reference import latest


def count_day(end: date | None, start_latest: date | None) -> date:
    day = end or start_latest
    if day is None:
        raise ValueError("an undated fact does not pass Check")
    return day


def is_due(count_day: date, asked_last: date) -> bool:
    return count_day <= asked_last


def is_due_total(kind: str, is_due: bool) -> bool:
    return kind == "total" and is_due


def is_due_change(kind: str, is_due: bool) -> bool:
    return kind != "total" and is_due


def total_day(is_due_total: bool, count_day: date) -> date:
    return count_day if is_due_total else date.min


def base_day(all_total_days: list[date]) -> date:
    return latest(all_total_days)


def is_base(is_due_total: bool, count_day: date, base_day: date) -> bool:
    return is_due_total and count_day == base_day


def is_later_change(is_due_change: bool, count_day: date, base_day: date) -> bool:
    return is_due_change and count_day > base_day


def signed(kind: str, quantity: int) -> int:
    return -abs(quantity) if kind == "removed" else quantity


def counted(is_later_change: bool, signed: int) -> int:
    return signed if is_later_change else 0


def change_key(counted: int, known_day: date, count_day: date, folded_answer: str) -> tuple[int, date, date, str]:
    return counted, known_day, count_day, folded_answer


def net_change(all_change_keys: list[tuple[int, date, date, str]]) -> int:
    return sum(key[0] for key in set(all_change_keys))


def base_quantities(all_quantity: list[int], all_is_base: list[bool]) -> list[int]:
    return [quantity for quantity, flag in zip(all_quantity, all_is_base, strict=True) if flag]


def usual_base(base_quantities: list[int]) -> int:
    return max(base_quantities, default=0)


def own_base(is_base: bool, quantity: int, usual_base: int) -> int:
    return quantity if is_base else usual_base


def count_result(own_base: int, net_change: int) -> int:
    return own_base + net_change


def has_base(all_is_base: list[bool]) -> bool:
    return any(all_is_base)


def is_used(has_base: bool, is_base: bool, is_later_change: bool) -> bool:
    return has_base and (is_base or is_later_change)
