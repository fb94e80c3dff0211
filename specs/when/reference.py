"""Reference semantics of `when`."""

from datetime import date
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from specs.dated.reference import Record, computed
    from specs.text.reference import fold


WIDTHS = {"year": 4, "month": 7, "day": 10}


def is_about(
    answer: str, context: str, query_side: str, query_about: str | None, time_start: date | None, time_end: date | None
) -> bool:
    return query_about is None or fold(answer) == fold(query_about)


def select(query: Record, facts: list[Record], answer_key: str) -> Record | None:
    side = query["when"]["side"]
    times = {at: fact["time"] for at, fact in enumerate(facts) if fact["time"][side]}
    offered = {at: time[side].isoformat()[: WIDTHS[time[f"{side}_precision"]]] for at, time in times.items()}
    refined = {text[:width] for text in offered.values() for width in WIDTHS.values() if width < len(text)}
    return computed({at: text for at, text in offered.items() if text not in refined})
