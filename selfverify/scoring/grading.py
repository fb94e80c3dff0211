"""From what a plain spec's code returns to a verdict, with its reason and partial credit.

| the rule returns             | a record passes                    | its score                           |
|------------------------------|------------------------------------|-------------------------------------|
| true or false                | on true                            | 1, or else the share of clauses met |
| a share, from 0 to 1         | at `pass_at`, by default 1         | the share                           |
| a number, with `pass_at`     | at `pass_at`                       | 1 or 0                              |
| any other value              | if the value is the expected one   | 1 or 0                              |
"""

import functools
import math
from collections.abc import Sequence
from typing import Any, Literal, Protocol

from selfverify._internal.base import Root
from selfverify.errors import InputError
from selfverify.records.types import choices, same, show, without_none
from selfverify.runtime.catalogue import Program, label_range
from selfverify.runtime.verifier import start
from selfverify.scoring.clauses import APPLIES, EXPLAINED, GIVEN_CLAUSES, UNTESTED, explaining, read_clauses
from selfverify.scoring.judging import Judge, Open, after_judging, needs_model
from selfverify.scoring.tracing import TracedCode
from selfverify.scoring.verdicts import NOT_APPLICABLE, NOTHING_TO_TEST, PASSED, Clause, Verdict, by_clauses, no_verdict
from selfverify.specs import Rule, Spec, spec_from_texts
from selfverify.specs.model import CLAUSES

Scale = Literal["truth", "share", "number", "value"]
Arguments = tuple[Any, ...]


class Grader(Protocol):
    """Gives verdicts on arguments that already have their types. A pickled copy carries the code."""

    name: str
    program: Program
    spec: Spec
    rule: Rule
    scale: Scale
    wording: str

    def verdicts(
        self,
        calls: Sequence[Arguments],
        expected: Sequence[Any] | None = None,
        *,
        reasons: bool = True,
        trace: bool = False,
    ) -> list[Verdict]:
        """A call that fails gives an error verdict. With nothing `expected`, any value passes.

        Without `reasons`, the whole rule is the reason for a failure, which scores 0. With `trace`, code that has no
        clauses is run once more, to find the condition that failed each record and the passes that tested nothing.
        """

    def close(self) -> None: ...


class RuleGrader:
    """The `Grader` of one rule. Its `judge` decides the sentences that the code leaves to a model."""

    def __init__(
        self, program: Program, pass_at: float | None = None, root: Root = None, judge: Judge | None = None
    ) -> None:
        spec = spec_from_texts(program.constraint, program.spec)
        if spec.kind != "plain":
            raise InputError(f'"{spec.name}" is not a rule over records. Use it through verify or ask.')
        if pass_at is not None and math.isnan(pass_at):
            raise InputError("pass_at=nan: expected a number.")
        self._judge = judge if program.judged else None
        self._made_from = program, pass_at, root, self._judge
        self.name, self.program, self.spec, self.rule = spec.name, program, spec, spec.entry_rule
        self.scale = _scale(self.rule, program.label_range or label_range(spec), pass_at)
        self.pass_at = 1.0 if pass_at is None else pass_at
        self.wording = wording_of(spec)
        self._whole_rule_failed = self._failure(False)
        if program.code and self.scale == "truth":
            code = explaining(program.code, self.rule.name, len(self.rule.parameters))
            program = program.model_copy(update={"code": code})
        self.verifier = start(program, root)

    def __reduce__(self) -> tuple[Any, ...]:
        return RuleGrader, self._made_from

    def verdicts(
        self,
        calls: Sequence[Arguments],
        expected: Sequence[Any] | None = None,
        *,
        reasons: bool = True,
        trace: bool = False,
    ) -> list[Verdict]:
        if not self.verifier.defines(APPLIES):
            return self._where_it_applies(calls, expected, reasons, trace)
        answers = self.verifier.attempt(APPLIES, calls)
        applying = [at for at, answer in enumerate(answers) if answer is True]
        labels = expected and [expected[at] for at in applying]
        verdicts = iter(self._where_it_applies([calls[at] for at in applying], labels, reasons, trace))
        return [next(verdicts) if answer is True else self._not_applying(answer) for answer in answers]

    def close(self) -> None:
        self.verifier.close()
        if traced := vars(self).get("_traced"):
            traced.close()

    def _not_applying(self, answer: Any) -> Verdict:
        if answer is False:
            return NOT_APPLICABLE
        problem = self.verifier.problem(APPLIES, answer) or f"returns {show(answer):.200}, not true or false"
        return no_verdict(self.verifier.complaint(APPLIES, problem))

    def _where_it_applies(
        self, calls: Sequence[Arguments], expected: Sequence[Any] | None, reasons: bool, trace: bool
    ) -> list[Verdict]:
        if self.scale != "truth":
            values = self.verifier.attempt(self.rule.name, calls)
            verdicts = [self._graded(value, right) for value, right in zip(values, expected or values, strict=True)]
        elif reasons and self.verifier.defines(EXPLAINED):
            verdicts = self._explained(calls)
        else:
            verdicts = self._true_or_false(calls)
        if trace and self.scale == "truth":
            verdicts = self._looked_into(calls, verdicts)
        return self._judged(calls, verdicts) if self.program.judged else verdicts

    def _true_or_false(self, calls: Sequence[Arguments]) -> list[Verdict]:
        values = self.verifier.attempt(self.rule.name, calls)
        return [PASSED if value is True else self._not_true(value) for value in values]

    def _explained(self, calls: Sequence[Arguments]) -> list[Verdict]:
        """The entry point alone decides. So where the call fails, which may be in the clauses, it is asked again."""
        results = self.verifier.attempt(EXPLAINED, calls)
        by_result: dict[Any, Verdict] = {text: self._by_clauses(text) for text in set(results) if type(text) is str}
        by_result |= {True: PASSED, UNTESTED: NOTHING_TO_TEST}
        unexplained = [call for call, result in zip(calls, results, strict=True) if result not in by_result]
        alone = iter(self._true_or_false(unexplained))
        return [by_result[result] if result in by_result else next(alone) for result in results]

    def _by_clauses(self, text: str) -> Verdict:
        """Clauses that are malformed, or are all met, explain nothing and earn nothing."""
        for clause in (clauses := read_clauses(text) or ()):
            if not clause.met:
                return by_clauses(clauses)
        return self._whole_rule_failed

    def _looked_into(self, calls: Sequence[Arguments], verdicts: list[Verdict]) -> list[Verdict]:
        if not self.verifier.defines(CLAUSES):
            return self._traced.explained(calls, verdicts) if self._traced else verdicts
        if self.verifier.defines(GIVEN_CLAUSES):  # its passes have shown their clauses already
            return verdicts
        passes = [call for call, verdict in zip(calls, verdicts, strict=True) if verdict.passed]
        clauses = iter(self.verifier.attempt(CLAUSES, passes))
        return [NOTHING_TO_TEST if verdict.passed and next(clauses) == [] else verdict for verdict in verdicts]

    @functools.cached_property
    def _traced(self) -> TracedCode | None:
        return TracedCode.of(self.program.code, self.rule.name) if self.program.code else None

    def _judged(self, calls: Sequence[Arguments], verdicts: list[Verdict]) -> list[Verdict]:
        """Only the records that pass the code go to the model."""
        sentences, passes = self.program.judged, [at for at, verdict in enumerate(verdicts) if verdict.passed]
        if self._judge:
            records = [dict(zip(self.rule.parameters, calls[at], strict=True)) for at in passes]
            rules = [Open(self.wording, sentences)]
            answers = [answer for (answer,) in self._judge.verdicts([(record, rules) for record in records])]
        else:
            answers = [no_verdict(f'"{self.name}" {needs_model(sentences)}')] * len(passes)
        for at, answer in zip(passes, answers, strict=True):
            verdicts[at] = after_judging(verdicts[at], answer)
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


def wording_of(spec: Spec) -> str:
    """A signature that has helpers tells how to call them, so the spec's description says more."""
    rule = spec.entry_rule
    summary = spec.description if rule.calls else ""
    return " ".join((spec.paragraph or summary or rule.prose).split())
