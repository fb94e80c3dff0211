"""What changed between a winner and the one before it."""

from typing import Any, Literal

from selfverify._internal.base import Frozen

Source = Literal["labelled", "given", "generated"]

SHOWN = 8  # generated inputs that are listed
KEPT = 1000  # differences listed for one source; all are counted


class Outcome(Frozen):
    answer: Any = None  # a JSON value
    error: str | None = None  # why there is none


class Difference(Frozen):
    args: dict[str, Any]  # by name, as JSON values
    before: Outcome
    after: Outcome
    summary: str  # the record's file and line, or what is special about a generated input
    expected: Any = None  # its label, if it has one


class Comparison(Frozen):
    source: Source
    compared: int = 0
    changed: int = 0
    differences: tuple[Difference, ...] = ()  # in a file's order; of generated inputs, a few unlike each other
    left_out: int = 0  # records that one of the two cannot read
    problems: tuple[str, ...] = ()  # why, for the first few


class Rewording(Frozen):
    part: str  # such as "the paragraph"
    before: str  # empty if the part is new
    after: str


class FieldChange(Frozen):
    """A field that was added, removed, renamed or given another type. Each side is `name: type`."""

    before: str | None
    after: str | None


class Diff(Frozen):
    version: int = 1
    constraint: str
    before: str  # who wrote the earlier winner
    after: str
    same_code: bool
    english: tuple[Rewording, ...]
    fields: tuple[FieldChange, ...]
    comparisons: tuple[Comparison, ...]
