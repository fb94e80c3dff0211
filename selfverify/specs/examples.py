"""A paragraph's records, which are kept beside its spec.md as JSON Lines."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from selfverify.errors import SpecError
from selfverify.records.columns import column_for
from selfverify.records.files import read_rows
from selfverify.records.inference import ExampleRow
from selfverify.records.values import BadValue, as_json, is_blank
from selfverify.specs.model import LABEL, Example, Rule
from selfverify.specs.signatures import require_consistent

RECORDS, FILE_BYTES = 20_000, 64 << 20
SOURCE = "_from"  # the file and line that a record was copied from; a reply to a question has none
INVALID = "_invalid"  # marks what the user said is no valid input


def rows_of(path: Path, *, columns: Iterable[str] = ()) -> Iterator[ExampleRow]:
    """Every row, or SpecError at the first that cannot be read."""
    if path.is_file() and path.stat().st_size > FILE_BYTES:
        raise SpecError(f"{path}: larger than the limit of {FILE_BYTES:,} bytes. A few dozen records are enough.")
    for count, record in enumerate(read_rows(path, columns=list(columns)), 1):
        if record.problem:
            raise SpecError(f"{path}:{record.line}: {record.problem.rstrip('.')}.")
        if count > RECORDS:
            raise SpecError(f"{path}: more than the limit of {RECORDS:,} records. A few dozen are enough.")
        yield ExampleRow(f"{path}:{record.line}", record.data, record.cells)


def with_examples(rule: Rule, rows: Iterable[ExampleRow], label: str) -> Rule:
    examples, unlabelled = [], []
    for row in rows:
        arguments, example = read_row(rule, row, label)
        if example:
            examples.append(example)
        else:
            unlabelled.append(arguments)
    require_consistent(examples)
    return rule.model_copy(update={"examples": tuple(examples), "unlabelled": tuple(unlabelled)})


def read_row(rule: Rule, row: ExampleRow, label: str) -> tuple[tuple[Any, ...], Example | None]:
    """The row's arguments, and its example if it has a label."""
    where = f"{row.where} (from {row.data[SOURCE]})" if SOURCE in row.data else row.where
    try:
        arguments = rule.reader.read_one(row.data, cells=row.cells)
        column = column_for(label, row.data) or (LABEL if LABEL not in rule.parameters else label)
    except BadValue as error:
        raise SpecError(f"{where}: {error.described}.") from None
    if row.data.get(INVALID):
        return arguments, Example(rule=rule.name, arguments=arguments, valid=False, where=where)
    if is_blank(row.data.get(column)):
        return arguments, None
    try:
        expected = rule.reader.read_label(row.data[column], rule.returns)
    except BadValue as error:
        raise SpecError(f"{where}: {column}: {error}.") from None
    return arguments, Example(rule=rule.name, arguments=arguments, expected=expected, where=where)


def as_row(rule: Rule, arguments: tuple[Any, ...], example: Example | None, label: str) -> dict[str, Any]:
    """The inverse of `read_row`."""
    record = rule.reader.as_record(arguments)
    if example is None:
        return record
    return record | ({label: as_json(example.expected)} if example.valid else {INVALID: True})


def as_lines(rows: Iterable[dict[str, Any]]) -> bytes:
    """Half an emoji is no UTF-8, and is written as the escape that JSON has for it."""
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode("utf-8", "backslashreplace")
