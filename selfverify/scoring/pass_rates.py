"""Totals over the verdicts of a file. They take the same memory however long it is."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from selfverify._internal.base import Frozen
from selfverify._internal.intervals import wilson
from selfverify.scoring.verdicts import Verdict

FORMAT = 1
KEPT_EXAMPLES = 3  # for each reason
KEPT_ERRORS = 20
KEPT_REASONS = 200  # code that puts values into its sentences would make a new reason of every row


class PassRate(Frozen):
    """Shares from 0 to 1. An error row is in `n`, and counts as not passed."""

    n: int
    passed: int
    failed: int
    errors: int
    pass_rate: float
    interval: tuple[float, float]  # Wilson's, at 95%
    mean_score: float


class RulePassRate(PassRate):
    rule: str  # its English
    evidence_level: str
    code: str | None  # SHA-256, as in the lock; None for a reference
    columns: dict[str, str]  # where each field came from
    values: dict[str, Any]  # or its fixed value


class Occurrence(Frozen):
    line: int
    detail: str


class Reason(Frozen):
    constraint: str
    sentence: str
    count: int  # of rows
    examples: tuple[Occurrence, ...]


class ScoreSummary(PassRate):
    """A row passes if it passes every constraint."""

    format: int = FORMAT
    file: str
    out: str | None
    constraints: dict[str, RulePassRate]
    reasons: tuple[Reason, ...]  # the commonest first
    first_errors: tuple[Occurrence, ...]


class Count:
    def __init__(self) -> None:
        self._n = self._passed = self._errors = 0
        self._score = 0.0

    def add(self, verdict: Verdict) -> None:
        self._n += 1
        self._passed += verdict.passed
        self._errors += verdict.error is not None
        self._score += verdict.score

    def rate(self) -> PassRate:
        share = self._passed / self._n
        return PassRate(
            n=self._n,
            passed=self._passed,
            failed=self._n - self._passed - self._errors,
            errors=self._errors,
            pass_rate=share,
            interval=wilson(share, self._n),
            mean_score=self._score / self._n,
        )


class Totals:
    def __init__(self, names: list[str]) -> None:
        self.overall, self.by_rule = Count(), {name: Count() for name in names}
        self.first_errors: list[Occurrence] = []
        self._reasons: Counter[tuple[str, str]] = Counter()
        self._examples: dict[tuple[str, str], list[Occurrence]] = {}

    def add(self, line: int, overall: Verdict, verdicts: Mapping[str, Verdict]) -> None:
        self.overall.add(overall)
        if overall.error and len(self.first_errors) < KEPT_ERRORS:
            self.first_errors.append(Occurrence(line=line, detail=overall.error))
        for name, verdict in verdicts.items():
            self.by_rule[name].add(verdict)
            unmet = {clause.sentence: clause.detail for clause in verdict.clauses if not clause.met}
            for sentence, detail in unmet.items():
                self._add_reason((name, sentence), line, detail)

    def summary(self, file: str, constraints: dict[str, RulePassRate]) -> ScoreSummary:
        return ScoreSummary(
            **dict(self.overall.rate()),
            file=file,
            out=None,
            constraints=constraints,
            reasons=self.reasons(),
            first_errors=tuple(self.first_errors),
        )

    def reasons(self) -> tuple[Reason, ...]:
        return tuple(
            Reason(constraint=name, sentence=sentence, count=count, examples=tuple(self._examples[name, sentence]))
            for (name, sentence), count in self._reasons.most_common()
        )

    def _add_reason(self, reason: tuple[str, str], line: int, detail: str) -> None:
        if reason not in self._reasons and len(self._reasons) >= KEPT_REASONS:
            reason = (reason[0], "(other reasons)")
        self._reasons[reason] += 1
        if self._reasons[reason] <= KEPT_EXAMPLES:
            self._examples.setdefault(reason, []).append(Occurrence(line=line, detail=detail))
