"""A record: one flat row of a user's file, whose fields are the arguments of a rule."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from selfverify.records.tables import folded
from selfverify.records.values import BadValue, Reader
from selfverify.specs.model import Rule


def column_for(name: str, row: Mapping[str, Any]) -> str | None:
    """The row's key for a field: the name itself, or the one that differs only in letter case, spaces and marks."""
    if name in row:
        return name
    found = [key for key in row if folded(key) == folded(name)]
    if len(found) > 1:
        raise BadValue(f'both "{found[0]}" and "{found[1]}" could be this field', f".{name}")
    return found[0] if found else None


def read_arguments(rule: Rule, row: Mapping[str, Any], *, cells: bool = False) -> tuple[Any, ...]:
    """Other keys are ignored. With `cells`, the values are a table's text. Raises BadValue."""
    reader = Reader(inferred=rule.is_paragraph, cells=cells, date_order=rule.date_order)
    arguments = []
    for name, kind in rule.parameters.items():
        column = column_for(name, row)
        arguments.append(reader.read_at(f".{name}", None if column is None else row[column], kind))
    return tuple(arguments)


def read_label(rule: Rule, raw: Any) -> Any:
    """A result of the rule as people write it, such as yes, PASS or 1 for true. Raises BadValue."""
    return Reader(inferred=rule.is_paragraph, cells=True, date_order=rule.date_order).read(raw, rule.returns)


def is_blank(raw: Any) -> bool:
    """Whether a label was left out."""
    return raw is None or (isinstance(raw, str) and not raw.strip())


def as_json(value: Any) -> Any:
    """The value as a record's file would hold it."""
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, dict):
        return {key: as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    return value


def as_record(rule: Rule, arguments: tuple[Any, ...]) -> dict[str, Any]:
    """The inverse of `read_arguments`."""
    return dict(zip(rule.parameters, map(as_json, arguments), strict=True))
