"""Whether two answers, worded by different readers, are the same thing."""

import re
from collections.abc import Collection, Iterable

from selfverify.language.amounts.quantities import find_quantities
from selfverify.language.text.phrases import holds
from selfverify.qaap.facts import fold

_SMALL_WORDS = frozenset({"the", "a", "an", "of", "and", "in", "at", "is", "was", "it"})


def telling_words(text: str) -> set[str]:
    return set(re.findall(r"\w+", fold(text))) - _SMALL_WORDS


def numbers_in(text: str) -> set[float]:
    return {found.quantity.amount for found in find_quantities(text)}


def amounts_differ(one: str, other: str) -> bool:
    ours, theirs = numbers_in(one), numbers_in(other)
    return bool(ours and theirs) and ours.isdisjoint(theirs)


def meant_by(name: str, answers: Iterable[str]) -> set[str]:
    """The folded answers that are this name or, if none is, that are it in more or fewer words: "Voss", "Lena Voss"."""
    folded = {fold(answer) for answer in answers if answer}
    if fold(name) in folded:
        return {fold(name)}
    return {answer for answer in folded if holds(answer, name) or holds(name, answer)}


def answers_named(name: str, answers: Collection[str]) -> set[str]:
    """Stricter than `meant_by`, for a name that will be ruled out: "Labour" must not take "Welsh Labour" with it.

    Those that are exactly the name; and "the Bulls" names "Bulls FC" if no other answer holds its words.
    """
    wanted = set(fold(name).split()) - {"the"}
    holding = {answer for answer in answers if wanted and wanted <= set(fold(answer).split())}
    exact = {answer for answer in answers if fold(answer) == fold(name)}
    return exact | holding if len(set(map(fold, holding))) == 1 else exact


def is_shorter_form(short: str, full: str) -> bool:
    """As "Rell" is of "Ana Rell". Only spaces part words here, so "2.1" is no form of "2.1-3"."""
    return bool(short.strip()) and set(fold(short).split()) < set(fold(full).split())


def is_alike(one: str, other: str) -> bool:
    """Whether they could be one thing in other words, as "L. Voss" and "Lena Voss" or "UCL" and its full name."""
    if amounts_differ(one, other):
        return False
    ours, theirs = telling_words(one), telling_words(other)
    initials = {"".join(re.findall(r"\b[A-Z]", text)).lower() for text in (one, other)}
    return bool(initials & (ours | theirs) or ours & theirs or numbers_in(one) & numbers_in(other))
