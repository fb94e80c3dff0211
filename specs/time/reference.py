"""Reference semantics of `time`: each rule, then the entry points written separately from the rules.

A verifier is accepted against `check` and `match` below, so a mistake in the rules or the wiring cannot hide itself.
"""

import re
from datetime import date
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from specs.text.reference import number_mentioned


def in_order(start: date | None, end: date | None) -> bool:
    return start is None or end is None or start <= end


def start_mentioned(start: date | None, context: str) -> bool:
    return start is None or number_mentioned(start.year, context)


def end_mentioned(end: date | None, context: str) -> bool:
    return end is None or number_mentioned(end.year, context)


def first_day(start: date | None) -> date:
    return start or date.min


def last_day(end: date | None) -> date:
    return end or date.max


def asked_first(query_start: date | None) -> date:
    return query_start or date.min


def asked_last(query_end: date | None) -> date:
    return query_end or date.max


def shared_first(first_day: date, asked_first: date) -> date:
    return max(first_day, asked_first)


def shared_last(last_day: date, asked_last: date) -> date:
    return min(last_day, asked_last)


def outer_first(first_day: date, asked_first: date) -> date:
    return min(first_day, asked_first)


def outer_last(last_day: date, asked_last: date) -> date:
    return max(last_day, asked_last)


def shared_days(shared_first: date, shared_last: date) -> int:
    return max(0, (shared_last - shared_first).days + 1)


def spanned_days(outer_first: date, outer_last: date) -> int:
    return (outer_last - outer_first).days + 1


def overlap(shared_days: int, spanned_days: int) -> float:
    return shared_days / spanned_days


def days_apart(a: date, b: date) -> int:
    return abs((a - b).days)


def start_gap(query_start: date | None, first_day: date) -> int:
    return days_apart(query_start, first_day) if query_start else 0


def end_gap(query_end: date | None, last_day: date) -> int:
    return days_apart(query_end, last_day) if query_end else 0


def closeness(start_gap: int, end_gap: int) -> float:
    return 1 / (1 + start_gap + end_gap)


def is_closed(query_start: date | None, query_end: date | None) -> bool:
    return query_start is not None and query_end is not None


def period_fit(is_closed: bool, overlap: float, closeness: float) -> float:
    return overlap if is_closed else closeness


def period_score(shared_days: int, period_fit: float) -> float:
    return period_fit if shared_days else 0.0


def check(
    query: dict[str, Any], fact: dict[str, Any], answer_key: str, context: str, external_answers: list[str] | None
) -> bool:
    answer = (fact[answer_key] or "").strip().casefold()
    given = query["object" if answer_key == "subject" else "subject"].strip().casefold()
    start, end = fact["time"]["start"], fact["time"]["end"]
    if not answer or answer == given or (start and end and start > end):
        return False
    numbers = re.findall(r"\d+", context)
    if any(day and str(day.year) not in numbers for day in (start, end)):
        return False
    return external_answers is None or answer in [other.strip().casefold() for other in external_answers]


def match(query: dict[str, Any], fact: dict[str, Any]) -> float:
    since, until = query["time"]["start"], query["time"]["end"]
    start: date = fact["time"]["start"] or date.min
    end: date = fact["time"]["end"] or date.max
    if (since and end < since) or (until and start > until):
        return 0.0
    if since and until:
        shared: int = (min(end, until) - max(start, since)).days + 1
        spanned: int = (max(end, until) - min(start, since)).days + 1
        return shared / spanned
    gap: int = (start - since).days if since else (end - until).days if until else 0
    return 1 / (1 + abs(gap))
