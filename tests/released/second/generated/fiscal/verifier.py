import re

def failed_condition(query, fact, answer_key, context, external_answers):
    answer = (fact[answer_key] or "").strip().casefold()
    given = (query["subject" if answer_key == "object" else "object"] or "").strip().casefold()
    start, end, numbers = fact["time"]["start"], fact["time"]["end"], re.findall(r"\d+", context)
    met = {
        "has_answer": answer,
        "differs_from_given": answer != given,
        "time_in_order": not (start and end) or start <= end,
        "time_start_mentioned": not start or str(start.year) in numbers,
        "time_end_mentioned": not end or str(end.year) in numbers,
        "corroborated": external_answers is None or answer in [other.strip().casefold() for other in external_answers],
    }
    return next((name for name in met if not met[name]), None)


def check(query, fact, answer_key, context, external_answers):
    return failed_condition(query, fact, answer_key, context, external_answers) is None


def meets_fiscal(query_year, time_start, time_end):
    starts_in_time = time_start is None or (time_start.year, time_start.month) <= (query_year, 9)
    return starts_in_time and (time_end is None or (time_end.year, time_end.month) >= (query_year - 1, 10))


def match(query, fact):
    return float(meets_fiscal(query["fiscal"]["year"], fact["time"]["start"], fact["time"]["end"]))
