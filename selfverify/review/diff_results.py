"""What changed between a winner and the one before it."""

from typing import Any, Literal

from selfverify._internal.base import Frozen
from selfverify.records.types import same

Source = Literal["labelled", "given", "generated"]

NOT_APPLICABLE = "does not apply"
SHOWN = 8  # generated inputs that are listed
KEPT = 1000  # differences listed for one source; all are counted


class Outcome(Frozen):
    answer: Any = None  # a JSON value
    error: str | None = None  # why there is none
    applies: bool = True  # False if the verifier says that the rule does not apply
    unmet: tuple[str, ...] = ()  # if it fails: each clause, or condition of the code, that decided so
    reason: str | None = None  # the same, with the values that matter
    turns: tuple[int, ...] = ()  # of a conversation, from 0: those that the reason points to

    @property
    def verdict(self) -> str:
        """In a word or two."""
        if self.error:
            return "no answer"
        if not self.applies:
            return NOT_APPLICABLE
        return ("passes" if self.answer else "fails") if isinstance(self.answer, bool) else "another value"

    def fits(self, label: Any) -> bool | None:
        """None if there is no label of a kind that can be compared."""
        if label == NOT_APPLICABLE:
            return not self.applies
        if isinstance(label, bool) and not self.applies:
            return label
        return same(self.answer, label) if isinstance(label, bool | int | float) else None


class Difference(Frozen):
    args: dict[str, Any]  # by name, as JSON values
    before: Outcome
    after: Outcome
    summary: str  # the record's file and line, or what is special about a generated input
    expected: Any = None  # its label, if it has one

    @property
    def cause(self) -> "Cause":
        unmet = self.after.unmet or self.before.unmet
        return Cause(before=self.before.verdict, after=self.after.verdict, clause="; ".join(unmet) or None)


class Cause(Frozen):
    """What some differences have in common: how the verdict turned, and the clause that one of the two fails."""

    before: str
    after: str
    clause: str | None


class Comparison(Frozen):
    source: Source
    rule: str | None = None  # which one, where many rules go by one name
    compared: int = 0
    changed: int = 0
    differences: tuple[Difference, ...] = ()  # in a file's order; of generated inputs, a few unlike each other
    causes: tuple[tuple[Cause, int], ...] = ()  # of all that changed, each with its count, the commonest first
    now_right: int = 0  # of those that changed and have a label
    now_wrong: int = 0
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


class RuleChange(Frozen):
    """A rule that a policy has gained or lost."""

    rule: str
    change: Literal["added", "dropped", "set aside"]
    sentences: tuple[str, ...]


class Diff(Frozen):
    version: int = 1
    constraint: str
    before: str  # who wrote the earlier winner
    after: str
    same_code: bool
    english: tuple[Rewording, ...]
    fields: tuple[FieldChange, ...]
    comparisons: tuple[Comparison, ...]
    rules: tuple[RuleChange, ...] = ()
