"""The verifier for "location". lock.json says who wrote it and how it was tested. Do not edit."""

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


# Call fold on answer and on given. Return whether the two results differ.
def differs_from_given(answer: str, given: str) -> bool:
    return fold(answer) != fold(given)


# Call fold on name and on each item of names. Return whether any item has the same fold as name.
def is_listed(name: str, names: list[str]) -> bool:
    return any(fold(item) == fold(name) for item in names)


# If external_answers is None, return True. Otherwise call is_listed with answer and external_answers.
def corroborated(answer: str, external_answers: list[str] | None) -> bool:
    if external_answers is None:
        return True
    return is_listed(answer, external_answers)


# Call fold on name and on context. Return whether the first result is in the second.
def name_mentioned(name: str, context: str) -> bool:
    return fold(name) in fold(context)


# Call name_mentioned with each item of places and context. Return whether all the results are true.
def places_mentioned(places: list[str], context: str) -> bool:
    return all(name_mentioned(place, context) for place in places)


# Call is_listed with query_region and enclosing.
def is_inside(query_region: str, enclosing: list[str]) -> bool:
    return is_listed(query_region, enclosing)


# ---- Wiring: rendered from the spec's front matter, not written by the model. ----


def failed_condition(query, fact, answer_key, context, external_answers):
    if not has_answer(fact[answer_key]):
        return "has_answer"
    if not differs_from_given(fact[answer_key], query["object" if answer_key == "subject" else "subject"]):
        return "differs_from_given"
    if not places_mentioned(fact["location"]["places"], context):
        return "places_mentioned"
    if not corroborated(fact[answer_key], external_answers):
        return "corroborated"
    return None


def check(query, fact, answer_key, context, external_answers):
    return failed_condition(query, fact, answer_key, context, external_answers) is None


def match(query, fact):
    is_inside_value = is_inside(query["location"]["region"], fact["location"]["enclosing"])
    return float(is_inside_value)
