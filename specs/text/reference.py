"""Reference semantics of the shared text rules."""

import re


def fold(text: str) -> str:
    return text.strip().casefold()


def has_answer(answer: str | None) -> bool:
    return answer is not None and answer.strip() != ""


def differs_from_given(answer: str, given: str) -> bool:
    return fold(answer) != fold(given)


def is_listed(name: str, names: list[str]) -> bool:
    return fold(name) in map(fold, names)


def corroborated(answer: str, external_answers: list[str] | None) -> bool:
    return external_answers is None or is_listed(answer, external_answers)


def digit_runs(text: str) -> list[str]:
    return re.findall(r"\d+", text)


def number_mentioned(number: int, context: str) -> bool:
    return str(number) in digit_runs(context)
