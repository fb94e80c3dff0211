import re
from datetime import date


def norm(text):
    return (text or "").strip().casefold()


def period(fact):
    time = fact.get("time") or {}
    return time.get("start"), time.get("end")


def failed_condition(query, fact, answer_key, context, external_answers):
    answer = norm(fact.get(answer_key))
    if not answer:
        return "has_answer"
    if answer == norm(query.get("object" if answer_key == "subject" else "subject")):
        return "differs_from_given"
    start, end = period(fact)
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


def select(query, facts, answer_key):
    day = (query.get("as_of") or {}).get("end") or date.max
    starts = {}
    for index, fact in enumerate(facts):
        start, end = period(fact)
        start = start or date.min
        if start <= day <= (end or date.max):
            starts[index] = start
    if not starts:
        return None
    latest = max(starts.values())
    used = [index for index, start in starts.items() if start == latest]
    answer = min((facts[i][answer_key] for i in used if facts[i].get(answer_key) is not None), default=None)
    return {"answer": answer, "score": 1.0, "used": used}
