"""Check: which of a case's facts are kept, and why the others are not."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from selfverify.qaap.casefile import fact_fields
from selfverify.qaap.cases import Passage
from selfverify.qaap.choose.checked import Checked
from selfverify.qaap.choose.wall import Claim, Constraint
from selfverify.qaap.facts import Fact, Query
from selfverify.qaap.values import is_missing

Checks = Literal["all", "grounding", "corroboration", "none"]  # which halves of Check are on


class Check:
    def __init__(
        self, query: Query, passages: Sequence[Passage], constraints: Sequence[Constraint], checks: Checks
    ) -> None:
        self._query, self._constraints = query, constraints
        self._specs = [constraint.spec for constraint in constraints]
        self._fields = fact_fields(self._specs)
        self._grounding = checks in ("all", "grounding")
        has_documents = any(passage.source == "document" for passage in passages)
        self._corroborating = has_documents and checks in ("all", "corroboration")

    def run(self, facts: Sequence[Checked]) -> list[Checked]:
        """Documents go first, since the answers of their facts corroborate those from the model's memory."""
        facts = [self._with_missing_field(checked) for checked in facts]
        facts = self._checked(facts, "document", None)
        documented = {c.answer for c in facts if c.fact.span.passage.source == "document" and not c.failed}
        facts = self._checked(facts, "model", sorted(documented) if self._corroborating else None)
        return [c if c.failed or c.doubt else replace(c, doubt=self._doubt(c)) for c in facts]

    def _with_missing_field(self, checked: Checked) -> Checked:
        for name, field in self._fields.items():
            if not checked.failed and is_missing(field, checked.fact.values[name]):
                return replace(checked, failed=f"has_{name}")
        return checked

    def _checked(self, facts: Sequence[Checked], source: str, external: list[str] | None) -> list[Checked]:
        facts = list(facts)
        due = [at for at, c in enumerate(facts) if c.fact.span.passage.source == source and not c.failed]
        retries: list[tuple[int, Checked]] = []
        for at, failed in zip(due, self._failures([facts[at].fact for at in due], external), strict=True):
            if failed:
                retries += [(at, retry) for retry in _with_one_date_blank(facts[at])]
                facts[at] = replace(facts[at], failed=failed)
        passing: dict[int, list[Checked]] = {}
        for (at, retry), failed in zip(retries, self._failures([c.fact for _, c in retries], external), strict=True):
            if not failed:
                passing.setdefault(at, []).append(retry)
        for at, passed in passing.items():
            if len(passed) == 1:  # so the other date was its only fault
                facts[at] = passed[0]
        return facts

    def _failures(self, facts: Sequence[Fact], external: list[str] | None) -> list[str | None]:
        """The first condition that each fact fails, under any of the constraints."""
        claims = [Claim(fact, self._context(fact), external) for fact in facts]
        failures: list[str | None] = [None] * len(facts)
        for constraint in self._constraints:
            due = [at for at, failed in enumerate(failures) if not failed]
            for at, failed in zip(due, constraint.check(self._query, [claims[at] for at in due]), strict=True):
                failures[at] = failed
        return failures

    def _context(self, fact: Fact) -> str:
        text = fact.span.passage.text
        if not self._grounding:  # the passage is made to mention whatever the fact states
            return f"{text}\n{fact.values!r}"
        implied = [known for period in fact.periods.values() for known in period.dates.values() if known.implied_by]
        return text + "".join(f"\n[effective in {known.year}]" for known in implied)

    def _doubt(self, checked: Checked) -> str | None:
        fact = checked.fact
        for name, value in fact.values.items():
            if value is None or (name in fact.periods and not value):
                return f"the fact states no {name}"
        if not self._grounding:
            return "grounding was not checked"
        if fact.span.passage.source == "model" and not self._corroborating:
            return "it comes from the model's memory, and no document corroborates it"
        if quote := _squeezed(fact.quote or ""):
            if not fact.span.text:
                return "its quote is not in the passage"
            if _squeezed(checked.answer) not in quote and not any(spec.answer for spec in self._specs):
                return "its quote does not hold the answer"
        return None


def _with_one_date_blank(checked: Checked) -> list[Checked]:
    return [
        replace(
            checked,
            fact=checked.fact.with_value(name, period.with_date(side, None)),
            claimed=checked.fact,
            doubt=f"its {side} ({known}) is not in the passage, and was left blank",
        )
        for name, period in checked.fact.periods.items()
        if period.start and period.end and period.is_ordered
        for side, known in period.dates.items()
    ]


def _squeezed(text: str) -> str:
    return "".join(text.casefold().split())
