"""A fact on its way through Check and Match."""

from dataclasses import dataclass

from selfverify.qaap.facts import Fact


@dataclass(frozen=True, slots=True)
class Checked:
    fact: Fact
    answer: str
    failed: str | None = None  # the first condition of Check that it failed
    claimed: Fact | None = None  # the fact before a date that its passage lacks was blanked
    doubt: str | None = None  # why it cannot make an answer verified
    score: float = 0.0
    rank: float = 0.0  # the score with hand-overs settled
