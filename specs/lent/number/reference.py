"""Reference semantics of `number`."""

import re


def has_amount(amount: float | None) -> bool:
    return amount is not None


def without_commas(text: str) -> str:
    return text.replace(",", "")


def numerals(text: str) -> list[str]:
    return re.findall(r"\d+(?:\.\d+)?", text)


def context_numerals(context: str) -> list[str]:
    return numerals(without_commas(context))


def amount_mentioned(written: str, context_numerals: list[str]) -> bool:
    return written in context_numerals


def is_over(amount: float, query_over_amount: float | None) -> bool:
    return query_over_amount is None or amount > query_over_amount


def is_at_least(amount: float, query_at_least_amount: float | None) -> bool:
    return query_at_least_amount is None or amount >= query_at_least_amount


def is_under(amount: float, query_under_amount: float | None) -> bool:
    return query_under_amount is None or amount < query_under_amount


def is_at_most(amount: float, query_at_most_amount: float | None) -> bool:
    return query_at_most_amount is None or amount <= query_at_most_amount


def within_limits(is_over: bool, is_at_least: bool, is_under: bool, is_at_most: bool) -> bool:
    return is_over and is_at_least and is_under and is_at_most


def distance(amount: float, query_near_amount: float | None) -> float:
    return 0.0 if query_near_amount is None else abs(amount - query_near_amount)


def number_score(within_limits: bool, distance: float) -> float:
    return 1 / (1 + distance) if within_limits else 0.0
