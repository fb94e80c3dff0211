import re
from datetime import date

SIZE = {"year": 1, "month": 2, "day": 3}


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
    if start is None and end is None:
        return "is_dated"
    return None


def check(query, fact, answer_key, context, external_answers):
    return failed_condition(query, fact, answer_key, context, external_answers) is None


def point(time, side):
    """A date as (year,), (year, month) or (year, month, day), or None."""
    day = time.get(side)
    if day is None:
        return None
    return (day.year, day.month, day.day)[:SIZE.get(time.get(side + "_precision"), 3)]


def prefixes(key):
    """The date itself and every vaguer date around it."""
    return [key[:n] for n in range(1, len(key) + 1)]


def first_day(key):
    return date(*(key + (1, 1))[:3])


def select(query, facts, answer_key):
    position = query["ordinal"]["position"]
    if position == 0:
        return None
    pick = min if position > 0 else max

    told = []
    others = []
    places = {}
    for index, fact in enumerate(facts):
        name = norm(fact.get(answer_key))
        time = fact.get("time") or {}
        start = point(time, "start")
        if start is not None and start == point(time, "end"):
            told.append((index, name, start))
            continue
        day = time.get("start") or time.get("end")
        if day is not None:
            others.append((index, name, day))
            places[name] = pick(places.get(name, day), day)

    events = {(name, key) for _, name, key in told}
    events -= {(name, p) for name, key in events for p in prefixes(key)[:-1]}

    order = [first_day(key) for _, key in events] + list(places.values())
    order.sort(reverse=position < 0)
    if abs(position) > len(order):
        return None
    target = order[abs(position) - 1]

    anchors = {key for _, key in events if first_day(key) == target}
    around = {p for key in anchors for p in prefixes(key)}
    telling = set()
    for name, key in events:
        if key in around or any(p in anchors for p in prefixes(key)):
            telling.update((name, p) for p in prefixes(key))

    used = [index for index, name, key in told if (name, key) in telling]
    used += [index for index, name, day in others if day == target and places[name] == target]
    used.sort()
    answer = min((facts[i][answer_key] for i in used if facts[i].get(answer_key) is not None), default=None)
    return {"answer": answer, "score": 1.0, "used": used}
