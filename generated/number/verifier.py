"""The verifier for "number". lock.json says who wrote it and how it was tested. Do not edit."""

import math
import re
from datetime import date, timedelta


# ---- Rules: written by the model, each from the English above it. ----


# Strip the whitespace from both ends of text, then casefold it.
def fold(text: str) -> str:
    return text.strip().casefold()


# False if answer is None. Otherwise true if stripping answer leaves something other than the empty string,
# and false if not.
def has_answer(answer: str | None) -> bool:
    return answer is not None and any(c.strip() != "" for c in answer)


# Call fold on answer and on given. Return whether the two results differ.
def differs_from_given(answer: str, given: str) -> bool:
    return fold(answer) != fold(given)


# Call fold on name and on each item of names. Return whether any item has the same fold as name.
def is_listed(name: str, names: list[str]) -> bool:
    return any(fold(item) == fold(name) for item in names)


# If external_answers is None, return True. Otherwise call is_listed with answer and external_answers.
def corroborated(answer: str, external_answers: list[str] | None) -> bool:
    if external_answers is None:
        return True
    return is_listed(answer, external_answers)


# Return whether amount is not None.
def has_amount(amount: float | None) -> bool:
    return amount is not None


# Return text with every comma removed.
def without_commas(text: str) -> str:
    return text.replace(",", "")


# With a regular expression, find all the numbers in text: digits, then optionally a point and more digits.
def numerals(text: str) -> list[str]:
    return re.findall(r"\d+(?:\.\d+)?", text)


# Call without_commas on context, then call numerals on the result.
def context_numerals(context: str) -> list[str]:
    return numerals(without_commas(context))


# Return whether written is in the list context_numerals.
def amount_mentioned(written: str, context_numerals: list[str]) -> bool:
    return written in context_numerals


# If query_over_amount is None, return True. Otherwise return whether amount is greater than
# query_over_amount.
def is_over(amount: float, query_over_amount: float | None) -> bool:
    return query_over_amount is None or amount > query_over_amount


# If query_at_least_amount is None, return True. Otherwise return whether amount is greater than or equal to
# query_at_least_amount.
def is_at_least(amount: float, query_at_least_amount: float | None) -> bool:
    return query_at_least_amount is None or amount >= query_at_least_amount


# If query_under_amount is None, return True. Otherwise return whether amount is less than query_under_amount.
def is_under(amount: float, query_under_amount: float | None) -> bool:
    return query_under_amount is None or amount < query_under_amount


# If query_at_most_amount is None, return True. Otherwise return whether amount is less than or equal to
# query_at_most_amount.
def is_at_most(amount: float, query_at_most_amount: float | None) -> bool:
    return query_at_most_amount is None or amount <= query_at_most_amount


# Return whether all four arguments are true.
def within_limits(is_over: bool, is_at_least: bool, is_under: bool, is_at_most: bool) -> bool:
    return all([is_over, is_at_least, is_under, is_at_most])


# If query_near_amount is None, return zero. Otherwise return the absolute difference between amount and
# query_near_amount.
def distance(amount: float, query_near_amount: float | None) -> float:
    if query_near_amount is None:
        return 0.0
    return abs(amount - query_near_amount)


# If within_limits is false, return zero. Otherwise return one divided by the sum of one and distance.
def number_score(within_limits: bool, distance: float) -> float:
    return 1 / (1 + distance) if within_limits else 0


# ---- Wiring: rendered from the spec's front matter, not written by the model. ----


def failed_condition(query, fact, answer_key, context, external_answers):
    if not has_answer(fact[answer_key]):
        return "has_answer"
    if not differs_from_given(fact[answer_key], query["object" if answer_key == "subject" else "subject"]):
        return "differs_from_given"
    if not has_amount(fact["number"]["amount"]):
        return "has_amount"
    if not amount_mentioned(fact["number"]["written"], context_numerals(context)):
        return "amount_mentioned"
    if not corroborated(fact[answer_key], external_answers):
        return "corroborated"
    return None


def check(query, fact, answer_key, context, external_answers):
    return failed_condition(query, fact, answer_key, context, external_answers) is None


def match(query, fact):
    is_over_value = is_over(fact["number"]["amount"], query["number"]["over"]["amount"])
    is_at_least_value = is_at_least(fact["number"]["amount"], query["number"]["at_least"]["amount"])
    is_under_value = is_under(fact["number"]["amount"], query["number"]["under"]["amount"])
    is_at_most_value = is_at_most(fact["number"]["amount"], query["number"]["at_most"]["amount"])
    within_limits_value = within_limits(is_over_value, is_at_least_value, is_under_value, is_at_most_value)
    distance_value = distance(fact["number"]["amount"], query["number"]["near"]["amount"])
    number_score_value = number_score(within_limits_value, distance_value)
    return float(number_score_value)
