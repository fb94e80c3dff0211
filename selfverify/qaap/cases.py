"""A case: a parsed question with extracted facts, as it is written in a file."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, StrictInt

from selfverify._base import Frozen

_AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
_OneOrMany = BeforeValidator(lambda value: [value] if isinstance(value, str | int | float) else value)


class Passage(Frozen):
    source: Annotated[Literal["document", "model"], _AnyCase] = "document"
    text: str
    facts: tuple[dict[str, Any], ...] = ()
    id: str | StrictInt | None = None
    meta: dict[str, Any] | None = None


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
    args: dict[str, Any] | list[Any] | None = None
    expected: Any = None
    meta: dict[str, Any] | None = None
