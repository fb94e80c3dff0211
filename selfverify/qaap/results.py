"""What a case gives."""

from typing import Any, Literal

from selfverify._internal.base import Frozen
from selfverify.qaap.cases import Case, Coverage

Status = Literal["verified", "partial", "chosen", "ambiguous", "unverified", "none", "error"]
Verdict = Literal["supported", "contradicted", "undetermined"]


class Sourced(Frozen):
    """A fact as its case wrote it, and where it came from."""

    fact: dict[str, Any]
    quote: str | None = None
    source: Literal["document", "model"]
    passage: int  # its index in the case
    id: str | int | None = None  # the passage's, as is `meta`
    meta: dict[str, Any] | None = None
    span: tuple[int, int] | None = None  # the characters of the passage that state it, if they were found


class Implied(Frozen):
    """A date that the text does not state."""

    side: Literal["start", "end"]
    date: str
    reason: str


class Dates(Frozen):
    """A period. Each end is YYYY, YYYY-MM or YYYY-MM-DD, or None if it is open."""

    start: str | None = None
    end: str | None = None


class Candidate(Sourced):
    """A fact that passed Check. `note` says why it cannot make an answer verified."""

    answer: str
    score: float
    note: str | None = None
    implied: tuple[Implied, ...] = ()
    excluded_by: Literal["stated", "implied"] | None = None  # the kind of value that gave it a score of 0
    period: Dates | None = None  # as it was scored: with the implied ends, and without a blanked one

    @property
    def is_closed(self) -> bool:
        """Whether it states both its start and its end."""
        return bool(self.period and self.period.start and self.period.end and not self.implied)


class Dropped(Sourced):
    condition: str
    sentence: str | None = None  # that condition's English


class Audit(Frozen):
    """What the facts say of an answer that came from elsewhere."""

    verdict: Verdict
    claim: str
    reason: str
    answer: Any = None  # the verified one, if there is one
    quote: str | None = None  # what the verdict rests on


class Result(Frozen):
    version: int = 1
    line: int | None = None
    id: str | int | None = None
    status: Status
    answer: Any = None
    answers: tuple[Any, ...] = ()
    score: float = 0.0
    evidence: tuple[Candidate, ...] = ()
    candidates: tuple[Candidate, ...] = ()  # every kept fact, best first
    dropped: tuple[Dropped, ...] = ()
    evidence_level: str | None = None  # what the verifiers were tested against: the weakest of them
    error: str | None = None
    reason: str | None = None  # why the answer is not verified, or why a plain rule is false
    audit: Audit | None = None  # if the case has a `claim`
    why: str | None = None  # what decided the answer, in words
    asked: Dates | None = None  # the period that the facts were compared with: the question's, or its anchor's
    coverage: Coverage | None = None  # how much was read, if a model did the reading


class Answer(Result):
    """A result, with the case that it came from and a message for each document that was not read."""

    case: Case
    problems: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()  # those of the problems that are no error, such as an image in a folder

    @property
    def result(self) -> Result:
        return Result(**{name: getattr(self, name) for name in Result.model_fields})
