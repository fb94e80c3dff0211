"""Turn the raw values of one field into arguments of the field's type."""

import contextlib
import re
from collections.abc import Mapping
from datetime import date
from typing import Any, Literal, get_origin

from selfverify.records import chat
from selfverify.records.clean import NotClean, read_clean, read_clean_cells
from selfverify.records.tables import folded
from selfverify.records.types import choices, without_none
from selfverify.records.values import BadValue, Reader, nested_value
from selfverify.specs.model import Rule

PROMPT_NAMES = ("prompt", "question", "request", "instruction", "query", "input", "task", "problem")
_CHAT_IN_A_CELL = re.compile(r"""\[\s*\{\s*["'](role|content)["']""")


def is_text(kind: Any) -> bool:
    return without_none(kind) is str


def speaker(field: str, column: str) -> str:
    """Whose side of a conversation a text field takes."""
    return "user" if folded(field) in PROMPT_NAMES or folded(column) in PROMPT_NAMES else "assistant"


def read_column(
    rule: Rule, kind: Any, column: list[Any], *, cells: bool = False, role: str = "assistant"
) -> tuple[list[Any], bool]:
    """The values, with a BadValue in place of each that cannot be read, and whether there may be any such."""
    if cells and is_text(kind):
        column = list(map(chat_in_cell, column))
    with contextlib.suppress(NotClean):
        return (read_clean_cells if cells else read_clean)(column, kind), False
    # Text where no text belongs is read as a cell is, since data sets often store a list as its JSON.
    takes_text = any(option in (str, Any) or get_origin(option) is Literal for option in choices(kind))
    reader = Reader(inferred=rule.is_paragraph, cells=cells or not takes_text, date_order=rule.date_order)
    chat_role = role if is_text(kind) else None
    return [_read(raw, kind, reader, chat_role) for raw in column], True


def _read(raw: Any, kind: Any, reader: Reader, role: str | None) -> Any:
    if isinstance(raw, BadValue):
        return raw
    try:
        value = _built_in(raw)
        if role and not isinstance(value, str) and (conversation := chat.messages(value)):
            if (text := chat.last_text(conversation, role)) is None:
                raise BadValue(f"the messages end with no text from the {role}")
            return text
        return reader.read(value, kind)
    except BadValue as problem:
        return problem
    except RecursionError:
        return BadValue("is nested too deeply")


def chat_in_cell(cell: Any) -> Any:
    """A list of messages that was saved in a table as its JSON. Any other value stays as it is."""
    if isinstance(cell, str) and _CHAT_IN_A_CELL.match(cell) and chat.messages(value := nested_value(cell)):
        return value
    return cell


def _built_in(value: Any) -> Any:
    """NumPy's and pandas' values as Python's own, with None for their NaN and NaT."""
    if type(value) in (str, int, bool):
        return value
    if isinstance(value, Mapping):
        return {key: _built_in(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return [_built_in(item) for item in value]
    if isinstance(value, float | date) and value != value:
        return None
    if hasattr(value, "to_pydatetime"):
        return value.to_pydatetime()
    return _built_in(value.tolist()) if hasattr(value, "tolist") else value
