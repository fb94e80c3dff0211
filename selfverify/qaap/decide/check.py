"""Check: which of a case's facts are kept, and why the others are not."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal

from selfverify.language.amounts.quantities import Quantity, with_digits
from selfverify.language.dates.period import Period
from selfverify.language.text.statements import PassageText
from selfverify.qaap.cases import Passage
from selfverify.qaap.decide.checked import Checked
from selfverify.qaap.decide.own_evidence import MANY_FACTS
from selfverify.qaap.decide.wall import Claim, Constraint
from selfverify.qaap.facts import Query, fact_fields, fold
from selfverify.qaap.field_values import is_missing
from selfverify.specs import Spec

Checks = Literal["all", "grounding", "corroboration", "none"]  # which halves of Check are on
MANY_ANSWERS = 400
# Check reads its context once for each fact. Past this and MANY_FACTS it gets excerpts, so its time stays linear.
READ_CHARACTERS = 1_000_000  # a passage's length times the number of its facts
_OF_THE_HOST = {
    "comparable_units": "The fact's unit can be converted to the question's.",
    "is_the_anchor": "The answer is not the very thing that the question measures from.",
    "check": "The fact passes the verifier's Check, which does not say which of its conditions failed.",
}


class _Contexts:
    """The text that Check is given with each fact."""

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


class Check:
    def __init__(
        self,
        query: Query,
        passages: Sequence[Passage],
        texts: Sequence[PassageText],
        constraints: Sequence[Constraint],
        checks: Checks,
    ) -> None:
        self._query, self._contexts, self._constraints = query, _Contexts(texts), constraints
        self._fields = fact_fields([constraint.spec for constraint in constraints])
        self._grounding = checks in ("all", "grounding")
        has_documents = any(passage.source == "document" for passage in passages)
        self._corroborating = has_documents and checks in ("all", "corroboration")
        self._documented: dict[str, list[str]] = {}  # the answers of kept document facts, by their fold

    def run(self, facts: Sequence[Checked]) -> list[Checked]:
        """Documents go first, since the answers of their facts corroborate those from the model's memory."""
        facts = self._checked([self._with_missing_field(checked) for checked in facts], "document")
        if all(checked.fact.span.passage.source == "document" for checked in facts):
            return list(map(self._with_doubt, facts))
        for answer in sorted({c.answer for c in facts if c.fact.span.passage.source == "document" and not c.failed}):
            self._documented.setdefault(fold(answer), []).append(answer)
        return [self._with_doubt(checked) for checked in self._checked(facts, "model")]

    def _with_missing_field(self, checked: Checked) -> Checked:
        for name, field in self._fields.items():
            if not checked.failed and is_missing(field, checked.fact.values[name]):
                return checked._replace(failed=f"has_{name}")
        return checked

    def _checked(self, facts: list[Checked], source: str) -> list[Checked]:
        due = [at for at, c in enumerate(facts) if c.fact.span.passage.source == source and not c.failed]
        retries: list[tuple[int, Checked]] = []
        for at, failed in zip(due, self._failures([facts[at] for at in due]), strict=True):
            if failed:
                retries += [(at, retry) for retry in _with_one_date_blank(facts[at])]
                facts[at] = facts[at]._replace(failed=failed)
        passing: dict[int, list[Checked]] = {}
        for (at, retry), failed in zip(retries, self._failures([retry for _, retry in retries]), strict=True):
            if not failed:
                passing.setdefault(at, []).append(retry)
        for at, passed in passing.items():
            if len(passed) == 1:  # so the other date was its only fault
                facts[at] = passed[0]
        return facts

    def _failures(self, facts: Sequence[Checked]) -> list[str | None]:
        """The first condition that each fact fails.

        Check looks for years in the passage, so it is not shown the dates that code read or inferred. A spec may also
        refuse a fact that has no date. If that is all that it had, it is tried again, with where its dates came from.
        """
        if not facts:
            return []
        failures = self._ask([self._claim(checked) for checked in facts])
        again = [at for at, checked in enumerate(facts) if failures[at] and _has_only_unwritten_dates(checked)]
        for at, failed in zip(again, self._ask([self._claim(facts[at], whole=True) for at in again]), strict=True):
            failures[at] = failed
        return failures

    def _ask(self, claims: Sequence[Claim]) -> list[str | None]:
        failures: list[str | None] = [None] * len(claims)
        for constraint in self._constraints if claims else ():
            due = [at for at, failed in enumerate(failures) if not failed]
            for at, failed in zip(due, constraint.check(self._query, [claims[at] for at in due]), strict=True):
                failures[at] = failed
        return failures

    def _claim(self, checked: Checked, *, whole: bool = False) -> Claim:
        fact, context = checked.fact, self._contexts.of(checked)
        if whole or not self._grounding:  # the context is made to mention whatever the fact states
            return Claim(
                fact, f"{context}\n{fact.periods if self._grounding else fact.values!r}", self._external(checked)
            )
        for name, side in checked.unwritten:
            if checked.fact.values[name].is_ordered:  # or else Check must see that it is not
                fact = fact.with_value(name, fact.values[name].with_date(side, None))
        return Claim(fact, context, self._external(checked))

    def _external(self, checked: Checked) -> list[str] | None:
        """Of very many answers, only those that could corroborate this one, so that the time stays linear."""
        if checked.fact.span.passage.source == "document" or not self._corroborating:
            return None
        if len(self._documented) > MANY_ANSWERS:
            return self._documented.get(fold(checked.answer), [])
        return sorted(answer for answers in self._documented.values() for answer in answers)

    def _with_doubt(self, checked: Checked) -> Checked:
        for name, value in checked.fact.values.items():
            if value is None or (isinstance(value, Period) and not value):
                return checked.doubted(f"no {name} was extracted for it")
        if not self._grounding:
            return checked._replace(doubt="grounding was not checked", position=checked.position or 0)
        if checked.fact.span.passage.source == "model" and not self._corroborating:
            return checked._replace(doubt="it comes from the model's memory, and no document corroborates it")
        return checked


def _has_only_unwritten_dates(checked: Checked) -> bool:
    dates = {(name, side) for name, period in checked.fact.periods.items() for side in period.dates}
    return bool(dates) and dates <= set(checked.unwritten)


def _with_one_date_blank(checked: Checked) -> list[Checked]:
    return [
        checked.with_value(name, period.with_date(side, None))._replace(
            claimed=checked.fact, doubt=f"its {side} ({known}) is not in the passage, and was left blank"
        )
        for name, period in checked.fact.periods.items()
        if period.start and period.end and period.is_ordered
        for side, known in period.dates.items()
        if (name, side) not in checked.unwritten
    ]


def sentence_of(condition: str, specs: Iterable[Spec]) -> str:
    """What must hold. A name that neither the specs nor the host know stands for itself."""
    specs = list(specs)
    for own in (own for spec in specs for own in spec.conditions):
        if own.name == condition:
            return " ".join(own.sentence.split())
    for name in (name for spec in specs for name in spec.fact):
        if condition == f"has_{name}":
            return f"The fact states its {name}."
    return _OF_THE_HOST.get(condition, condition)
