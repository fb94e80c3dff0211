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

from selfverify._internal.base import Root
from selfverify.errors import InputError
from selfverify.records.types import choices, same, show, without_none
from selfverify.runtime.catalogue import Program, label_range
from selfverify.runtime.verifier import start
from selfverify.scoring.clauses import EXPLAINED, explaining, read_clauses
from selfverify.scoring.verdicts import PASSED, Clause, Verdict, no_verdict
from selfverify.specs import Rule, Spec, spec_from_texts

Scale = Literal["truth", "share", "number", "value"]
Arguments = tuple[Any, ...]


class Grader:
    """Calls a plain spec's rule on arguments that already have its types. A pickled copy carries the code."""

    def __init__(self, program: Program, pass_at: float | None = None, root: Root = None) -> None:
        spec = spec_from_texts(program.constraint, program.spec)
        if spec.kind != "plain":
            raise InputError(f'"{spec.name}" is not a rule over records. Use it through verify or ask.')
        if pass_at is not None and math.isnan(pass_at):
            raise InputError("pass_at=nan: expected a number.")
        self._made_from = program, pass_at, root
        self.name, self.program, self.spec, self.rule = spec.name, program, spec, spec.entry_rule
        self.scale = _scale(self.rule, program.label_range or label_range(spec), pass_at)
        self.pass_at = 1.0 if pass_at is None else pass_at
        self.wording = _wording(spec, self.rule)
        self._whole_rule_failed = self._failure(False)
        if program.code and self.scale == "truth":
            code = explaining(program.code, self.rule.name, len(self.rule.parameters))
            program = program.model_copy(update={"code": code})
        self.verifier = start(program, root)

    def __reduce__(self) -> tuple[Any, ...]:
        return Grader, self._made_from

    def verdicts(
        self, calls: Sequence[Arguments], expected: Sequence[Any] | None = None, *, reasons: bool = True
    ) -> list[Verdict]:
        """A call that fails gives an error verdict. With nothing `expected`, any value passes.

        Without `reasons`, the whole rule is the reason for a failure, which scores 0.
        """
        if reasons and self.verifier.defines(EXPLAINED):
            return self._explained(calls)
        values = self.verifier.attempt(self.rule.name, calls)
        if self.scale == "truth":
            return [PASSED if value is True else self._not_true(value) for value in values]
        wanted = values if expected is None else expected
        return [self._graded(value, right) for value, right in zip(values, wanted, strict=True)]

    def close(self) -> None:
        self.verifier.close()

    def _explained(self, calls: Sequence[Arguments]) -> list[Verdict]:
        """The entry point alone decides. So where the call fails, which may be in the clauses, it is asked again."""
        results = self.verifier.attempt(EXPLAINED, calls)
        by_result: dict[Any, Verdict] = {text: self._by_clauses(text) for text in set(results) if type(text) is str}
        by_result[True] = PASSED
        unexplained = [call for call, result in zip(calls, results, strict=True) if result not in by_result]
        alone = iter(self.verdicts(unexplained, reasons=False) if unexplained else ())
        return [by_result[result] if result in by_result else next(alone) for result in results]

    def _by_clauses(self, text: str) -> Verdict:
        """Clauses that are malformed, or are all met, explain nothing and earn nothing."""
        clauses = read_clauses(text) or ()
        unmet = [str(clause) for clause in clauses if not clause.met]
        if not unmet:
            return self._whole_rule_failed
        score = (len(clauses) - len(unmet)) / len(clauses)
        return Verdict(passed=False, score=score, reason="; ".join(unmet), clauses=clauses, value=False)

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
