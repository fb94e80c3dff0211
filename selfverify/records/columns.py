"""Find a rule's fields in someone else's rows: under another name, in another letter case, or deep inside a column."""

import difflib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from selfverify.records.spellings import folded
from selfverify.records.types import is_text
from selfverify.records.values import BadValue, key_for, nested_value

Row = Mapping[str, Any]

# What people call a model's text, the likeliest first.
REPLY_NAMES = ("reply", "completion", "response", "output", "generation", "modeloutput", "modelresponse", "text")
PROMPT_NAMES = ("prompt", "question", "request", "instruction", "query", "input", "task", "problem")
_ABSENT = object()
_LISTED_COLUMNS = 20


@dataclass(frozen=True)
class FieldSources:
    """Where each field comes from: a fixed value, a column or path, or else the column of its own name."""

    columns: Mapping[str, str] = field(default_factory=dict)
    values: Mapping[str, Any] = field(default_factory=dict)

    def path(self, name: str) -> str:
        return self.columns.get(name, name)

    def take(self, name: str, rows: Sequence[Row]) -> list[Any]:
        """The field in each row: None where it is absent, and a BadValue where two columns could be it."""
        if name in self.values:
            return [self.values[name]] * len(rows)
        path = self.path(name)
        try:
            return [row[path] for row in rows]
        except KeyError:
            found = [_follow(row, path) for row in rows]
            return [None if value is _ABSENT else value for value in found]

    def finds(self, name: str, rows: Sequence[Row]) -> bool:
        """Whether any of the rows has the field, even if only as null."""
        return name in self.values or any(_follow(row, self.path(name)) is not _ABSENT for row in rows)


def reply_field(fields: Mapping[str, Any]) -> str | None:
    """The one field that is named like a model's reply. Beside another text, `text` may as well be its source."""
    named = [name for name in fields if folded(name) in REPLY_NAMES]
    if sum(map(is_text, fields.values())) > 1:
        named = [name for name in named if folded(name) != "text"]
    return named[0] if len(named) == 1 else None


def column_for(name: str, row: Row) -> str | None:
    """The row's key for a field: the name itself, or the one that differs only in letter case, spaces and marks."""
    try:
        return name if name in row else key_for(name, tuple(row))
    except BadValue as problem:
        raise problem.under(f".{name}", name) from None


def steps(path: str) -> list[str]:
    """`choices[0].text` and `choices.0.text` are the same path."""
    return re.findall(r"[^.\[\]]+", path)


def column_names(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(str(key) for row in rows for key in row))


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(name[:60] for name in names[:_LISTED_COLUMNS])
    return shown + ", ..." * (len(names) > _LISTED_COLUMNS) or "none"


def likeliest_column(name: str, rows: Sequence[Row]) -> str | None:
    """For advice only: a key of that name one level down, another word for a reply, or a similar spelling."""
    for key, value in rows[0].items() if rows else ():
        inside = nested_value(value) if isinstance(value, str) else value
        if isinstance(inside, Mapping) and name in inside:
            return f"{key}.{name}"
    columns = column_names(rows)
    replies = [column for column in columns if folded(column) in REPLY_NAMES and folded(name) in REPLY_NAMES]
    return next(iter(replies or difflib.get_close_matches(name, columns, n=1, cutoff=0.72)), None)


def _follow(row: Row, path: str) -> Any:
    """A column whose own name has a dot in it comes before a path."""
    try:
        if (key := key_for(path, tuple(row))) is not None:
            return row[key]
        value: Any = row
        for step in steps(path) or [path]:
            value = _inside(value, step)
        return value
    except BadValue as problem:
        return BadValue(str(problem))


def _inside(value: Any, step: str) -> Any:
    if isinstance(value, str):
        value = nested_value(value)
    elif hasattr(value, "tolist"):  # a list that was read from Parquet
        value = value.tolist()
    if isinstance(value, Mapping) and (key := key_for(step, tuple(value))) is not None:
        return value[key]
    if isinstance(value, list | tuple) and re.fullmatch(r"-?\d{1,9}", step) and -len(value) <= int(step) < len(value):
        return value[int(step)]
    return _ABSENT
