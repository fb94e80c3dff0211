"""Reference semantics of `relative`."""

from datetime import date
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from specs.time.reference import days_apart


def not_later(a: date | None, b: date | None) -> bool:
    return a is not None and b is not None and a <= b


def ends_before(end_earliest: date | None, query_start_latest: date | None) -> bool:
    return not_later(end_earliest, query_start_latest)


def starts_after(query_end_earliest: date | None, start_latest: date | None) -> bool:
    return not_later(query_end_earliest, start_latest)


def last_seen(end_earliest: date | None, start_latest: date | None) -> date | None:
    return end_earliest or start_latest


def is_before(last_seen: date | None, query_start_latest: date | None) -> bool:
    return not_later(last_seen, query_start_latest)


def is_during(ends_before: bool, starts_after: bool) -> bool:
    return ends_before == starts_after


def fits_signal(query_signal: str, is_before: bool, starts_after: bool, is_during: bool) -> bool:
    return {"before": is_before, "after": starts_after}.get(query_signal, is_during)


def anchor_gap(known_day: date | None, asked_first: date) -> int:
    return days_apart(known_day, asked_first) if known_day else 9999999


def nearness(anchor_gap: int) -> float:
    return 1 / (anchor_gap + 1)


def signal_score(query_signal: str, overlap: float, nearness: float) -> float:
    return nearness if query_signal in ("before", "after") else overlap


def relative_score(is_closed: bool, fits_signal: bool, signal_score: float) -> float:
    return signal_score if is_closed and fits_signal else 0.0
