"""Reference semantics of the usual conditions on fields of a plain type."""

from datetime import date
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from specs.location.reference import name_mentioned
    from specs.text.reference import number_mentioned


def context_values(context_numerals: list[str]) -> list[float]:
    return [float(numeral) for numeral in context_numerals]


def value_mentioned(value: float | None, context_values: list[float]) -> bool:
    return value is None or abs(value) in context_values


def words_mentioned(value: str | None, context: str) -> bool:
    return value is None or name_mentioned(value, context)


def year_mentioned(value: date | None, context: str) -> bool:
    return value is None or number_mentioned(value.year, context)
