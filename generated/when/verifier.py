import re

WIDTH = {"year": 4, "month": 7, "day": 10}


def norm(text):
    return (text or "").strip().casefold()


def failed_condition(query, fact, answer_key, context, external_answers):
    answer = norm(fact.get(answer_key))
    if not answer:
        return "has_answer"
    about = query["when"].get("about")
    if about is not None and answer != norm(about):
        return "is_about"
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


def select(query, facts, answer_key):
    side = query["when"]["side"]
    offers = {}
    for index, fact in enumerate(facts):
        time = fact.get("time") or {}
        if time.get(side) is not None:
            offers[index] = time[side].isoformat()[:WIDTH.get(time.get(side + "_precision"), 10)]
    vague = {text[:width] for text in offers.values() for width in (4, 7) if width < len(text)}
    used = [index for index, text in offers.items() if text not in vague]
    if not used:
        return None
    answers = sorted({offers[index] for index in used})
    return {"answer": answers[0], "answers": answers, "score": 1.0, "used": used}
