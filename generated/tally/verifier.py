import re

SIZE = {"year": 1, "month": 2, "day": 3}


def norm(text):
    return (text or "").strip().casefold()


def failed_condition(query, fact, answer_key, context, external_answers):
    answer = norm(fact.get(answer_key))
    if not answer:
        return "has_answer"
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


def point(time, side):
    """A date as (year,), (year, month) or (year, month, day), or None."""
    day = time.get(side)
    if day is None:
        return None
    return (day.year, day.month, day.day)[:SIZE.get(time.get(side + "_precision"), 3)]


def count_events(facts, answer_key):
    events, others, dated, undated = set(), set(), set(), set()
    for fact in facts:
        name = norm(fact.get(answer_key))
        time = fact.get("time") or {}
        start, end = point(time, "start"), point(time, "end")
        if start is None and end is None:
            undated.add(name)
            continue
        dated.add(name)
        if start == end:
            events.add((name, start))
        else:
            others.add((name, time.get("start"), time.get("end")))
    vague = {(name, key[:n]) for name, key in events for n in range(1, len(key))}
    return len(events - vague) + len(others) + len(undated - dated)


def select(query, facts, answer_key):
    if not facts:
        return None
    if query["tally"]["of"] == "answers":
        total = len({norm(fact.get(answer_key)) for fact in facts})
    else:
        total = count_events(facts, answer_key)
    return {"answer": total, "answers": [total], "score": 1.0, "used": list(range(len(facts)))}
