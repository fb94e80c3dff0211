"""What a case gives."""

from typing import Any, Literal

from selfverify._base import Frozen
from selfverify.qaap.cases import Case

Status = Literal["verified", "ambiguous", "unverified", "none", "error"]


class Sourced(Frozen):
    """A fact as its case wrote it, and where it came from."""

    fact: dict[str, Any]
    quote: str | None = None
    source: Literal["document", "model"]
    passage: int  # its index in the case
    id: str | int | None = None  # the passage's, as is `meta`
    meta: dict[str, Any] | None = None


class Candidate(Sourced):
    """A fact that passed Check. `note` says why it cannot make an answer verified."""

    answer: str
    score: float
    note: str | None = None


class Dropped(Sourced):
    condition: str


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


class Answer(Result):
    """A result, with the case that it came from and a message for each document that could not be read."""

    case: Case
    problems: tuple[str, ...] = ()
