import re


def _fold(text):
    return text.strip().casefold()


def _numbers(context):
    return re.findall(r"\d+(?:\.\d+)?", context.replace(",", ""))


def has_answer(answer):
    return answer is not None and answer.strip() != ""


def differs_from_given(answer, given):
    return _fold(answer) != _fold(given)


def in_order(start, end):
    return start is None or end is None or start <= end


def start_mentioned(start, context):
    return year_mentioned(start, context)


def end_mentioned(end, context):
    return year_mentioned(end, context)


def is_dated(start, end):
    return start is not None or end is not None


def has_amount(amount):
    return amount is not None


def amount_mentioned(written, context):
    return written in _numbers(context)


def places_mentioned(places, context):
    passage = context.casefold()
    return all(_fold(place) in passage for place in places)


def value_mentioned(value, context):
    return value is None or any(float(number) == abs(value) for number in _numbers(context))


def words_mentioned(value, context):
    return value is None or _fold(value) in context.casefold()


def year_mentioned(value, context):
    return value is None or str(value.year) in re.findall(r"\d+", context)


def corroborated(answer, external_answers):
    if external_answers is None:
        return True
    return _fold(answer) in {_fold(other) for other in external_answers}
