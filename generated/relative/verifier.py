import re
from datetime import date


def norm(text):
    return (text or "").strip().casefold()


def failed_condition(query, fact, answer_key, context, external_answers):
    answer = norm(fact.get(answer_key))
    if not answer:
        return "has_answer"
    if answer == norm(query.get("object" if answer_key == "subject" else "subject")):
        return "differs_from_given"
    time = fact.get("time") or {}
    start, end = time.get("start"), time.get("end")
    if start is not None and end is not None and start > end:
        return "in_order"
    runs = set(re.findall(r"\d+", context or ""))
    if start is not None and str(start.year) not in runs:
        return "start_mentioned"
    if end is not None and str(end.year) not in runs:
        return "end_mentioned"
    if external_answers is not None and not any(norm(a) == answer for a in external_answers):
        return "corroborated"
    return None


def check(query, fact, answer_key, context, external_answers):
    return failed_condition(query, fact, answer_key, context, external_answers) is None


def match(query, fact):
    signal = query["relative"]["signal"]
    anchor = query["relative"]["anchor"]
    a_start, a_end = anchor.get("start"), anchor.get("end")
    if a_start is None or a_end is None:
        return 0.0
    a_start_latest = anchor.get("start_latest") or a_start
    a_end_earliest = anchor.get("end_earliest") or a_end

    time = fact.get("time") or {}
    start, end = time.get("start"), time.get("end")
    start_latest = time.get("start_latest") or start
    end_earliest = time.get("end_earliest") or end

    before = end is not None and end_earliest <= a_start_latest
    after = start is not None and a_end_earliest <= start_latest

    if signal in ("before", "after"):
        if end is None and start is not None:
            before = start_latest <= a_start_latest
        if not (before if signal == "before" else after):
            return 0.0
        return 1.0 / (1 + abs(((start or end) - a_start).days))

    if before != after:
        return 0.0
    start, end = start or date.min, end or date.max
    shared = (min(end, a_end) - max(start, a_start)).days + 1
    if shared <= 0:
        return 0.0
    return shared / ((max(end, a_end) - min(start, a_start)).days + 1)
