"""The error that a field type raises, under the name that the manual gives it."""

from collections.abc import Mapping
from typing import Any

from selfverify.records.columns import column_for
from selfverify.records.values import BadValue, as_json, is_blank
from selfverify.specs.model import Rule

__all__ = ["BadValue", "as_json", "as_record", "column_for", "is_blank", "read_arguments", "read_label"]


def read_arguments(rule: Rule, row: Mapping[str, Any], *, cells: bool = False) -> tuple[Any, ...]:
    return rule.reader.read_one(row, cells=cells)


def read_label(rule: Rule, raw: Any) -> Any:
    return rule.reader.read_label(raw, rule.returns)


def as_record(rule: Rule, arguments: tuple[Any, ...]) -> dict[str, Any]:
    return rule.reader.as_record(arguments)
