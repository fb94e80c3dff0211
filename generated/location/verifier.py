def _fold(value):
    return "" if value is None else value.strip().casefold()


def failed_condition(query, fact, answer_key, context, external_answers):
    answer = _fold(fact.get(answer_key))
    given = query.get("subject" if answer_key == "object" else "object")
    if answer == "":
        return "has_answer"
    if answer == _fold(given):
        return "differs_from_given"
    text = context.casefold()
    for place in fact["location"]["places"]:
        if _fold(place) not in text:
            return "places_mentioned"
    if external_answers is not None and answer not in map(_fold, external_answers):
        return "corroborated"
    return None


def check(query, fact, answer_key, context, external_answers):
    return failed_condition(query, fact, answer_key, context, external_answers) is None


def match(query, fact):
    region = _fold(query["location"]["region"])
    return float(any(_fold(place) == region for place in fact["location"]["enclosing"]))
