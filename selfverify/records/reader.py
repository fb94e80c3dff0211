"""The one way in which raw records become a rule's typed arguments."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import Any, Literal, NamedTuple, Self, get_origin

from selfverify.records import chat, spellings
from selfverify.records.columns import PROMPT_NAMES, FieldSources, Row
from selfverify.records.spellings import DateOrder, DecimalMark, folded
from selfverify.records.types import choices, is_text, leaves, without_none
from selfverify.records.values import BadValue, Column, CutOff, ValueReader, as_json, built_in, nested_value

Arguments = tuple[Any, ...]

_BY_NAME = FieldSources()
_CHAT_IN_A_CELL = re.compile(r"""\[\s*\{\s*["']""")


class Read(NamedTuple):
    columns: list[Column]  # one for each field, without the rows that cannot be read
    problems: dict[int, BadValue]  # of those rows, by position

    @property
    def arguments(self) -> list[Arguments]:
        return list(zip(*self.columns, strict=True))


@dataclass(frozen=True)
class RecordReader:
    """How a rule's fields are read.

    The `reply` is the text under test. It is never converted or tidied, and it alone is cut down from a conversation to
    the assistant's last turn. It comes without the model's reasoning, unless the rule `sees_reasoning`.
    """

    fields: Mapping[str, Any]
    reply: str | None = None
    sees_reasoning: bool = False
    inferred: bool = False  # the types only say what some records held
    date_order: DateOrder | None = None
    decimal_mark: DecimalMark | None = None

    def read(self, rows: Sequence[Row], sources: FieldSources = _BY_NAME, *, cells: bool = False) -> Read:
        """Other keys are ignored. With `cells`, the values are a table's text.

        A row's problem is with its reply only if nothing else is wrong with it.
        """
        values = self._value_reader()
        columns = {name: self._column(name, sources.take(name, rows), values, cells) for name in self.fields}
        problems: dict[int, BadValue] = {}
        if values.has_zones:
            problems = _mixed_zones(columns)
        if values.may_be_bad:
            for name in sorted(columns, key=lambda name: name == self.reply):
                for at, value in enumerate(columns[name]):
                    if isinstance(value, BadValue):
                        problems.setdefault(at, value.under(f".{sources.path(name)}", name))
        if not problems:
            return Read(list(columns.values()), problems)
        kept = [[value for at, value in enumerate(column) if at not in problems] for column in columns.values()]
        return Read(kept, dict(sorted(problems.items())))

    def read_one(self, row: Row, sources: FieldSources = _BY_NAME, *, cells: bool = False) -> Arguments:
        """Raises BadValue."""
        read = self.read([row], sources, cells=cells)
        if read.problems:
            raise read.problems[0]
        return read.arguments[0]

    def read_value(self, field: str, raw: Any) -> Any:
        """Raises BadValue."""
        return replace(self, fields={field: self.fields[field]}).read_one({field: raw})[0]

    def read_label(self, raw: Any, kind: Any) -> Any:
        """A result as people write it, such as yes, PASS or 1 for true. Raises BadValue."""
        return self._value_reader().value(raw, kind, cells=True)

    def as_record(self, arguments: Arguments) -> dict[str, Any]:
        """The arguments by name, as a file would hold them."""
        return dict(zip(self.fields, map(as_json, arguments), strict=True))

    def with_field(self, name: str, kind: Any) -> Self:
        return replace(self, fields={**self.fields, name: kind})

    def with_reply(self, field: str) -> Self:
        return replace(self, reply=field)

    def settled(self, rows: Sequence[Row], sources: FieldSources = _BY_NAME) -> Self:
        """A reader for the file that starts with these rows.

        There, 25/04/2024 says how to read 01/04/2024, unless the spec says it, and 3,5 says how to read 1.200.
        """

        def texts(*kinds: Any) -> list[str]:
            names = [name for name, kind in self.fields.items() if set(choices(without_none(kind))) <= set(kinds)]
            taken = (value for name in names if name != self.reply for value in sources.take(name, rows))
            return [value for value in taken if isinstance(value, str)]

        return replace(
            self,
            date_order=self.date_order or spellings.evident_order_of(texts(date, datetime)),
            decimal_mark=self.decimal_mark or spellings.evident_mark(texts(int, float)),
        )

    def _value_reader(self) -> ValueReader:
        return ValueReader(inferred=self.inferred, date_order=self.date_order, decimal_mark=self.decimal_mark)

    def _column(self, name: str, column: Column, values: ValueReader, cells: bool) -> Column:
        kind = self.fields[name]
        if name != self.reply and not is_text(kind):
            return values.column(column, kind, cells=cells)
        if cells:
            column = list(map(chat_in_cell, column))
        all_text = set(map(type, column)) <= {str}
        if name != self.reply:
            return values.column(column if all_text else [_whole(raw, name) for raw in column], kind, cells=cells)
        if not all_text or (not self.sees_reasoning and any(map(chat.may_hold_reasoning, column))):
            column = list(map(self._reply, column))
        options = choices(kind)
        if str in options or Any in options or any(get_origin(option) is Literal for option in options):
            return self._unaltered(column, kind, values)
        # One reply says nothing about how another is spelt, so each is read alone.
        return [values.column([raw], kind, cells=cells)[0] for raw in column]

    def _reply(self, raw: Any) -> Any:
        value = raw if type(raw) is str else _built_in(raw)
        if reply := chat.reply_of(value):
            if self.sees_reasoning:
                return reply.whole
            return CutOff("the reply was cut off before its reasoning ended") if reply.cut_off else reply.text
        return BadValue("the messages hold no text from the assistant") if chat.messages(value) else value

    def _unaltered(self, column: Column, kind: Any, values: ValueReader) -> Column:
        if set(map(type, column)) <= {str}:
            return column
        strict = ValueReader(strict=True, inferred=self.inferred)  # the number 7 may have been written as 007
        column = [raw if type(raw) is str else strict.column([raw], kind)[0] for raw in column]
        values.may_be_bad |= strict.may_be_bad
        return column


def chat_in_cell(cell: Any) -> Any:
    """A conversation that was saved in a table as its JSON. Any other value stays as it is."""
    if isinstance(cell, str) and _CHAT_IN_A_CELL.match(cell):
        conversation = chat.messages(nested_value(cell))
        if conversation and chat.names_its_roles(conversation):
            return conversation
    return cell


def _whole(raw: Any, field: str) -> Any:
    """A text field takes all of a conversation. But a prompt that holds one request is that request."""
    if isinstance(raw, str) or not (conversation := chat.messages(_built_in(raw))):
        return raw
    request = chat.only_request(conversation) if folded(field) in PROMPT_NAMES else None
    return chat.as_text(conversation) if request is None else request


def _built_in(raw: Any) -> Any:
    try:
        return built_in(raw)
    except RecursionError:
        return BadValue("is nested too deeply")


def _mixed_zones(columns: dict[str, Column]) -> dict[int, BadValue]:
    """Python cannot compare a time that has a zone with one that has none."""
    problems = {}
    for at, row in enumerate(zip(*columns.values(), strict=True)):
        times = [(name, leaf) for name, value in zip(columns, row, strict=True) for leaf in leaves(value)]
        by_zone = {leaf.tzinfo is not None: name for name, leaf in times if isinstance(leaf, datetime)}
        if len(by_zone) == 2:
            message = f"has no time zone, but a time in {by_zone[True]} has one. Give a zone to all or to none"
            problems[at] = BadValue(message, f".{by_zone[False]}", by_zone[False])
    return problems
