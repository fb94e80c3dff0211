"""What a review takes and gives."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, Self

from pydantic import Field

from selfverify._internal.base import Frozen
from selfverify.records.types import show, show_call
from selfverify.records.values import as_json, read_plain
from selfverify.scoring.verdicts import Clause
from selfverify.specs import Rule


class Proposal(Frozen):
    """An edge case from a model that has not seen the code."""

    arguments: tuple[Any, ...]
    expected: Any = None  # the model's own verdict, if it gave one
    about: str = ""
    by: str = "a model that read only the rule"  # whose verdict that is


class Question(Frozen):
    """An input whose right result would say much. The reply is that result, or one of the three constants."""

    INVALID: ClassVar[object] = object()
    NOT_APPLICABLE: ClassVar[object] = object()
    SKIP: ClassVar[object] = object()

    args: dict[str, Any]  # by name, as JSON values
    answer: Any  # the code's, as a JSON value; None if it gave none
    summary: str = ""  # what is special about the input
    doubt: str = ""  # why it is asked; empty if it is only that samples disagree
    sentence: str | None = None  # of the rule, if one is known to bear on it
    error: str | None = None  # why the code gave no answer; continues "the code ..."
    applies: bool = True  # False if the code says that the rule does not apply to the input
    turns: tuple[int, ...] = ()  # of a conversation, from 0: those that the code's clauses point to

    # For whoever answers in Python. These are not stored.
    rule: Rule = Field(exclude=True, repr=False)
    arguments: tuple[Any, ...] = Field(exclude=True, repr=False)
    options: tuple[Any, ...] = Field(exclude=True, repr=False)  # results that code gave, `answer` first

    @classmethod
    def about(cls, rule: Rule, arguments: tuple[Any, ...], options: Sequence[Any], **details: Any) -> Self:
        """`details` are its other fields, such as the summary."""
        if len(options) == 1 and isinstance(options[0], bool):
            options = (options[0], not options[0])
        shown = {"args": rule.reader.as_record(arguments), "answer": as_json(options[0]) if options else None}
        return cls.model_validate({"rule": rule, "arguments": arguments, "options": options, **shown, **details})

    def __str__(self) -> str:
        options = " or ".join(map(show, self.options)) or "the code fails on this. What is the result"
        return f"{show_call(self.rule.name, self.arguments)}: {options}?"


class Pinned(Frozen):
    """How much of the code the labelled records hold in place."""

    edits: int = 0  # small edits of the code that change its answer on some input
    told_apart: int = 0  # those that change it on a labelled record
    missed: tuple[str, ...] = ()  # the first few of the others
    branches: int = 0  # outcomes of its conditions that some input brings about
    reached: int = 0  # those that a labelled record does


class Review(Frozen):
    questions: tuple[Question, ...] = ()
    unasked: tuple[Question, ...] = ()  # past the limit: more inputs that the code passes against a proposal's verdict
    pinned: Pinned = Pinned()
    skipped: str | None = None  # why the review is empty or incomplete

    @classmethod
    def stored(cls, data: Mapping[str, Any] | None, rule: Rule) -> Self:
        """The review that a lock holds. `rule` is the one that was reviewed."""
        data = data or {}
        lists = {key: [_stored_question(each, rule) for each in data.get(key, ())] for key in ("questions", "unasked")}
        return cls.model_validate({**data, **lists})


def cited(clauses: Iterable[Clause]) -> str:
    """Each sentence once, with all its particulars. A sentence comes once for each turn that it is tested on."""
    particulars: dict[str, list[str]] = {}
    for clause in clauses:
        particulars.setdefault(clause.sentence, []).extend(filter(None, [clause.particulars]))
    return "; ".join(
        f"{sentence} ({'; '.join(found)})" if found else sentence for sentence, found in particulars.items()
    )


def _stored_question(data: Mapping[str, Any], rule: Rule) -> Question:
    details = {key: value for key, value in data.items() if key not in ("args", "answer")}
    options = [] if data.get("error") else [read_plain(data["answer"], rule.returns)]
    return Question.about(rule, rule.reader.read_one(data["args"]), options, **details)
