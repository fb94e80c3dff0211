"""A case: a parsed question with extracted facts, as it is written in a file."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, StrictInt

from selfverify._internal.base import Frozen
from selfverify.language.dates.period import PartialDate

_AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
_OneOrMany = BeforeValidator(lambda value: [value] if isinstance(value, str | int | float) else value)
_AsText = BeforeValidator(lambda value: str(value) if type(value) in (int, float) else value)

DATE_KEYS = ("effective", "effective_date", "date")


class Passage(Frozen):
    source: Annotated[Literal["document", "model"], _AnyCase] = "document"
    text: str
    facts: tuple[dict[str, Any], ...] = ()
    id: str | StrictInt | None = None
    meta: dict[str, Any] | None = None

    @property
    def date(self) -> Any:
        """That of its document, as its `meta` has it."""
        return next(filter(None, map(self.meta.get, DATE_KEYS)), None) if self.meta else None

    @property
    def dated(self) -> PartialDate | None:
        """That date, if it can be read."""
        try:
            return PartialDate.read(self.date)
        except ValueError:
            return None


class UnreadVersion(Frozen):
    """A dated document that bears on the question, and of which nothing was read."""

    source: str
    date: str


class Case(Frozen):
    id: str | StrictInt | None = None
    question: str | None = None
    constraint: Annotated[tuple[str, ...], _OneOrMany, Field(min_length=1)]
    answer_key: Annotated[Literal["subject", "object"] | None, _AnyCase] = None
    query: dict[str, Any] | None = None
    passages: tuple[Passage, ...] | None = None
    answers: Annotated[tuple[str | StrictInt | float, ...] | None, _OneOrMany] = None
    reading: tuple[str, ...] = ()  # how the question's dates and amounts were read
    unread: tuple[str, ...] = ()  # what was not understood. With any, no answer is verified
    unread_versions: tuple[UnreadVersion, ...] = ()
    direct_answer: str | None = None  # the model's own, from reading the documents. Empty if it found none
    choice: str | None = None  # the model's, where the dates do not decide
    claim: Annotated[str | None, _AsText] = None  # an answer from elsewhere, to be audited
    args: dict[str, Any] | list[Any] | None = None
    expected: Any = None
    meta: dict[str, Any] | None = None
