"""A case: a parsed question with extracted facts, as it is written in a file."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, StrictInt

from selfverify._internal.base import Frozen
from selfverify.language.dates.period import PartialDate
from selfverify.language.text.asking import Wanted

_AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
_OneOrMany = BeforeValidator(lambda value: [value] if isinstance(value, str | int | float) else value)
_AsText = BeforeValidator(lambda value: str(value) if type(value) in (int, float) else value)

MAX_PASSAGES = 200  # that are read for one question, unless the user says otherwise
DATE_KEYS = ("effective", "effective_date", "date")


class Passage(Frozen):
    source: Annotated[Literal["document", "model"], _AnyCase] = "document"
    text: str
    facts: tuple[dict[str, Any], ...] = ()
    id: str | StrictInt | None = None
    meta: dict[str, Any] | None = None
    entries: tuple[StrictInt, ...] = ()  # where in `text` each entry of a log starts. An entry is one piece of evidence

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


class Coverage(Frozen):
    """How much of the sources was read for a question, in passages."""

    read: int
    total: int
    ruled_out: int = 0  # by the question's dates and names
    gap: str | None = None  # why a fact may have been missed
    is_searched: bool = False  # a retriever or a wiki gave the passages, and may have more

    @property
    def unread(self) -> int:
        """Those that could hold a fact."""
        return self.total - self.read - self.ruled_out

    def __str__(self) -> str:
        return f"read {self.read:,} of {self.total:,} passage{'' if self.total == 1 else 's'}"


class UnreadVersion(Frozen):
    """A gap in the reading, as the cases that were stored before `Coverage` give it."""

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
    wants: Wanted | None = None  # by default, what the question's wording asks for
    events: bool = False  # its facts happen at a moment, and do not last
    today: str | None = None  # an event that is dated later has not happened
    coverage: Coverage | None = None  # with none, the passages are all that there is
    reading: tuple[str, ...] = ()  # how the question's dates and amounts were read
    unread: tuple[str, ...] = ()  # what was not understood. With any, no answer is verified
    unread_versions: tuple[UnreadVersion, ...] = ()
    direct_answer: str | None = None  # the model's own, from reading the documents. Empty if it found none
    choice: str | None = None  # the model's, where the dates do not decide
    claim: Annotated[str | None, _AsText] = None  # an answer from elsewhere, to be audited
    args: dict[str, Any] | list[Any] | None = None
    expected: Any = None
    meta: dict[str, Any] | None = None
