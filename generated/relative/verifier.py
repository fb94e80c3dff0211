"""The verifier for "relative". lock.json says who wrote it and how it was tested. Do not edit."""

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


# Return whether query_start is not None and query_end is not None.
def is_closed(query_start: date | None, query_end: date | None) -> bool:
    return query_start is not None and query_end is not None


# If start is None, return end. Otherwise return start.
def known_day(start: date | None, end: date | None) -> date | None:
    return start if start is not None else end


# Return whether a is not None and b is not None and a is on or before b.
def not_later(a: date | None, b: date | None) -> bool:
    return a is not None and b is not None and a <= b


# Call not_later with end_earliest and query_start_latest.
def ends_before(end_earliest: date | None, query_start_latest: date | None) -> bool:
    return not_later(end_earliest, query_start_latest)


# Call not_later with query_end_earliest and start_latest.
def starts_after(query_end_earliest: date | None, start_latest: date | None) -> bool:
    return not_later(query_end_earliest, start_latest)


# If end_earliest is None, return start_latest. Otherwise return end_earliest.
def last_seen(end_earliest: date | None, start_latest: date | None) -> date | None:
    return end_earliest if end_earliest is not None else start_latest


# Call not_later with last_seen and query_start_latest.
def is_before(last_seen: date | None, query_start_latest: date | None) -> bool:
    return not_later(last_seen, query_start_latest)


# Return whether ends_before equals starts_after.
def is_during(ends_before: bool, starts_after: bool) -> bool:
    return ends_before == starts_after


# If query_signal is "before", return is_before. If it is "after", return starts_after. Otherwise return
# is_during.
def fits_signal(query_signal: str, is_before: bool, starts_after: bool, is_during: bool) -> bool:
    if query_signal == "before":
        return is_before
    if query_signal == "after":
        return starts_after
    return is_during


# If known_day is None, return 9999999. Otherwise call days_apart with known_day and asked_first.
def anchor_gap(known_day: date | None, asked_first: date) -> int:
    return days_apart(known_day, asked_first) if known_day is not None else 9999999


# Return one divided by the sum of anchor_gap and one.
def nearness(anchor_gap: int) -> float:
    return 1 / (1 + anchor_gap)


# If query_signal is "before" or "after", return nearness. Otherwise return overlap.
def signal_score(query_signal: str, overlap: float, nearness: float) -> float:
    if query_signal in {"before", "after"}:
        return nearness
    return overlap


# If is_closed and fits_signal are both true, return signal_score. Otherwise return zero.
def relative_score(is_closed: bool, fits_signal: bool, signal_score: float) -> float:
    return is_closed and fits_signal and signal_score or 0.0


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


def match(query, fact):
    is_closed_value = is_closed(query["relative"]["anchor"]["start"], query["relative"]["anchor"]["end"])
    last_seen_value = last_seen(fact["time"]["end_earliest"], fact["time"]["start_latest"])
    is_before_value = is_before(last_seen_value, query["relative"]["anchor"]["start_latest"])
    starts_after_value = starts_after(query["relative"]["anchor"]["end_earliest"], fact["time"]["start_latest"])
    ends_before_value = ends_before(fact["time"]["end_earliest"], query["relative"]["anchor"]["start_latest"])
    is_during_value = is_during(ends_before_value, starts_after_value)
    fits_signal_value = fits_signal(query["relative"]["signal"], is_before_value, starts_after_value, is_during_value)
    first_day_value = first_day(fact["time"]["start"])
    asked_first_value = asked_first(query["relative"]["anchor"]["start"])
    shared_first_value = shared_first(first_day_value, asked_first_value)
    last_day_value = last_day(fact["time"]["end"])
    asked_last_value = asked_last(query["relative"]["anchor"]["end"])
    shared_last_value = shared_last(last_day_value, asked_last_value)
    shared_days_value = shared_days(shared_first_value, shared_last_value)
    outer_first_value = outer_first(first_day_value, asked_first_value)
    outer_last_value = outer_last(last_day_value, asked_last_value)
    spanned_days_value = spanned_days(outer_first_value, outer_last_value)
    overlap_value = overlap(shared_days_value, spanned_days_value)
    known_day_value = known_day(fact["time"]["start"], fact["time"]["end"])
    anchor_gap_value = anchor_gap(known_day_value, asked_first_value)
    nearness_value = nearness(anchor_gap_value)
    signal_score_value = signal_score(query["relative"]["signal"], overlap_value, nearness_value)
    relative_score_value = relative_score(is_closed_value, fits_signal_value, signal_score_value)
    return float(relative_score_value)
