"""What a rule says about one record."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from pydantic import Field

from selfverify._internal.base import Frozen

Outcome = Literal["passed", "failed", "error", "not_applicable"]


@dataclass(frozen=True, slots=True)
class Clause:
    """One part of a rule, in the rule's own words. Every failure makes several, so this is lighter than a model."""

    sentence: str
    met: bool
    detail: str = ""  # the values that matter, such as "requested 31 days after delivery"
    turn: int | None = None  # the message of a conversation that it is about, counted from 0

    def __str__(self) -> str:
        return f"{self.sentence} ({self.particulars})" if self.detail or self.turn is not None else self.sentence

    @property
    def particulars(self) -> str:
        return self.detail if self.turn is None else f"turn {self.turn}: {self.detail}".removesuffix(": ")


class Verdict(Frozen):
    """True only if the record passed. An error is never a pass, nor is a record that the rule does not apply to."""

    passed: bool
    score: float  # from 0 to 1, and below 1 unless it passed
    reason: str | None = None  # for a failure: each clause that was not met
    clauses: tuple[Clause, ...] = ()  # for a failure: all of them, met or not
    value: Any = None  # what the rule returned
    error: str | None = None  # why there is no verdict: a bad record, or code that failed on it
    applies: bool = True
    nothing_to_test: bool = False  # it passed, but only because the rule found nothing in it to test
    parts: dict[str, "Verdict"] = Field(default_factory=dict)  # of a set of rules: each one's verdict

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        if not self.applies:
            return "does not apply"
        return "passed" if self.passed else f"error: {self.error}" if self.error else f"failed: {self.reason}"

    @property
    def outcome(self) -> Outcome:
        return "passed" if self.passed else "error" if self.error else "failed" if self.applies else "not_applicable"


class Judged(NamedTuple):
    """What several rules say about one record."""

    overall: Verdict
    by_rule: dict[str, Verdict]


PASSED = Verdict(passed=True, score=1.0, value=True)
NOTHING_TO_TEST = Verdict(passed=True, score=1.0, value=True, nothing_to_test=True)
NOT_APPLICABLE = Verdict(passed=False, score=0.0, applies=False)
CUT_OFF = "The reply was cut off while it was still reasoning."


def no_verdict(error: str) -> Verdict:
    return Verdict(passed=False, score=0.0, error=error)


def failure(sentence: str, value: Any = None) -> Verdict:
    """For a cause that is no part of the rule, such as a reply that was cut off."""
    return Verdict(passed=False, score=0.0, reason=sentence, clauses=(Clause(sentence, met=False),), value=value)


def by_clauses(clauses: tuple[Clause, ...]) -> Verdict:
    """A failure, which scores the share of the clauses that are met."""
    unmet = [str(clause) for clause in clauses if not clause.met]
    score = (len(clauses) - len(unmet)) / len(clauses)
    return Verdict(passed=False, score=score, reason="; ".join(unmet), clauses=clauses, value=False)


def combined(verdicts: Mapping[str, Verdict]) -> Verdict:
    """Several rules' verdicts, by name, as one: it passes if all that apply pass, and scores their mean."""
    if len(verdicts) == 1:
        return next(iter(verdicts.values()))
    if errors := "; ".join(f"{name}: {verdict.error}" for name, verdict in verdicts.items() if verdict.error):
        return no_verdict(errors)
    return _of_those_that_apply(verdicts, value={name: verdict.value for name, verdict in verdicts.items()})


def of_set(parts: dict[str, Verdict]) -> Verdict:
    """As `combined`, for rules that go by one name. A record that fails one has failed, whatever errors others give."""
    outcomes = {verdict.outcome for verdict in parts.values()}
    if "error" in outcomes and "failed" not in outcomes:
        first, *others = (f"{name}: {verdict.error}" for name, verdict in parts.items() if verdict.error)
        whole = no_verdict(first + (f"; and {len(others)} more of its rules gave no verdict" if others else ""))
    else:
        whole = _of_those_that_apply(parts, value="failed" not in outcomes)
    return whole.model_copy(update={"parts": parts})


def each_rule(by_rule: Mapping[str, Verdict]) -> Mapping[str, Verdict]:
    """With each set's rules after it, named SET.RULE."""
    if not any(verdict.parts for verdict in by_rule.values()):
        return by_rule
    found: dict[str, Verdict] = {}
    for name, verdict in by_rule.items():
        found |= {name: verdict} | {f"{name}.{part}": own for part, own in verdict.parts.items()}
    return found


def _of_those_that_apply(verdicts: Mapping[str, Verdict], value: Any) -> Verdict:
    applying = {name: verdict for name, verdict in verdicts.items() if verdict.applies}
    if not applying:
        return NOT_APPLICABLE
    return Verdict(
        passed=all(applying.values()),
        score=sum(verdict.score for verdict in applying.values()) / len(applying),
        reason="; ".join(f"{name}: {verdict.reason}" for name, verdict in applying.items() if verdict.reason) or None,
        clauses=tuple(clause for verdict in applying.values() for clause in verdict.clauses),
        value=value,
        nothing_to_test=all(verdict.nothing_to_test for verdict in applying.values()),
    )
