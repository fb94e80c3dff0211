"""A fact on its way through Check and Match."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from selfverify.language.dates.period import Side
from selfverify.qaap.facts import Fact, fold


class Checked(NamedTuple):
    fact: Fact
    answer: str
    # What its passage says:
    evidence: str = ""  # the sentence, or sentences, that state it
    position: int | None = None  # where they start. None if the passage never names the answer
    until: int = 0  # and where they end
    shown: str | None = None  # its quote, if the fact gave none or the evidence goes beyond it
    unwritten: tuple[tuple[str, Side], ...] = ()  # by field, the dates whose years the passage does not spell out
    doubt: str | None = None  # why it cannot make an answer verified
    # What Check found:
    failed: str | None = None  # the first condition that it failed
    claimed: Fact | None = None  # the fact before a date that its passage lacks was blanked
    # What the documents' versions and Match found:
    bounded: Fact | None = None  # the fact with the end that a later document implies. It rules out, and does not rank
    score: float = 1.0
    rank: float = 1.0  # the score with hand-overs settled
    excluded_by: Literal["stated", "implied"] | None = None  # the kind of value that gave it a score of 0
    lacks: str | None = None  # the field that a constraint needs, if it scored 0 with no value there

    @property
    def is_closed(self) -> bool:
        """Whether it states both ends of each of its periods."""
        return all(period.is_closed for period in self.fact.periods.values())

    def with_value(self, name: str, value: Any) -> "Checked":
        return self._replace(fact=self.fact.with_value(name, value))

    def doubted(self, doubt: str | None) -> "Checked":
        """The first doubt stands."""
        return self if self.doubt or not doubt else self._replace(doubt=doubt)


def distinct_answers(facts: Iterable[Checked]) -> list[str]:
    answers: dict[str, str] = {}
    for checked in facts:
        answers.setdefault(fold(checked.answer), checked.answer)
    return list(answers.values())
