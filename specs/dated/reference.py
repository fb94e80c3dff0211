"""Reference semantics of `dated`, and what the references of several specs share."""

from datetime import date
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from specs.text.reference import fold

Record = dict[str, Any]  # a query, a fact or a period
Days = tuple[date, date]  # the first and the last of a year, a month or a day


def is_dated(start: date | None, end: date | None) -> bool:
    return start is not None or end is not None


def known_day(start: date | None, end: date | None) -> date | None:
    return start or end


def folded_answer(answer: str) -> str:
    return fold(answer)


def latest(days: list[date]) -> date:
    return max(days, default=date.min)


def is_event(time: Record) -> bool:
    return time["start"] is not None and (time["start"], time["start_latest"]) == (time["end_earliest"], time["end"])


def lies_inside(inner: Days, outer: Days) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def most_precise(dates: set[Days]) -> set[Days]:
    return {days for days in dates if not any(lies_inside(other, days) for other in dates - {days})}


def distinct_events(facts: list[Record], answer_key: str) -> list[tuple[str, Days]]:
    told: dict[str, set[Days]] = {}
    for fact in facts:
        if is_event(fact["time"]):
            told.setdefault(fold(fact[answer_key]), set()).add((fact["time"]["start"], fact["time"]["end"]))
    return [(answer, days) for answer, dates in told.items() for days in most_precise(dates)]


def chosen(used: list[int], facts: list[Record], answer_key: str) -> Record | None:
    return {"answer": min(facts[at][answer_key] for at in used), "score": 1.0, "used": used} if used else None


def computed(results: dict[int, Any]) -> Record | None:
    """From the result of each chosen fact, by its index."""
    answers = sorted(set(results.values()))
    return {"answer": answers[0], "answers": answers, "score": 1.0, "used": sorted(results)} if answers else None
