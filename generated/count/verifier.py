"""The verifier for "count". lock.json says who wrote it and how it was tested. Do not edit."""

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


# If query_end is None, return the constant for the maximum date. Otherwise return query_end unchanged.
def asked_last(query_end: date | None) -> date:
    if query_end is None:
        return date(9999, 12, 31)
    return query_end


# Return whether start is not None or end is not None.
def is_dated(start: date | None, end: date | None) -> bool:
    return start is not None or end is not None


# If start is None, return end. Otherwise return start.
def known_day(start: date | None, end: date | None) -> date | None:
    return start if start is not None else end


# Strip the whitespace from both ends of answer, then casefold it.
def folded_answer(answer: str) -> str:
    return answer.strip().casefold()


# If the list days is empty, return the minimum date. Otherwise return the maximum of days.
def latest(days: list[date]) -> date:
    if not days:
        return date(1, 1, 1)
    return max(days)


# If end is None, return start_latest. Otherwise return end.
def count_day(end: date | None, start_latest: date | None) -> date:
    return start_latest if end is None else end


# Return whether count_day is on or before asked_last.
def is_due(count_day: date, asked_last: date) -> bool:
    return count_day <= asked_last


# Return whether kind is "total" and is_due is true.
def is_due_total(kind: str, is_due: bool) -> bool:
    return kind == "total" and is_due


# Return whether kind is not "total" and is_due is true.
def is_due_change(kind: str, is_due: bool) -> bool:
    return kind != "total" and is_due


# If is_due_total is true, return count_day. Otherwise return the minimum date.
def total_day(is_due_total: bool, count_day: date) -> date:
    if is_due_total:
        return count_day
    return min(date(1, 1, 1), count_day)


# Call latest with all_total_days.
def base_day(all_total_days: list[date]) -> date:
    return latest(all_total_days)


# Return whether is_due_total is true and count_day equals base_day.
def is_base(is_due_total: bool, count_day: date, base_day: date) -> bool:
    return is_due_total and count_day == base_day


# Return whether is_due_change is true and count_day is greater than base_day.
def is_later_change(is_due_change: bool, count_day: date, base_day: date) -> bool:
    return is_due_change and count_day > base_day


# If kind is "removed", return minus the absolute value of quantity. Otherwise return quantity.
def signed(kind: str, quantity: int) -> int:
    if kind == "removed":
        return -abs(quantity)
    else:
        return quantity


# If is_later_change is true, return signed. Otherwise return zero.
def counted(is_later_change: bool, signed: int) -> int:
    return signed if is_later_change else 0


# Return the tuple of the four arguments, in order.
def change_key(counted: int, known_day: date, count_day: date, folded_answer: str) -> tuple[int, date, date, str]:
    return (counted, known_day, count_day, folded_answer)


# Turn all_change_keys into a set, to drop repeats. Return the sum of the first element of each tuple in that
# set.
def net_change(all_change_keys: list[tuple[int, date, date, str]]) -> int:
    return sum(key[0] for key in set(all_change_keys))


# Zip all_quantity with all_is_base. Return the list of the quantities whose flag is true.
def base_quantities(all_quantity: list[int], all_is_base: list[bool]) -> list[int]:
    return [q for q, b in zip(all_quantity, all_is_base) if b]


# If base_quantities is empty, return zero. Otherwise return its maximum.
def usual_base(base_quantities: list[int]) -> int:
    return max(base_quantities) if base_quantities else 0


# If is_base is true, return quantity. Otherwise return usual_base.
def own_base(is_base: bool, quantity: int, usual_base: int) -> int:
    if is_base:
        return quantity
    else:
        return usual_base


# Return the sum of own_base and net_change.
def count_result(own_base: int, net_change: int) -> int:
    return own_base + net_change


# Return whether any item of all_is_base is true.
def has_base(all_is_base: list[bool]) -> bool:
    return any(all_is_base)


# If has_base is false, return False. Otherwise return whether is_base or is_later_change is true.
def is_used(has_base: bool, is_base: bool, is_later_change: bool) -> bool:
    return has_base if not has_base else is_base if is_base else is_later_change


# ---- Wiring: rendered from the spec's front matter, not written by the model. ----


def failed_condition(query, fact, answer_key, context, external_answers):
    if not has_answer(fact[answer_key]):
        return "has_answer"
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
    all_count_day = [count_day(fact["time"]["end"], fact["time"]["start_latest"]) for i, fact in enumerate(facts)]
    asked_last_value = asked_last(query["count"]["end"])
    all_is_due = [is_due(all_count_day[i], asked_last_value) for i, fact in enumerate(facts)]
    all_is_due_total = [is_due_total(fact["kind"], all_is_due[i]) for i, fact in enumerate(facts)]
    all_total_day = [total_day(all_is_due_total[i], all_count_day[i]) for i, fact in enumerate(facts)]
    base_day_value = base_day(all_total_day)
    all_is_base = [is_base(all_is_due_total[i], all_count_day[i], base_day_value) for i, fact in enumerate(facts)]
    has_base_value = has_base(all_is_base)
    all_is_due_change = [is_due_change(fact["kind"], all_is_due[i]) for i, fact in enumerate(facts)]
    all_is_later_change = [is_later_change(all_is_due_change[i], all_count_day[i], base_day_value) for i, fact in enumerate(facts)]
    all_is_used = [is_used(has_base_value, all_is_base[i], all_is_later_change[i]) for i, fact in enumerate(facts)]
    all_quantity = [fact["quantity"] for i, fact in enumerate(facts)]
    base_quantities_value = base_quantities(all_quantity, all_is_base)
    usual_base_value = usual_base(base_quantities_value)
    all_own_base = [own_base(all_is_base[i], fact["quantity"], usual_base_value) for i, fact in enumerate(facts)]
    all_signed = [signed(fact["kind"], fact["quantity"]) for i, fact in enumerate(facts)]
    all_counted = [counted(all_is_later_change[i], all_signed[i]) for i, fact in enumerate(facts)]
    all_known_day = [known_day(fact["time"]["start"], fact["time"]["end"]) for i, fact in enumerate(facts)]
    all_folded_answer = [folded_answer(fact[answer_key]) for i, fact in enumerate(facts)]
    all_change_key = [change_key(all_counted[i], all_known_day[i], all_count_day[i], all_folded_answer[i]) for i, fact in enumerate(facts)]
    net_change_value = net_change(all_change_key)
    all_count_result = [count_result(all_own_base[i], net_change_value) for i, fact in enumerate(facts)]
    used = [i for i in range(len(facts)) if all_is_used[i]]
    if not used:
        return None
    all_given = sorted({all_count_result[i] for i in used})
    return {"answer": all_given[0], "answers": all_given, "score": 1.0, "used": used}
