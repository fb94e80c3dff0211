"""The verifier for "time". lock.json says who wrote it and how it was tested. Do not edit."""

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


# Return every run of digits in text, found with a regular expression.
def digit_runs(text: str) -> list[str]:
    return re.findall(r"\d+", text)


# Call digit_runs with context to get a list of strings. Return whether number, converted to a string, is in
# that list.
def number_mentioned(number: int, context: str) -> bool:
    return str(number) in digit_runs(context)


# If start is None or end is None, return True. Otherwise return whether start is on or before end.
def in_order(start: date | None, end: date | None) -> bool:
    if start is None or end is None:
        return True
    return start <= end


# If start is None, return True. Otherwise call number_mentioned with the year of start and context.
def start_mentioned(start: date | None, context: str) -> bool:
    if start is None:
        return True
    return number_mentioned(start.year, context)


# If end is None, return True. Otherwise call number_mentioned with the year of end and context.
def end_mentioned(end: date | None, context: str) -> bool:
    if end is None:
        return True
    return number_mentioned(end.year, context)


# The minimum date if start is None. Otherwise start.
def first_day(start: date | None) -> date:
    return start or date(1, 1, 1)


# If end is None, return the constant for the maximum date. Otherwise return end unchanged.
def last_day(end: date | None) -> date:
    if end is None:
        return date(9999, 12, 31)
    return end


# The minimum date if query_start is None. Otherwise query_start.
def asked_first(query_start: date | None) -> date:
    return query_start if query_start is not None else date(1, 1, 1)


# If query_end is None, return the constant for the maximum date. Otherwise return query_end unchanged.
def asked_last(query_end: date | None) -> date:
    if query_end is None:
        return date(9999, 12, 31)
    return query_end


# Return the maximum of the two dates.
def shared_first(first_day: date, asked_first: date) -> date:
    return max(first_day, asked_first)


# Return the minimum of the two dates.
def shared_last(last_day: date, asked_last: date) -> date:
    return min(last_day, asked_last)


# Return the minimum of the two dates.
def outer_first(first_day: date, asked_first: date) -> date:
    return min(first_day, asked_first)


# Return the maximum of the two dates.
def outer_last(last_day: date, asked_last: date) -> date:
    return max(last_day, asked_last)


# Take the number of days from shared_first to shared_last, and add one. Return that, or zero if it is
# negative.
def shared_days(shared_first: date, shared_last: date) -> int:
    return max(0, (shared_last - shared_first).days + 1)


# Return the number of days from outer_first to outer_last, plus one.
def spanned_days(outer_first: date, outer_last: date) -> int:
    return (outer_last - outer_first).days + 1


# Return shared_days divided by spanned_days.
def overlap(shared_days: int, spanned_days: int) -> float:
    return shared_days / spanned_days


# Return the absolute number of days between a and b.
def days_apart(a: date, b: date) -> int:
    return abs((b - a).days)


# If query_start is None, return zero. Otherwise call days_apart with query_start and first_day.
def start_gap(query_start: date | None, first_day: date) -> int:
    return days_apart(query_start, first_day) if query_start is not None else 0


# If query_end is None, return zero. Otherwise call days_apart with query_end and last_day.
def end_gap(query_end: date | None, last_day: date) -> int:
    return 0 if query_end is None else abs(query_end - last_day).days


# Return one divided by the sum of start_gap, end_gap and one.
def closeness(start_gap: int, end_gap: int) -> float:
    return 1 / (start_gap + end_gap + 1)


# Return whether query_start is not None and query_end is not None.
def is_closed(query_start: date | None, query_end: date | None) -> bool:
    return query_start is not None and query_end is not None


# If is_closed is true, return overlap. Otherwise return closeness.
def period_fit(is_closed: bool, overlap: float, closeness: float) -> float:
    return is_closed * overlap + (1 - is_closed) * closeness


# If shared_days is zero, return zero. Otherwise return period_fit.
def period_score(shared_days: int, period_fit: float) -> float:
    if shared_days == 0:
        return 0.0
    return period_fit


def throughout(shared_first, shared_last, asked_first, asked_last):
    return (shared_first, shared_last) == (asked_first, asked_last)


def failed_condition(query, fact, answer_key, context, external_answers):
    if not has_answer(fact[answer_key]):
        return "has_answer"
    if not in_order(fact["time"]["start"], fact["time"]["end"]):
        return "in_order"
    if not start_mentioned(fact["time"]["start"], context):
        return "start_mentioned"
    return None


def check(query, fact, answer_key, context, external_answers):
    return failed_condition(query, fact, answer_key, context, external_answers) is None


def match(query, fact):
    first_day_value = first_day(fact["time"]["start"])
    asked_first_value = asked_first(query["whole_period"]["start"])
    shared_first_value = shared_first(first_day_value, asked_first_value)
    last_day_value = last_day(fact["time"]["end"])
    asked_last_value = asked_last(query["whole_period"]["end"])
    shared_last_value = shared_last(last_day_value, asked_last_value)
    throughout_value = throughout(shared_first_value, shared_last_value, asked_first_value, asked_last_value)
    return float(throughout_value)
