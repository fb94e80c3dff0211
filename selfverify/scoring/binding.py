"""The one path from a record to its verdict: find the rule's fields, read them by type, and call the code."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from selfverify.errors import InputError
from selfverify.records import chat
from selfverify.records.columns import FieldSources, Row
from selfverify.records.reader import Read, RecordReader, chat_in_cell
from selfverify.records.values import BadValue, CutOff
from selfverify.scoring.grading import Arguments, Grader
from selfverify.scoring.verdicts import CUT_OFF, Verdict, failure, no_verdict


@dataclass(frozen=True)
class Binding:
    """A rule's running code, and how its fields are taken from someone's rows."""

    grader: Grader
    reader: RecordReader
    sources: FieldSources = field(default_factory=FieldSources)

    @classmethod
    def of(cls, grader: Grader) -> "Binding":
        """A rule that can only pass by giving the right value has that value as one more field."""
        rule = grader.rule
        needs_label = grader.scale == "value"
        return cls(grader, rule.reader.with_field(grader.spec.label, rule.returns) if needs_label else rule.reader)

    def __reduce__(self) -> tuple[Any, ...]:
        """Record types are made at run time and cannot be pickled, so the copy takes them from its own spec."""
        return _unpickled, (self.grader, replace(self.reader, fields=dict.fromkeys(self.fields)), self.sources)

    @property
    def name(self) -> str:
        return self.grader.name

    @property
    def fields(self) -> Mapping[str, Any]:
        """With their types."""
        return self.reader.fields

    def values_only(self) -> "Binding":
        """For a caller that wants what the rule returns, and has no right value to compare it with."""
        return replace(self, reader=self.grader.rule.reader)

    def reading(self, sources: FieldSources) -> "Binding":
        """A fixed value that is wrong would spoil every row, so it is refused here."""
        for name, raw in sources.values.items():
            try:
                self.reader.read_value(name, raw)
            except BadValue as problem:
                raise InputError(f"The value of {problem.described}.") from None
        return replace(self, sources=sources)

    def reading_from(self, name: str, column: str) -> "Binding":
        return replace(self, sources=replace(self.sources, columns={**self.sources.columns, name: column}))

    def located(self, rows: Sequence[Row]) -> "Binding":
        """A reply that has no column of its own is taken from the only column of chats."""
        reply = self.reader.reply
        if reply is None or reply in self.sources.columns or self.sources.finds(reply, rows):
            return self
        chats = [name for name, value in rows[0].items() if chat.has_reply(chat.messages(chat_in_cell(value)) or ())]
        return self.reading_from(reply, chats[0]) if len(chats) == 1 else self

    def settled(self, rows: Sequence[Row]) -> "Binding":
        """With the order of day and month, and the decimal mark, that the first rows of a file prove."""
        return replace(self, reader=self.reader.settled(rows, self.sources))

    def missing(self, rows: Sequence[Row]) -> list[str]:
        """The fields that none of the rows has."""
        return [name for name in self.fields if not self.sources.finds(name, rows)]

    def verdicts(
        self, rows: Sequence[Row], *, cells: bool = False, reasons: bool = True, trace: bool = False
    ) -> list[Verdict]:
        """With `cells`, the values are a table's text. The other options are those of a `Grader`."""
        return self.judge(self.read(rows, cells=cells), reasons=reasons, trace=trace)

    def read(self, rows: Sequence[Row], *, cells: bool = False) -> Read:
        return self.reader.read(rows, self.sources, cells=cells)

    def arguments(self, row: Row, *, cells: bool = False) -> Arguments:
        """What the code is given for this row. Raises BadValue."""
        return self.reader.read_one(row, self.sources, cells=cells)[: len(self.grader.rule.parameters)]

    def judge(self, read: Read, *, reasons: bool = True, trace: bool = False) -> list[Verdict]:
        count = len(self.grader.rule.parameters)
        calls = list(zip(*read.columns[:count], strict=True))
        expected = read.columns[count] if len(read.columns) > count else None
        verdicts = self.grader.verdicts(calls, expected, reasons=reasons, trace=trace)
        if not read.problems:
            return verdicts
        remaining = iter(verdicts)
        return [
            _unread(read.problems[at]) if at in read.problems else next(remaining)
            for at in range(len(verdicts) + len(read.problems))
        ]


def _unpickled(grader: Grader, reader: RecordReader, sources: FieldSources) -> Binding:
    kinds = Binding.of(grader).fields
    return Binding(grader, replace(reader, fields={name: kinds[name] for name in reader.fields}), sources)


def _unread(problem: BadValue) -> Verdict:
    return failure(CUT_OFF) if isinstance(problem, CutOff) else no_verdict(problem.described)
