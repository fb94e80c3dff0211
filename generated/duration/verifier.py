import calendar
import re
from datetime import date

SIZE = {"year": 1, "month": 2, "day": 3}


def norm(text):
    return (text or "").strip().casefold()


def point(fact, side):
    """A date as (year,), (year, month) or (year, month, day), or None."""
    time = fact.get("time") or {}
    day = time.get(side)
    if day is None:
        return None
    return (day.year, day.month, day.day)[:SIZE.get(time.get(side + "_precision"), 3)]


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


def add_months(day, months):
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def amount(number, word):
    return f"{number} {word}" + ("" if number == 1 else "s")


def length(a, b, unit):
    """The span's length in words, or None if it is too vague."""
    size = min(len(a), len(b))
    a, b = sorted((a[:size], b[:size]))
    if size < 3 and (a == b or unit in ("days", "weeks")):
        return None
    if size == 1 and unit == "months":
        return None
    first = date(*(a + (1, 1))[:3])
    last = date(*(b + (1, 1))[:3])
    if unit == "days":
        return amount((last - first).days, "day")
    if unit == "weeks":
        return amount((last - first).days // 7, "week")
    months = (last.year - first.year) * 12 + last.month - first.month
    if add_months(first, months) > last:
        months -= 1
    if unit == "months":
        return amount(months, "month")
    if unit == "years":
        return amount(months // 12, "year")
    days = (last - add_months(first, months)).days
    parts = ((months // 12, "year"), (months % 12, "month"), (days, "day"))
    return " ".join(amount(n, word) for n, word in parts if n) or "0 days"


def select(query, facts, answer_key):
    spec = query["duration"]
    unit = spec["unit"]
    names = {norm(spec.get("since")), norm(spec.get("until"))} - {""}
    used = []
    results = set()

    if len(names) == 2:
        starts = {name: set() for name in names}
        for index, fact in enumerate(facts):
            name = norm(fact.get(answer_key))
            start = point(fact, "start")
            if name in starts and start is not None:
                starts[name].add(start)
                used.append(index)
        ends = []
        for points in starts.values():
            dates = points - {p[:k] for p in points for k in range(1, len(p))}
            if len(dates) != 1:
                return None
            ends.extend(dates)
        result = length(ends[0], ends[1], unit)
        if result is None:
            return None
        results.add(result)
    else:
        for index, fact in enumerate(facts):
            if names and norm(fact.get(answer_key)) not in names:
                continue
            start, end = point(fact, "start"), point(fact, "end")
            if start is None or end is None or start == end:
                continue
            result = length(start, end, unit)
            if result is not None:
                used.append(index)
                results.add(result)

    if not used:
        return None
    answers = sorted(results)
    return {"answer": answers[0], "answers": answers, "score": 1.0, "used": used}
