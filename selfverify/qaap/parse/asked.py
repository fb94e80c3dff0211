"""What is read in a question: its dates and its amounts by code, and its other parts by a model."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple

from selfverify._internal.base import whole_characters
from selfverify.errors import InputError
from selfverify.language.amounts.limits import Amount, asked_amounts
from selfverify.language.dates.mentions import find_dates, read_month
from selfverify.language.dates.period import Period
from selfverify.language.dates.question_period import asked_period
from selfverify.language.dates.stray import masked
from selfverify.language.text.asking import Wanted
from selfverify.language.text.phrases import SearchableText
from selfverify.qaap.facts import AnswerKey
from selfverify.specs import Spec

QUESTION_CHARACTERS = 2000


class Asked(NamedTuple):
    text: str
    period: Period | None
    timeless: str  # the question without the words that give its period
    amounts: tuple[Amount, ...]
    reading: tuple[str, ...]  # how each date was read
    unread: tuple[str, ...]  # what looks like a date, and was not understood or not used


@dataclass(frozen=True)
class Parts:
    """A question, taken apart."""

    asked: Asked
    entity: str
    others: tuple[str, ...]  # further names
    relation: str
    answer_key: AnswerKey
    wants: Wanted
    events: bool  # the facts happen at a moment, and do not last
    specs: tuple[Spec, ...]  # of its constraints
    values: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # by spec, those that the model gave already


def one_line(question: str) -> str:
    if not question.strip() or len(question) > QUESTION_CHARACTERS:
        raise InputError(f"A question has from 1 to {QUESTION_CHARACTERS:,} characters.")
    return " ".join(whole_characters(question).split())


def read_question(question: str, today: date, fiscal_year_start: int = 1) -> Asked:
    """Code alone decides which words give the period."""
    question, fiscal_year_start = one_line(question), read_month(fiscal_year_start)
    period, timeless, reading, unread = asked_period(question, today, fiscal_year_start)
    return Asked(question, period, timeless, _amounts(question, today, fiscal_year_start), reading, unread)


def read_marked(question: str, words: str | None, names: Sequence[str], today: date, fiscal_year_start: int) -> Asked:
    """A model has said which `words` give the period. The digits in its `names` are neither dates nor amounts."""
    span = SearchableText(question).first(words or "")
    if words and not span and words.casefold() != "now":  # it reworded them
        return read_question(question, today, fiscal_year_start)
    timeless = " ".join(f"{question[: span[0]]} {question[span[1] :]}".split()) if span else question
    rest = timeless
    for name in sorted(filter(str.strip, names), key=len, reverse=True):
        rest = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", "It", rest, flags=re.IGNORECASE)
    amounts = _amounts(rest, today, fiscal_year_start)
    period, _, reading, unread = asked_period(words or rest, today, fiscal_year_start)
    if words and not period and not unread:
        unread = (f'"{words}" was not understood as a period',)
    return Asked(question, period, timeless, amounts, reading, unread)


def _amounts(question: str, today: date, fiscal_year_start: int) -> tuple[Amount, ...]:
    return tuple(asked_amounts(masked(question, find_dates(question, today, fiscal_year_start))))
