"""An answer must be of the kind that was asked for: a price answers no "how many", and an amount no "who"."""

import re
from collections.abc import Sequence
from typing import Any

from selfverify.language.amounts.quantities import find_quantities
from selfverify.language.amounts.units import is_unit
from selfverify.language.dates.mentions import find_dates
from selfverify.language.dates.words import MONTH, compiled
from selfverify.language.text.asking import Wanted
from selfverify.language.text.phrases import holds

_ISO_DATE = re.compile(r"\d{4}(?:-\d\d){0,2}")
_LENGTH_OF_TIME = re.compile(r"\b(?:second|minute|hour|day|night|week|month|year|season|decade|centur)|^\d+$", re.I)
_CAPITALISED = re.compile(r"\b[A-Z][a-z]{3,}\b")
_COARSE = re.compile(r"\b(?:which|what) (year|month)s?\b", re.IGNORECASE)
_ASKS_WHEN = re.compile(
    r"(?:since |until )?when (?:was|were|did|is)\b|.*\b(?:which|what) (?:year|date)\b", re.IGNORECASE
)


def as_precise_as_asked(answers: Sequence[Any], question: str) -> list[Any]:
    """ "In which year" is answered by the year of a date, and dates in one year do not tie."""
    unit = _COARSE.search(question)
    if not unit or not all(_ISO_DATE.fullmatch(str(each)) for each in answers):
        return list(answers)
    width = len("YYYY" if unit[1].lower() == "year" else "YYYY-MM")
    return list(dict.fromkeys(str(answer)[:width] for answer in answers))


def wrong_kind(answer: Any, question: str, wanted: Wanted) -> str | None:
    text = str(answer)
    if wanted in ("how many", "how often") and not is_count(text, question):
        return f'the question asks how many, and "{text}" is no count'
    if wanted == "how long" and not _LENGTH_OF_TIME.search(text):
        return f'the question asks how long, and "{text}" is no length of time'
    if wanted == "one" and _ASKS_WHEN.match(question) and not (_ISO_DATE.fullmatch(text) or find_dates(text)):
        return f'the question asks for a date, and "{text}" is none'
    if question.lower().startswith(("who", "where")) and _is_figure(text):
        return f'the question asks for a name, and "{text}" is none'
    if wanted == "one" and _repeats(text, question):
        return f'"{text}" only repeats words of the question'
    if re.search(r"\bhow much\b", question, re.IGNORECASE) and not any(find_quantities(text)):
        return f'the question asks how much, and "{text}" is no amount'
    return None


def _repeats(text: str, question: str) -> bool:
    """A question with "or" offers its own answers. A year or a number may be both asked about and the answer."""
    name = re.sub(r"(?i)^(?:the|an?) ", "", text)
    return any(map(str.isalpha, name)) and holds(question, name) and not holds(question, "or")


def _is_figure(text: str) -> bool:
    """An amount or a date. A capitalised word shows a name, such as "1860 Munich", with no need to load the units."""
    if any(not compiled(MONTH).fullmatch(word) for word in _CAPITALISED.findall(text)):
        return False
    return is_measure(text) or any((mention.at, mention.until) == (0, len(text)) for mention in find_dates(text))


def is_count(text: str, question: str) -> bool:
    """A whole number that opens the text. It has a unit only if the question names it, as in "how many metres"."""
    found = next(iter(find_quantities(text)), None)
    if not found or text[: found.at].strip().lower() not in ("", "about", "around", "some", "over", "nearly"):
        return False
    unit = found.quantity.unit
    if unit and is_unit(unit):
        return holds(question, f"many {unit}")
    return float(found.quantity.amount).is_integer() and not re.match(r"[.:-]\w", text[found.until :])


def is_measure(text: str) -> bool:
    """Whether all of it is an amount with a unit, such as "$12" or "5 km"."""
    found = next(iter(find_quantities(text)), None)
    return bool(found and (found.at, found.until) == (0, len(text)) and is_unit(found.quantity.unit))
