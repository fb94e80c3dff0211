"""The verifier for "ordinal". lock.json says who wrote it and how it was tested. Do not edit."""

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


# Return whether start is not None or end is not None.
def is_dated(start: date | None, end: date | None) -> bool:
    return start is not None or end is not None


# If start is None, return end. Otherwise return start.
def known_day(start: date | None, end: date | None) -> date | None:
    return start if start is not None else end


# Strip the whitespace from both ends of answer, then casefold it.
def folded_answer(answer: str) -> str:
    return answer.strip().casefold()


# Return the ordinal of the date known_day.
def day_number(known_day: date) -> int:
    return known_day.toordinal()


# If query_position is below zero, return minus day_number. Otherwise return day_number.
def order_key(day_number: int, query_position: int) -> int:
    if query_position < 0:
        return -day_number
    return day_number


# Return the tuple of order_key and folded_answer.
def keyed_name(order_key: int, folded_answer: str) -> tuple[int, str]:
    return (order_key, folded_answer)


# Each item of all_keyed_names is a key and a name. Return the list of the keys whose name equals
# folded_answer.
def own_keys(folded_answer: str, all_keyed_names: list[tuple[int, str]]) -> list[int]:
    return [key for key, name in all_keyed_names if name == folded_answer]


# Return the minimum of own_keys.
def best_key(own_keys: list[int]) -> int:
    return min(own_keys)


# Zip all_folded_answers with all_best_keys, and return the result as a dict.
def key_by_name(all_folded_answers: list[str], all_best_keys: list[int]) -> dict[str, int]:
    return dict(zip(all_folded_answers, all_best_keys))


# Return the values of the dict, sorted.
def sorted_keys(key_by_name: dict[str, int]) -> list[int]:
    return sorted(key_by_name.values())


# Return the absolute value of query_position, minus one.
def wanted_index(query_position: int) -> int:
    return abs(query_position) - 1


# If wanted_index is at least zero and less than the length of sorted_keys, return the item at that index.
# Otherwise return None.
def wanted_key(sorted_keys: list[int], wanted_index: int) -> int | None:
    if 0 <= wanted_index < len(sorted_keys):
        return sorted_keys[wanted_index]
    return None


# Return whether order_key, best_key and wanted_key are all equal.
def is_wanted(order_key: int, best_key: int, wanted_key: int | None) -> bool:
    return order_key == best_key == wanted_key == wanted_key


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
    if not is_dated(fact["time"]["start"], fact["time"]["end"]):
        return "is_dated"
    return None


def check(query, fact, answer_key, context, external_answers):
    return failed_condition(query, fact, answer_key, context, external_answers) is None


def select(query, facts, answer_key):
    all_known_day = [known_day(fact["time"]["start"], fact["time"]["end"]) for i, fact in enumerate(facts)]
    all_day_number = [day_number(all_known_day[i]) for i, fact in enumerate(facts)]
    all_order_key = [order_key(all_day_number[i], query["ordinal"]["position"]) for i, fact in enumerate(facts)]
    all_folded_answer = [folded_answer(fact[answer_key]) for i, fact in enumerate(facts)]
    all_keyed_name = [keyed_name(all_order_key[i], all_folded_answer[i]) for i, fact in enumerate(facts)]
    all_own_keys = [own_keys(all_folded_answer[i], all_keyed_name) for i, fact in enumerate(facts)]
    all_best_key = [best_key(all_own_keys[i]) for i, fact in enumerate(facts)]
    key_by_name_value = key_by_name(all_folded_answer, all_best_key)
    sorted_keys_value = sorted_keys(key_by_name_value)
    wanted_index_value = wanted_index(query["ordinal"]["position"])
    wanted_key_value = wanted_key(sorted_keys_value, wanted_index_value)
    all_is_wanted = [is_wanted(all_order_key[i], all_best_key[i], wanted_key_value) for i, fact in enumerate(facts)]
    used = [i for i in range(len(facts)) if all_is_wanted[i]]
    if not used:
        return None
    return {"answer": min(facts[i][answer_key] for i in used), "score": 1.0, "used": used}
