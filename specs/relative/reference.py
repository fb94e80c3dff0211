"""Reference semantics of `relative`."""

from datetime import date
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from specs.dated.reference import Record


def not_later(a: date | None, b: date) -> bool:
    return a is not None and a <= b


def match(query: Record, fact: Record) -> float:
    signal, anchor, time = query["relative"]["signal"], query["relative"]["anchor"], fact["time"]
    if not anchor["start"] or not anchor["end"]:
        return 0.0
    starts_after = time["start"] is not None and anchor["end_earliest"] <= time["start_latest"]
    if signal in ("before", "after"):
        is_before = not_later(time["end_earliest"] or time["start_latest"], anchor["start_latest"])
        if not (is_before if signal == "before" else starts_after):
            return 0.0
        gap: int = ((time["start"] or time["end"]) - anchor["start"]).days
        return 1 / (1 + abs(gap))
    if not_later(time["end_earliest"], anchor["start_latest"]) != starts_after:
        return 0.0
    starts, ends = (time["start"] or date.min, anchor["start"]), (time["end"] or date.max, anchor["end"])
    shared: int = (min(ends) - max(starts)).days + 1
    spanned: int = (max(ends) - min(starts)).days + 1
    return max(0, shared) / spanned
