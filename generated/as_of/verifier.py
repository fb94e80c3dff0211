"""The verifier for "as_of". lock.json says who wrote it and how it was tested. Do not edit."""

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


# If query_end is None, return the constant for the maximum date. Otherwise return query_end unchanged.
def asked_last(query_end: date | None) -> date:
    if query_end is None:
        return date(9999, 12, 31)
    return query_end


# If the list days is empty, return the minimum date. Otherwise return the maximum of days.
def latest(days: list[date]) -> date:
    if not days:
        return date(1, 1, 1)
    return max(days)


# Return whether first_day is on or before asked_last, and asked_last is on or before last_day.
def covers(first_day: date, asked_last: date, last_day: date) -> bool:
    return first_day <= asked_last <= last_day


# If covers is true, return first_day. Otherwise return the minimum date.
def covering_start(covers: bool, first_day: date) -> date:
    return covers and first_day or date(1, 1, 1)


# Call latest with all_covering_starts.
def latest_start(all_covering_starts: list[date]) -> date:
    return latest(all_covering_starts)


# Return whether covers is true and first_day equals latest_start.
def in_force(covers: bool, first_day: date, latest_start: date) -> bool:
    return covers and first_day == latest_start


# ---- Wiring: rendered from the spec's front matter, not written by the model. ----


def failed_condition(query, fact, answer_key, context, external_answers):
    if not has_answer(fact[answer_key]):
        return "has_answer"
    if not differs_from_given(fact[answer_key], query["object" if answer_key == "subject" else "subject"]):
        return "differs_from_given"
    if not in_order(fact["time"]["start"], fact["time"]["end"]):
        return "in_order"
    if not start_mentioned(fact["time"]["start"], context):
        return "start_mentioned"
    if not end_mentioned(fact["time"]["end"], context):
        return "end_mentioned"
    if not corroborated(fact[answer_key], external_answers):
        return "corroborated"
    return None


def check(query, fact, answer_key, context, external_answers):
    return failed_condition(query, fact, answer_key, context, external_answers) is None


def select(query, facts, answer_key):
    all_first_day = [first_day(fact["time"]["start"]) for i, fact in enumerate(facts)]
    asked_last_value = asked_last(query["as_of"]["end"])
    all_last_day = [last_day(fact["time"]["end"]) for i, fact in enumerate(facts)]
    all_covers = [covers(all_first_day[i], asked_last_value, all_last_day[i]) for i, fact in enumerate(facts)]
    all_covering_start = [covering_start(all_covers[i], all_first_day[i]) for i, fact in enumerate(facts)]
    latest_start_value = latest_start(all_covering_start)
    all_in_force = [in_force(all_covers[i], all_first_day[i], latest_start_value) for i, fact in enumerate(facts)]
    used = [i for i in range(len(facts)) if all_in_force[i]]
    if not used:
        return None
    return {"answer": min(facts[i][answer_key] for i in used), "score": 1.0, "used": used}
