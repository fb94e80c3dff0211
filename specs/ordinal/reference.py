"""Reference semantics of `ordinal`."""

from datetime import date
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from specs.dated.reference import Record, chosen, distinct_events, is_event, lies_inside
    from specs.text.reference import fold


def select(query: Record, facts: list[Record], answer_key: str) -> Record | None:
    position = query["ordinal"]["position"]
    events = distinct_events(facts, answer_key)
    first = min if position > 0 else max
    lasting: dict[str, date] = {}
    for fact in facts:
        if not is_event(fact["time"]):
            answer, day = fold(fact[answer_key]), fact["time"]["start"] or fact["time"]["end"]
            lasting[answer] = first(day, lasting.get(answer, day))
    order = sorted([days[0] for _, days in events] + list(lasting.values()))
    if not 0 < abs(position) <= len(order):
        return None
    wanted_day = order[position - 1 if position > 0 else position]
    on_that_day = [days for _, days in events if days[0] == wanted_day]
    wanted = [
        (answer, days)
        for answer, days in events
        if any(lies_inside(days, other) or lies_inside(other, days) for other in on_that_day)
    ]

    def is_wanted(own: str, time: Record) -> bool:
        if is_event(time):
            return any(answer == own and lies_inside(days, (time["start"], time["end"])) for answer, days in wanted)
        return bool((time["start"] or time["end"]) == lasting[own] == wanted_day)

    used = [at for at, fact in enumerate(facts) if is_wanted(fold(fact[answer_key]), fact["time"])]
    return chosen(used, facts, answer_key)
