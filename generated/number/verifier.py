import operator
import re

LIMITS = {"over": operator.gt, "at_least": operator.ge, "under": operator.lt, "at_most": operator.le}


def norm(text):
    return (text or "").strip().casefold()


def amount_of(number):
    return (number or {}).get("amount")


def failed_condition(query, fact, answer_key, context, external_answers):
    answer = norm(fact.get(answer_key))
    if not answer:
        return "has_answer"
    if answer == norm(query.get("object" if answer_key == "subject" else "subject")):
        return "differs_from_given"
    if amount_of(fact.get("number")) is None:
        return "has_amount"
    if fact["number"].get("written") not in re.findall(r"\d+(?:\.\d+)?", context.replace(",", "")):
        return "amount_mentioned"
    if external_answers is not None and not any(norm(a) == answer for a in external_answers):
        return "corroborated"
    return None


def check(query, fact, answer_key, context, external_answers):
    return failed_condition(query, fact, answer_key, context, external_answers) is None


def match(query, fact):
    amount = amount_of(fact.get("number"))
    if amount is None:
        return 0.0
    for name, holds in LIMITS.items():
        limit = amount_of(query["number"].get(name))
        if limit is not None and not holds(amount, limit):
            return 0.0
    near = amount_of(query["number"].get("near"))
    return 1.0 if near is None else 1.0 / (1.0 + abs(amount - near))
