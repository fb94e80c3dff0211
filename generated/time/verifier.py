import re
from datetime import date


def _fold(value):
    return "" if value is None else value.strip().casefold()


def _mentions(context, day):
    return day is None or str(day.year) in re.findall(r"\d+", context or "")


def failed_condition(query, fact, answer_key, context, external_answers):
    answer = _fold(fact.get(answer_key))
    given = query.get("subject" if answer_key == "object" else "object")
    time = fact.get("time") or {}
    start, end = time.get("start"), time.get("end")
    if answer == "":
        return "has_answer"
    if answer == _fold(given):
        return "differs_from_given"
    if start and end and start > end:
        return "in_order"
    if not _mentions(context, start):
        return "start_mentioned"
    if not _mentions(context, end):
        return "end_mentioned"
    if external_answers is not None and answer not in map(_fold, external_answers):
        return "corroborated"
    return None


def check(query, fact, answer_key, context, external_answers):
    return failed_condition(query, fact, answer_key, context, external_answers) is None


def _ordinals(time):
    return (time.get("start") or date.min).toordinal(), (time.get("end") or date.max).toordinal()


def match(query, fact):
    asked = query.get("time") or {}
    low, high = _ordinals(asked)
    first, last = _ordinals(fact.get("time") or {})
    if last < low or first > high:
        return 0.0
    if asked.get("start") and asked.get("end"):
        return (min(last, high) - max(first, low) + 1) / (max(last, high) - min(first, low) + 1)
    if asked.get("start"):
        return 1 / (abs(first - low) + 1)
    if asked.get("end"):
        return 1 / (abs(last - high) + 1)
    return 1.0
