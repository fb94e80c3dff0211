"""The verifier for "when". lock.json says who wrote it and how it was tested. Do not edit."""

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


# Call fold on a and on b. Return whether the two results are equal.
def same_fold(a: str, b: str) -> bool:
    return fold(a) == fold(b)


# If query_about is None, return True. Otherwise call same_fold with answer and query_about.
def is_about(answer: str, query_about: str | None) -> bool:
    return query_about is None or same_fold(answer, query_about)


# If query_side is "start", return start. Otherwise return end.
def side_day(query_side: str, start: date | None, end: date | None) -> date | None:
    if query_side == "start":
        return start
    elif query_side == "end":
        return end
    else:
        return None


# If query_side is "start", return start_precision. Otherwise return end_precision.
def side_precision(query_side: str, start_precision: str | None, end_precision: str | None) -> str | None:
    if query_side == "start":
        return start_precision
    return end_precision


# Return 4 if side_precision is "year", 7 if it is "month", and otherwise 10.
def text_width(side_precision: str | None) -> int:
    if side_precision == "year":
        return 4
    elif side_precision == "month":
        return 7
    else:
        return 10


# If side_day is None, return the empty string. Otherwise return side_day in ISO format.
def iso_text(side_day: date | None) -> str:
    return "" if side_day is None else side_day.isoformat()


# Return the first text_width characters of iso_text.
def date_text(iso_text: str, text_width: int) -> str:
    return iso_text[:text_width]


# Return whether any item of all_date_texts starts with date_text and is not equal to date_text.
def is_refined(date_text: str, all_date_texts: list[str]) -> bool:
    return any(date_text != d and d.startswith(date_text) for d in all_date_texts)


# Return whether side_day is not None and is_refined is false.
def gives_date(side_day: date | None, is_refined: bool) -> bool:
    return side_day is not None and not is_refined


# ---- Wiring: rendered from the spec's front matter, not written by the model. ----


def failed_condition(query, fact, answer_key, context, external_answers):
    if not has_answer(fact[answer_key]):
        return "has_answer"
    if not is_about(fact[answer_key], query["when"]["about"]):
        return "is_about"
    if not in_order(fact["time"]["start"], fact["time"]["end"]):
        return "in_order"
    if not start_mentioned(fact["time"]["start"], context):
        return "start_mentioned"
    if not end_mentioned(fact["time"]["end"], context):
        return "end_mentioned"
    if not corroborated(fact[answer_key], external_answers):
        return "corroborated"
    return None


def check(query, fact, answer_key, context, external_answers):
    return failed_condition(query, fact, answer_key, context, external_answers) is None


def select(query, facts, answer_key):
    all_side_day = [side_day(query["when"]["side"], fact["time"]["start"], fact["time"]["end"]) for i, fact in enumerate(facts)]
    all_iso_text = [iso_text(all_side_day[i]) for i, fact in enumerate(facts)]
    all_side_precision = [side_precision(query["when"]["side"], fact["time"]["start_precision"], fact["time"]["end_precision"]) for i, fact in enumerate(facts)]
    all_text_width = [text_width(all_side_precision[i]) for i, fact in enumerate(facts)]
    all_date_text = [date_text(all_iso_text[i], all_text_width[i]) for i, fact in enumerate(facts)]
    all_is_refined = [is_refined(all_date_text[i], all_date_text) for i, fact in enumerate(facts)]
    all_gives_date = [gives_date(all_side_day[i], all_is_refined[i]) for i, fact in enumerate(facts)]
    used = [i for i in range(len(facts)) if all_gives_date[i]]
    if not used:
        return None
    all_given = sorted({all_date_text[i] for i in used})
    return {"answer": all_given[0], "answers": all_given, "score": 1.0, "used": used}
