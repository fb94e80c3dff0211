"""Reference semantics of `duration`."""

from datetime import date
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from specs.dated.reference import Days, Record, computed, is_event, most_precise
    from specs.text.reference import fold


Known = tuple[date, str]  # a date's first day, and its precision

PRECISIONS = ["year", "month", "day"]
NEEDED = {"days": "day", "weeks": "day", "months": "month", "years": "year", "any": "year"}


def months_later(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    length = 31 if month == 11 else (date(year, month + 2, 1) - date(year, month + 1, 1)).days
    return date(year, month + 1, min(day.day, length))


def cut_to(day: date, precision: str) -> date:
    return date(day.year, 1 if precision == "year" else day.month, day.day if precision == "day" else 1)


def counted(number: int, units: str) -> str:
    return f"{number} {units[:-1] if number == 1 else units}"


def span_length(one: Known, other: Known, unit: str) -> str | None:
    precision = min(one[1], other[1], key=PRECISIONS.index)
    start, end = sorted([cut_to(one[0], precision), cut_to(other[0], precision)])
    if PRECISIONS.index(precision) < PRECISIONS.index(NEEDED[unit]) or (start == end and precision != "day"):
        return None
    months = (end.year - start.year) * 12 + end.month - start.month
    if months_later(start, months) > end:
        months -= 1
    days = (end - start).days
    if unit != "any":
        return counted({"days": days, "weeks": days // 7, "months": months, "years": months // 12}[unit], unit)
    parts = {"years": months // 12, "months": months % 12, "days": (end - months_later(start, months)).days}
    return " ".join(counted(number, units) for units, number in parts.items() if number) or "0 days"


def only_start(times: list[Record]) -> Known | None:
    starts: dict[Days, Known] = {
        (time["start"], time["start_latest"]): (time["start"], time["start_precision"]) for time in times
    }
    left = list(most_precise(set(starts)))
    return starts[left[0]] if len(left) == 1 else None


def select(query: Record, facts: list[Record], answer_key: str) -> Record | None:
    asked = query["duration"]
    names = {fold(name) for name in (asked["since"], asked["until"]) if name is not None}
    answers = [fold(fact[answer_key]) for fact in facts]
    times = {
        at: fact["time"]
        for at, fact in enumerate(facts)
        if fact["time"]["start"] and (not names or answers[at] in names)
    }
    if len(names) == 2:
        one, other = [only_start([time for at, time in times.items() if answers[at] == name]) for name in names]
        length = one and other and span_length(one, other, asked["unit"])
        return computed({at: length for at in times if length})
    lengths = {
        at: span_length((time["start"], time["start_precision"]), (time["end"], time["end_precision"]), asked["unit"])
        for at, time in times.items()
        if time["end"] and not is_event(time)
    }
    return computed({at: length for at, length in lengths.items() if length})
