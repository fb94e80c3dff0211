"""Reference semantics of the usual conditions that `time` does not have."""

import re
from datetime import date
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from specs.text.reference import fold, number_mentioned


def has_amount(amount: float | None) -> bool:
    return amount is not None


def numerals(text: str) -> list[str]:
    return re.findall(r"\d+(?:\.\d+)?", text.replace(",", ""))


def amount_mentioned(written: str, context: str) -> bool:
    return written in numerals(context)


def value_mentioned(value: float | None, context: str) -> bool:
    return value is None or abs(value) in map(float, numerals(context))


def words_mentioned(value: str | None, context: str) -> bool:
    return value is None or fold(value) in fold(context)


def places_mentioned(places: list[str], context: str) -> bool:
    return all(words_mentioned(place, context) for place in places)


def year_mentioned(value: date | None, context: str) -> bool:
    return value is None or number_mentioned(value.year, context)
