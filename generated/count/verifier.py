import re
from datetime import date


def _fold(value):
    return "" if value is None else value.strip().casefold()


def _mentions(context, day):
    return day is None or str(day.year) in re.findall(r"\d+", context or "")


def failed_condition(query, fact, answer_key, context, external_answers):
    answer = _fold(fact.get(answer_key))
    time = fact.get("time") or {}
    start, end = time.get("start"), time.get("end")
    if answer == "":
        return "has_answer"
    if start and end and start > end:
        return "in_order"
    if not _mentions(context, start):
        return "start_mentioned"
    if not _mentions(context, end):
        return "end_mentioned"
    if external_answers is not None and answer not in map(_fold, external_answers):
        return "corroborated"
    if not (start or end):
        return "is_dated"
    return None


def check(query, fact, answer_key, context, external_answers):
    return failed_condition(query, fact, answer_key, context, external_answers) is None


def _counts_from(fact):
    time = fact.get("time") or {}
    return time.get("end") or time.get("start_latest") or time.get("start")


def _signed(fact):
    return -abs(fact["quantity"]) if fact["kind"] == "removed" else fact["quantity"]


def select(query, facts, answer_key):
    cutoff = (query.get("count") or {}).get("end") or date.max
    days = {i: day for i, day in enumerate(map(_counts_from, facts)) if day and day <= cutoff}
    totals = [i for i in days if facts[i]["kind"] == "total"]
    if not totals:
        return None
    latest = max(days[i] for i in totals)
    base = [i for i in totals if days[i] == latest]
    changes = [i for i in days if facts[i]["kind"] != "total" and days[i] > latest]

    distinct = {
        (_signed(facts[i]), days[i], facts[i]["time"].get("start") or days[i], _fold(facts[i].get(answer_key)))
        for i in changes
    }
    net = sum(size for size, _, _, _ in distinct)
    answers = sorted({facts[i]["quantity"] + net for i in base})
    return {"used": sorted(base + changes), "score": 1.0, "answers": answers, "answer": answers[0]}
