"""Turn the raw values of one field into arguments of the field's type."""

from dataclasses import replace
from typing import Any

from selfverify.records.reader import chat_in_cell
from selfverify.records.types import is_text
from selfverify.specs.model import Rule

__all__ = ["chat_in_cell", "is_text", "read_column", "speaker"]


def speaker(field: str, column: str) -> str:
    return field


def read_column(
    rule: Rule, kind: Any, column: list[Any], *, cells: bool = False, role: str = ""
) -> tuple[list[Any], bool]:
    reader = replace(rule.reader, fields={role: kind})
    values = reader._value_reader()
    return reader._column(role, column, values, cells), values.may_be_bad
