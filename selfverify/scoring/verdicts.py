"""What a rule says about one record."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from selfverify._internal.base import Frozen


@dataclass(frozen=True, slots=True)
class Clause:
    """One part of a rule, in the rule's own words. Every failure makes several, so this is lighter than a model."""

    sentence: str
    met: bool
    detail: str = ""  # the values that matter, such as "requested 31 days after delivery"

    def __str__(self) -> str:
        return f"{self.sentence} ({self.detail})" if self.detail else self.sentence


class Verdict(Frozen):
    """True only if the record passed. An error is never a pass, and scores 0."""

    passed: bool
    score: float  # from 0 to 1, and below 1 for every failure
    reason: str | None = None  # for a failure: each clause that was not met
    clauses: tuple[Clause, ...] = ()  # for a failure: all of them, met or not
    value: Any = None  # what the rule returned
    error: str | None = None  # why there is no verdict: a bad record, or code that failed on it

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return "passed" if self.passed else f"error: {self.error}" if self.error else f"failed: {self.reason}"


class Judged(NamedTuple):
    """What several rules say about one record."""

    overall: Verdict
    by_rule: dict[str, Verdict]


PASSED = Verdict(passed=True, score=1.0, value=True)
CUT_OFF = "The reply was cut off while it was still reasoning."


def no_verdict(error: str) -> Verdict:
    return Verdict(passed=False, score=0.0, error=error)


def failure(sentence: str, value: Any = None) -> Verdict:
    """For a cause that is no part of the rule, such as a reply that was cut off."""
    return Verdict(passed=False, score=0.0, reason=sentence, clauses=(Clause(sentence, met=False),), value=value)


def combined(verdicts: Mapping[str, Verdict]) -> Verdict:
    """Several rules' verdicts, by name, as one: it passes if all pass, and scores their mean."""
    if len(verdicts) == 1:
        return next(iter(verdicts.values()))
    errors = "; ".join(f"{name}: {verdict.error}" for name, verdict in verdicts.items() if verdict.error)
    if errors:
        return no_verdict(errors)
    return Verdict(
        passed=all(verdicts.values()),
        score=sum(verdict.score for verdict in verdicts.values()) / len(verdicts),
        reason="; ".join(f"{name}: {verdict.reason}" for name, verdict in verdicts.items() if not verdict) or None,
        clauses=tuple(clause for verdict in verdicts.values() for clause in verdict.clauses),
        value={name: verdict.value for name, verdict in verdicts.items()},
    )
