"""What a review takes and gives."""

from typing import Any

from selfverify._internal.base import Frozen


class Proposal(Frozen):
    """An edge case from a model that has not seen the code."""

    arguments: tuple[Any, ...]
    expected: Any = None  # the model's own verdict, if it gave one
    about: str = ""


class Question(Frozen):
    args: dict[str, Any]  # by name, as JSON values
    answer: Any  # the code's; None if it gave none
    summary: str
    doubt: str
    sentence: str | None = None  # of the rule, if one is known to bear on it
    error: str | None = None  # why the code gave no answer; continues "the code ..."


class Pinned(Frozen):
    """How much of the code the labelled records hold in place."""

    edits: int = 0  # small edits of the code that change its answer on some input
    told_apart: int = 0  # those that change it on a labelled record
    branches: int = 0  # outcomes of its conditions that some input brings about
    reached: int = 0  # those that a labelled record does


class Review(Frozen):
    questions: tuple[Question, ...] = ()
    pinned: Pinned = Pinned()
    skipped: str | None = None  # why the review is empty or incomplete
