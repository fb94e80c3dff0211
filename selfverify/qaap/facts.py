"""What crosses the pipeline's seams: a query, and facts that know where they came from."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

from selfverify.language.dates.period import Period
from selfverify.qaap.cases import Passage

AnswerKey = Literal["subject", "object"]
T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Anchor:
    """Another fact or an event that a question refers to, as in "after the merger", and its period once known."""

    name: str
    period: Period


@dataclass(frozen=True, slots=True)
class Span:
    """Characters of a passage, from `start` up to `end`."""

    passage: Passage
    index: int  # of the passage in its case
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.passage.text[self.start : self.end]


@dataclass(frozen=True, slots=True)
class Query:
    """What a question asks for: the side `answer_key` of a fact that meets each constraint."""

    subject: str | None
    relation: str | None
    object: str | None
    answer_key: AnswerKey
    values: Mapping[str, Any]  # by constraint: a Period, Anchor, Quantity, Place or plain value, or several by name
    written: Mapping[str, Any]  # as its case spells it

    @property
    def given(self) -> str:
        return (self.object if self.answer_key == "subject" else self.subject) or ""

    def asked(self, constraint: str, kind: type[T]) -> Iterator[T]:
        """The values of this kind that the question gives to a constraint."""
        value = self.values.get(constraint)
        return (part for part in (value.values() if isinstance(value, dict) else [value]) if isinstance(part, kind))


@dataclass(frozen=True, slots=True)
class Fact:
    """One thing that a passage is said to state."""

    subject: str | None
    relation: str | None
    object: str | None
    values: Mapping[str, Any]  # by the spec's field: a Period, Quantity, Place or plain value; None if it has none
    quote: str | None
    span: Span  # where the quote stands. It is empty if there is no quote, or the passage does not hold it
    written: Mapping[str, Any]  # as its case spells it
    periods: Mapping[str, Period] = field(init=False, compare=False)  # those of the values

    def __post_init__(self) -> None:
        object.__setattr__(self, "periods", {name: v for name, v in self.values.items() if isinstance(v, Period)})

    def answer(self, key: AnswerKey) -> str:
        return " ".join(((self.subject if key == "subject" else self.object) or "").split())

    def with_value(self, name: str, value: Any) -> "Fact":
        values = {**self.values, name: value}
        return Fact(self.subject, self.relation, self.object, values, self.quote, self.span, self.written)


def fold(text: str) -> str:
    """Two answers are the same if they fold alike. Tokenized text has a space before its marks: "T . B . Harms"."""
    return " ".join(text.casefold().split()).replace(" .", ".").replace(" ,", ",")
