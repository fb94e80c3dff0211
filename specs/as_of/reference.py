"""Reference semantics of `as_of`."""

from datetime import date
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from specs.dated.reference import Record, chosen


def select(query: Record, facts: list[Record], answer_key: str) -> Record | None:
    day = query["as_of"]["end"] or date.max
    periods = [(fact["time"]["start"] or date.min, fact["time"]["end"] or date.max) for fact in facts]
    starts = {at: start for at, (start, end) in enumerate(periods) if start <= day <= end}
    newest = max(starts.values(), default=None)
    return chosen([at for at, start in starts.items() if start == newest], facts, answer_key)
