"""Reference semantics of `count`."""

from datetime import date
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from specs.dated.reference import Record, computed
    from specs.text.reference import fold


def select(query: Record, facts: list[Record], answer_key: str) -> Record | None:
    days = [fact["time"]["end"] or fact["time"]["start_latest"] for fact in facts]
    due = [at for at, day in enumerate(days) if day <= (query["count"]["end"] or date.max)]
    totals = [at for at in due if facts[at]["kind"] == "total"]
    if not totals:
        return None
    base_day = max(days[at] for at in totals)
    base = {at: facts[at]["quantity"] for at in totals if days[at] == base_day}
    changes = [at for at in due if days[at] > base_day]

    def change(fact: Record, day: date) -> tuple[int, date, date, str]:
        size = -abs(fact["quantity"]) if fact["kind"] == "removed" else fact["quantity"]
        return size, day, fact["time"]["start"] or day, fold(fact[answer_key])

    net = sum(distinct[0] for distinct in {change(facts[at], days[at]) for at in changes})
    largest = max(base.values())
    return computed({at: base.get(at, largest) + net for at in [*base, *changes]})
