"""Totals over the verdicts of a file. They take the same memory however long it is."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from selfverify._internal.base import Frozen
from selfverify._internal.intervals import wilson
from selfverify.records import chat
from selfverify.records.files import Record
from selfverify.records.reader import chat_in_cell
from selfverify.scoring.verdicts import Clause, Outcome, Verdict, each_rule

FORMAT = 2
KEPT_EXAMPLES = 3  # for each reason
KEPT_ERRORS = 20
KEPT_REASONS = 200  # code that puts values into its sentences would make a new reason of every row
OTHERS = "(other reasons)"
SAID_CHARACTERS = 300

Place = Literal["line", "record"]  # what the number of a row counts

_PARTICULARS = re.compile(
    r"(?<=\w\[)\d+(?=\])"  # a place in a list
    r"|, not .*"  # the value that could not be read
    r"|(?<=\wError): .*?(?= \(line \d+\)$|$)"  # an exception's message, but not its line
    r"| at column \d+",
    re.DOTALL,
)


class PassRate(Frozen):
    """`n` is the sum of the four counts after it. Shares are of the rows that the rule applies to, errors included."""

    n: int
    passed: int
    failed: int
    errors: int
    not_applicable: int
    nothing_to_test: int  # of those that passed
    pass_rate: float  # 0 if the rule applies to no row
    interval: tuple[float, float]  # Wilson's, at 95%
    mean_score: float

    @property
    def applicable(self) -> int:
        return self.n - self.not_applicable


class Occurrence(Frozen):
    line: int
    detail: str
    turn: int | None = None  # of a conversation
    said: str | None = None  # how that turn starts


class About(Frozen):
    """What a scored file does not keep of a rule."""

    rule: str = ""  # its English
    evidence_level: str = ""
    code: str | None = None  # SHA-256, as in the lock; None for a reference or a set
    columns: dict[str, str] = {}  # where each field came from
    values: dict[str, Any] = {}  # or its fixed value
    judged: tuple[str, ...] = ()  # the sentences that a model decides
    unchecked: tuple[str, ...] = ()  # those that the user set aside


class RulePassRate(About, PassRate):
    part_of: str | None = None  # the set that it is a rule of
    first_failure: Occurrence | None = None


class Reason(Frozen):
    constraint: str
    sentence: str
    count: int  # of rows
    examples: tuple[Occurrence, ...]


class ScoreSummary(PassRate):
    """A row passes if it passes every rule that applies to it."""

    format: int = FORMAT
    file: str
    out: str | None = None
    verifier: str | None = None  # the code that was used in place of the locked one
    model: str | None = None  # that judged sentences
    place: Place = "line"
    constraints: dict[str, RulePassRate]  # a set is followed by its rules, each as SET.RULE
    reasons: tuple[Reason, ...]  # the commonest first
    error_causes: tuple[Reason, ...]  # likewise, with the cause as the sentence
    first_errors: tuple[Occurrence, ...]


def cause_of(error: str) -> str:
    """The error without what is particular to one row, so that its like can be counted."""
    return _PARTICULARS.sub("", error)


class ScoredRow(NamedTuple):
    """A row of a file with its verdicts."""

    record: Record
    overall: Verdict
    by_rule: Mapping[str, Verdict]

    @property
    def leaves(self) -> dict[str, Verdict]:
        """Each rule's verdict, with a set's rules in place of the set."""
        return {name: verdict for name, verdict in each_rule(self.by_rule).items() if not verdict.parts}

    @property
    def unmet(self) -> list[Clause]:
        return [clause for verdict in self.leaves.values() for clause in verdict.clauses if not clause.met]

    @property
    def reasons(self) -> dict[tuple[str, str], Clause]:
        """By rule and sentence, the first clause that was not met."""
        found: dict[tuple[str, str], Clause] = {}
        for name, verdict in self.leaves.items():
            for clause in verdict.clauses:
                if not clause.met:
                    found.setdefault((name, clause.sentence), clause)
        return found

    @property
    def errors(self) -> dict[tuple[str, str], str]:
        """By rule and cause. An error that several rules share is listed once."""
        first_rule: dict[str, str] = {}
        for name, verdict in self.leaves.items():
            if verdict.error:
                first_rule.setdefault(verdict.error, name)
        return {(name, cause_of(error)): error for error, name in first_rule.items()}


class Count:
    def __init__(self) -> None:
        self._outcomes: Counter[Outcome] = Counter()
        self._nothing_to_test, self._score = 0, 0.0

    def add(self, verdict: Verdict) -> None:
        self._outcomes[verdict.outcome] += 1
        self._nothing_to_test += verdict.nothing_to_test
        self._score += verdict.score

    def rate(self) -> PassRate:
        outcomes = self._outcomes
        applicable = outcomes.total() - outcomes["not_applicable"]
        share = outcomes["passed"] / max(applicable, 1)
        return PassRate(
            n=outcomes.total(),
            passed=outcomes["passed"],
            failed=outcomes["failed"],
            errors=outcomes["error"],
            not_applicable=outcomes["not_applicable"],
            nothing_to_test=self._nothing_to_test,
            pass_rate=share,
            interval=wilson(share, applicable) if applicable else (0.0, 1.0),
            mean_score=self._score / max(applicable, 1),
        )


class _Reasons:
    """How many rows have each reason, and the first of them."""

    def __init__(self) -> None:
        self._counts: Counter[tuple[str, str]] = Counter()
        self._examples: dict[tuple[str, str], list[Occurrence]] = defaultdict(list)

    def add(self, reason: tuple[str, str], record: Record, detail: str, turn: int | None = None) -> None:
        if reason not in self._counts and len(self._counts) >= KEPT_REASONS:
            reason = (reason[0], OTHERS)
        self._counts[reason] += 1
        if self._counts[reason] <= KEPT_EXAMPLES:
            example = Occurrence(line=record.line, detail=detail, turn=turn, said=_said(record, turn))
            self._examples[reason].append(example)

    def commonest_first(self) -> tuple[Reason, ...]:
        return tuple(
            Reason(constraint=name, sentence=sentence, count=count, examples=tuple(self._examples[name, sentence]))
            for (name, sentence), count in self._counts.most_common()
        )

    def first_of(self, rule: str) -> Occurrence | None:
        return next((examples[0] for (name, _), examples in self._examples.items() if name == rule), None)


class Totals:
    def __init__(self) -> None:
        self._overall = Count()
        self._by_rule: dict[str, Count] = defaultdict(Count)
        self._reasons, self._errors = _Reasons(), _Reasons()
        self._first_errors: list[Occurrence] = []

    def add(self, scored: ScoredRow) -> None:
        record, overall, by_rule = scored
        self._overall.add(overall)
        for name, verdict in each_rule(by_rule).items():
            self._by_rule[name].add(verdict)
        if overall.passed:
            return
        if overall.error and len(self._first_errors) < KEPT_ERRORS:
            self._first_errors.append(Occurrence(line=record.line, detail=overall.error))
        for reason, clause in scored.reasons.items():
            self._reasons.add(reason, record, clause.detail, clause.turn)
        for cause, error in scored.errors.items():
            self._errors.add(cause, record, error)

    def summary(self, file: str, about: Mapping[str, About]) -> ScoreSummary:
        """The rules are in the order of `about`."""
        names = [name for name in dict.fromkeys([*about, *self._by_rule]) if name in self._by_rule]
        return ScoreSummary(
            **dict(self._overall.rate()),
            file=file,
            constraints={name: self._of_rule(name, about.get(name, About())) for name in names},
            reasons=self._reasons.commonest_first(),
            error_causes=self._errors.commonest_first(),
            first_errors=tuple(self._first_errors),
        )

    def _of_rule(self, name: str, about: About) -> RulePassRate:
        rate, part_of = self._by_rule[name].rate(), name.rpartition(".")[0] or None
        return RulePassRate(**dict(rate), **dict(about), part_of=part_of, first_failure=self._reasons.first_of(name))


def _said(record: Record, turn: int | None) -> str | None:
    """That turn of the row's longest conversation."""
    if turn is None:
        return None
    conversations = (chat.messages(chat_in_cell(value)) or [] for value in (record.data or {}).values())
    messages = chat.without_blocks(max(conversations, key=len, default=[]))
    if turn >= len(messages):
        return None
    role = chat.role(messages[turn])
    text = " ".join(chat.as_text([messages[turn]]).removeprefix(f"{role}: ").split())
    return f"{role}: {text[:SAID_CHARACTERS]}{' ...' * (len(text) > SAID_CHARACTERS)}"
