"""What code reads in a question before any model sees it: its dates and its amounts."""

from datetime import date
from typing import NamedTuple

from selfverify.errors import InputError
from selfverify.language.amounts.limits import Amount, asked_amounts
from selfverify.language.dates.mentions import find_dates, read_month
from selfverify.language.dates.period import Period
from selfverify.language.dates.question_period import asked_period
from selfverify.language.dates.stray import masked

QUESTION_CHARACTERS = 2000


class Asked(NamedTuple):
    text: str
    period: Period | None
    timeless: str  # the question without the words that give its period
    amounts: tuple[Amount, ...]
    reading: tuple[str, ...]  # how each date was read
    unread: tuple[str, ...]  # what looks like a date, and was not understood or not used


def read_question(question: str, today: date, fiscal_year_start: int = 1) -> Asked:
    if not question.strip() or len(question) > QUESTION_CHARACTERS:
        raise InputError(f"A question has from 1 to {QUESTION_CHARACTERS:,} characters.")
    question, fiscal_year_start = " ".join(question.split()), read_month(fiscal_year_start)
    period, timeless, reading, unread = asked_period(question, today, fiscal_year_start)
    amounts = asked_amounts(masked(question, find_dates(question, today, fiscal_year_start)))
    return Asked(question, period, timeless, tuple(amounts), reading, unread)
