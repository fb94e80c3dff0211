"""The text that Check is given with a fact."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any

from selfverify.language.amounts.quantities import Quantity, with_digits
from selfverify.language.dates.period import Period
from selfverify.language.text.statements import PassageText
from selfverify.qaap.decide.checked import Checked
from selfverify.qaap.decide.grounding import MANY_FACTS

# Check reads its context once for each fact. Past this and MANY_FACTS it gets excerpts, so its time stays linear.
READ_CHARACTERS = 1_000_000  # a passage's length times the number of its facts


class Contexts:
    def __init__(self, texts: Sequence[PassageText]) -> None:
        self._texts = texts
        self._with_digits = functools.cache(with_digits)

    def of(self, checked: Checked) -> str:
        """The passage. Of a long one with many facts: the fact's own evidence, and each of its values that occurs."""
        fact = checked.fact
        text, facts = self._texts[fact.span.index], len(fact.span.passage.facts)
        context = text.text
        if facts > MANY_FACTS and facts * len(context) > READ_CHARACTERS:
            terms = [fact.subject, fact.object, *(term for value in fact.values.values() for term in _terms(value))]
            found = filter(None, (text.first(term) for term in terms if term))
            years = (term for term in terms if term and term.isdecimal() and text.has_number(term))
            context = "\n".join([checked.evidence, *(text.text[start:end] for start, end in found), *map(str, years)])
        has_amount = any(isinstance(value, Quantity) for value in fact.values.values())
        return self._with_digits(context) if has_amount else context  # so that "twelve km" mentions 12


def _terms(value: Any) -> Iterator[str]:
    if isinstance(value, Period):
        yield from (str(known.year) for known in value.dates.values())
    elif isinstance(value, Quantity):
        yield value.written
    elif isinstance(value, list | tuple):
        yield from (term for item in value for term in _terms(item))
    elif value is not None:
        yield str(getattr(value, "year", value))
