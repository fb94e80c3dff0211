"""Reference semantics of `number`."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from specs.dated.reference import Record


def match(query: Record, fact: Record) -> float:
    amount: float = fact["number"]["amount"]
    limits: dict[str, float] = {
        name: limit["amount"] for name, limit in query["number"].items() if limit["amount"] is not None
    }
    is_too_low = ("over" in limits and amount <= limits["over"]) or amount < limits.get("at_least", amount)
    is_too_high = ("under" in limits and amount >= limits["under"]) or amount > limits.get("at_most", amount)
    return 0.0 if is_too_low or is_too_high else 1 / (1 + abs(amount - limits.get("near", amount)))
