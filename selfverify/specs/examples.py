"""A paragraph's records, which are kept beside its spec.md as JSON Lines."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from selfverify._internal.replacing import replacing
from selfverify.errors import SpecError
from selfverify.records.columns import column_for
from selfverify.records.files import read_rows
from selfverify.records.inference import ExampleRow
from selfverify.records.reader import Arguments
from selfverify.records.spellings import does_not_apply
from selfverify.records.values import BadValue, CutOff, as_json, is_blank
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


class ReadRow(NamedTuple):
    row: ExampleRow
    arguments: Arguments | None  # None for a reply that was cut off, which fails without a verifier's say
    example: Example | None  # if it has a label


def with_examples(rule: Rule, rows: Iterable[ExampleRow], label: str) -> Rule:
    read = read_examples(rule, list(rows), label)
    examples = tuple(example for _, _, example in read if example and example.applies)
    not_applicable = tuple(example.arguments for _, _, example in read if example and not example.applies)
    unlabelled = tuple(arguments for _, arguments, example in read if arguments is not None and not example)
    return rule.model_copy(update={"examples": examples, "unlabelled": unlabelled, "not_applicable": not_applicable})


def read_examples(rule: Rule, rows: Sequence[ExampleRow], label: str) -> list[ReadRow]:
    """The rows of one file. Raises SpecError at the first that does not fit the rule, or contradicts another."""
    data = [row.data for row in rows]
    reader = rule.reader.settled(data)
    read = reader.read(data, cells=bool(rows) and rows[0].cells)
    readable, found = iter(read.arguments), []
    for at, row in enumerate(rows):
        where = f"{row.where} (from {row.data[SOURCE]})" if SOURCE in row.data else row.where
        problem = read.problems.get(at)
        try:
            if problem and not isinstance(problem, CutOff):
                raise problem
            arguments = () if problem else next(readable)
            example = _example(rule, row, arguments, label, where)
            if problem and example and example.expected:
                raise problem
        except BadValue as error:
            raise SpecError(f"{where}: {error.described}.") from None
        found.append(ReadRow(row, None, None) if problem else ReadRow(row, arguments, example))
    require_consistent([example for _, _, example in found if example])
    return found


def _example(rule: Rule, row: ExampleRow, arguments: Arguments, label: str, where: str) -> Example | None:
    column = column_for(label, row.data) or (LABEL if LABEL not in rule.parameters else label)
    if row.data.get(INVALID):
        return Example(rule=rule.name, arguments=arguments, valid=False, where=where)
    if is_blank(row.data.get(column)):
        return None
    if rule.returns is bool and does_not_apply(row.data[column]):
        return Example(rule=rule.name, arguments=arguments, applies=False, where=where)
    try:
        expected = rule.reader.read_label(row.data[column], rule.returns)
    except BadValue as error:
        raise error.under(f".{column}") from None
    return Example(rule=rule.name, arguments=arguments, expected=expected, where=where)


def as_row(rule: Rule, arguments: Arguments, example: Example | None, label: str) -> dict[str, Any]:
    """The record as the spec's own file holds it."""
    record = rule.reader.as_record(arguments)
    if example is None:
        return record
    if not example.applies:
        return record | {label: "n/a"}
    return record | ({label: as_json(example.expected)} if example.valid else {INVALID: True})


def as_lines(rows: Iterable[dict[str, Any]]) -> bytes:
    """Half an emoji is no UTF-8, and is written as the escape that JSON has for it."""
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode("utf-8", "backslashreplace")


def write(path: Path, content: bytes) -> None:
    with replacing(path) as staged:
        staged.write_bytes(content)
