"""From what a plain spec's code returns to a verdict, with its reason and partial credit.

| the rule returns             | a record passes                    | its score                           |
|------------------------------|------------------------------------|-------------------------------------|
| true or false                | on true                            | 1, or else the share of clauses met |
| a share, from 0 to 1         | at `pass_at`, by default 1         | the share                           |
| a number, with `pass_at`     | at `pass_at`                       | 1 or 0                              |
| any other value              | if the value is the expected one   | 1 or 0                              |
"""

import math
from collections.abc import Sequence
from typing import Any, Literal

from selfverify.errors import InputError
from selfverify.records.types import choices, same, show, without_none
from selfverify.runtime.catalogue import label_range
from selfverify.runtime.verifier import Verifier
from selfverify.scoring.verdicts import PASSED, Clause, Verdict, no_verdict
from selfverify.specs import Rule, Spec
from selfverify.specs.model import CLAUSES

DETAIL_CHARACTERS = 300
_CLAUSE = (str, bool, str)

Scale = Literal["truth", "share", "number", "value"]
Arguments = tuple[Any, ...]


class Grader:
    """Calls a plain spec's rule on arguments that already have its types."""

    def __init__(self, verifier: Verifier, *, pass_at: float | None = None) -> None:
        spec = verifier.spec
        if spec.kind != "plain":
            raise InputError(f'"{spec.name}" is not a rule over records. Use it through verify or ask.')
        if pass_at is not None and math.isnan(pass_at):
            raise InputError("pass_at=nan: expected a number.")
        self.verifier, self.rule = verifier, spec.entry_rule
        self.scale = _scale(self.rule, verifier.program.label_range or label_range(spec), pass_at)
        self.pass_at = 1.0 if pass_at is None else pass_at
        self.wording = _wording(spec, self.rule)
        self._whole_rule_failed = self._failure(False)

    def verdict(self, arguments: Arguments) -> Verdict:
        return self.verdicts([arguments])[0]

    def verdicts(
        self, calls: Sequence[Arguments], expected: Sequence[Any] | None = None, *, reasons: bool = True
    ) -> list[Verdict]:
        """A call that fails gives an error verdict. With nothing `expected`, any value passes.

        Without `reasons` the clauses are not run, so a false rule scores 0.
        """
        values = self.verifier.attempt(self.rule.name, calls)
        if self.scale != "truth":
            wanted = values if expected is None else expected
            return [self._graded(value, right) for value, right in zip(values, wanted, strict=True)]
        verdicts = [PASSED if value is True else self._not_true(value) for value in values]
        if reasons and self.verifier.defines(CLAUSES):
            failed = [at for at, value in enumerate(values) if value is False]
            for at, listed in zip(failed, self.verifier.attempt(CLAUSES, [calls[at] for at in failed]), strict=True):
                if _explains_a_failure(listed):
                    verdicts[at] = _by_clauses(listed)
        return verdicts

    def _not_true(self, value: Any) -> Verdict:
        if value is False:
            return self._whole_rule_failed
        problem = self._problem(value)
        return no_verdict(problem) if problem else self._failure(value, "the rule gives neither true nor false")

    def _graded(self, value: Any, expected: Any) -> Verdict:
        if problem := self._problem(value):
            return no_verdict(problem)
        if self.scale == "value":
            if same(value, expected):
                return Verdict(passed=True, score=1.0, value=value)
            return self._failure(value, f"gives {show(value):.100}, not {show(expected):.100}")
        if value is None:
            return self._failure(value, "gives no number")
        share = min(1.0, float(value)) if self.scale == "share" else None
        if value >= self.pass_at or same(value, self.pass_at):
            return Verdict(passed=True, score=1.0 if share is None else share, value=value)
        return self._failure(value, f"gives {show(value):.100}, below {self.pass_at:g}", score=share or 0.0)

    def _problem(self, value: Any) -> str | None:
        """Why a result cannot be graded."""
        problem = self.verifier.problem(self.rule.name, value)
        if not problem and self.scale == "share" and value is not None and not (0 <= value <= 1 or same(value, 1)):
            problem = f"returns {show(value):.200}, but its labels are all shares from 0 to 1"
        return problem and self.verifier.complaint(self.rule.name, problem)

    def _failure(self, value: Any, detail: str = "", *, score: float = 0.0) -> Verdict:
        """The whole rule is the reason."""
        clause = Clause(sentence=self.wording, met=False, detail=detail)
        return Verdict(passed=False, score=score, reason=str(clause), clauses=(clause,), value=value)


def _scale(rule: Rule, labels: tuple[float, float] | None, pass_at: float | None) -> Scale:
    returns = set(choices(without_none(rule.returns)))
    if returns == {bool}:
        return "truth"
    if not returns <= {int, float}:
        return "value"
    if float in returns and all(0 <= number <= 1 for number in (*(labels or ()), pass_at or 0)):
        return "share"
    return "value" if pass_at is None else "number"


def _wording(spec: Spec, rule: Rule) -> str:
    """A signature that has helpers tells how to call them, so the spec's description says more."""
    summary = spec.description if rule.calls else ""
    return " ".join((spec.paragraph or summary or rule.prose).split())


def _explains_a_failure(listed: Any) -> bool:
    """The entry point alone decides. Clauses that fail, are malformed or are all met earn nothing."""
    try:
        well_formed = {(type(sentence), type(met), type(detail)) for sentence, met, detail in listed} == {_CLAUSE}
    except (TypeError, ValueError):
        return False
    return well_formed and not all(met for _, met, _ in listed)


def _by_clauses(listed: Sequence[tuple[str, bool, str]]) -> Verdict:
    clauses = tuple(Clause(sentence, met, detail[:DETAIL_CHARACTERS]) for sentence, met, detail in listed)
    unmet = [str(clause) for clause in clauses if not clause.met]
    score = (len(clauses) - len(unmet)) / len(clauses)
    return Verdict(passed=False, score=score, reason="; ".join(unmet), clauses=clauses, value=False)
