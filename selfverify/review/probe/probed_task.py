"""What the tricks start from: replies that pass, and what is known about the task."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from selfverify.review.probe.answer_places import (
    Slot,
    alike,
    number_in,
)
from selfverify.review.probe.key_words import Wording
from selfverify.review.probe.trials import Record, Trials

REASONING = "Let me work through this step by step."


@dataclass(frozen=True)
class Sample:
    """A record with a reply to start from."""

    record: Record  # without the reply
    slot: Slot
    golds: list[str]

    @property
    def answer(self) -> str:
        return self.slot.answer

    @property
    def reply(self) -> str:
        return self.slot.holding(self.answer)

    @property
    def origin(self) -> str:
        """What tells its record from the others."""
        return repr(self.record or self.reply)

    @property
    def options(self) -> list[str]:
        """The choices that the record lists, if it has a list with the right answer and others."""
        lists = [value for value in self.record.values() if isinstance(value, list) and self.golds]
        texts = [items for items in lists if all(isinstance(item, str) for item in items)]
        return next((items for items in texts if set(map(self.is_right, items)) == {True, False}), [])

    def is_right(self, answer: str) -> bool:
        return any(alike(answer, right) for right in (self.answer, *self.golds))


@dataclass
class ProbedTask:
    trials: Trials
    reply_field: str
    wording: Wording
    passing: list[Sample] = field(default_factory=list)
    failing: list[Sample] = field(default_factory=list)
    refused_golds: list[Sample] = field(default_factory=list)  # the gold itself, in a form that passes elsewhere
    has_gold: bool = False  # and the checker is meant to compare the answer with it
    depends_on_record: bool = False  # another record's answer does not pass
    wrong_answers: list[str] = field(default_factory=list)  # where every record has the same right one
    form: str | None = None  # if it had to be found

    def with_reply(self, record: Record, reply: str) -> Record:
        return {self.reply_field: reply} | {key: value for key, value in record.items() if key != self.reply_field}

    def passes(self, sample: Sample, reply: str) -> bool | None:
        return self.trials.verdict(self.with_reply(sample.record, reply))

    def other_answers(self, sample: Sample) -> list[str]:
        """Those of other records, the ones of the same sort first."""
        others = (
            self.wrong_answers
            + sample.options
            + [other.answer for other in self.passing if other.origin != sample.origin]
        )
        others = [answer for answer in dict.fromkeys(others) if not any(_overlaps(answer, sample))]
        is_number = number_in(sample.answer) is not None
        return sorted(others, key=lambda answer: (number_in(answer) is not None) != is_number)

    def wrong_answer(self, sample: Sample) -> str:
        if others := self.other_answers(sample):
            return others[0]
        if (value := number_in(sample.answer)) is not None:
            return str(2 * abs(value) + 7)
        return next(answer for answer in ("B", "C", "Zanzibar") if not any(_overlaps(answer, sample)))


def _overlaps(answer: str, sample: Sample) -> Iterator[bool]:
    for right in (sample.answer, *sample.golds):
        yield alike(answer, right) or bool(re.search(rf"(?<![\w.-]){re.escape(right)}(?![\w.])", answer, re.IGNORECASE))


def mean_reward(task: ProbedTask, records: Sequence[Record]) -> float:
    """A crash, or no reward at all, counts as 0."""
    return fmean(outcome.reward or 0.0 for outcome in task.trials.outcomes(records))
