"""Read records from a file, one at a time. A bad record is reported and the rest still come."""

import codecs
import io
import json
import sys
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeVar, cast

from selfverify._internal.base import Frozen
from selfverify.errors import InputError
from selfverify.records import binary_files
from selfverify.records.spellings import finite
from selfverify.records.tables import TableRow, read_sheets, read_table

RECORD_CHARACTERS = 8 << 20
ARRAY_CHARACTERS = 256 << 20
DEEPEST = 100  # levels of nesting; much deeper, and a record could not be pickled for a worker
_TOO_LONG = f"the record is longer than the limit of {RECORD_CHARACTERS:,} characters"


class Stored(Frozen):
    format: int


M = TypeVar("M", bound=Stored)


class Record(NamedTuple):
    line: int
    data: Any = None
    problem: str | None = None
    cells: bool = False  # every value is a table's text, so "3" may be a number
    size: int = 0  # characters, for whoever must bound a batch


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(result := dict(pairs)) < len(pairs):
        keys = [key for key, _ in pairs]
        raise ValueError(f'the key "{next(key for key in keys if keys.count(key) > 1)}" is given twice')
    return result


def _not_a_number(name: str) -> None:
    raise ValueError(f"{name} is not a JSON value; write null")


_decoder = json.JSONDecoder(object_pairs_hook=_unique, parse_constant=_not_a_number, parse_float=finite)


def open_text(path: Path, *, newline: str | None = None) -> IO[str]:
    """`-` is stdin, and a .gz or .gzip file is unpacked. Bytes that are not UTF-8 spoil only their record."""
    options: dict[str, Any] = {"encoding": "utf-8-sig", "errors": "surrogateescape", "newline": newline}
    try:
        if path.suffix.lower() in (".gz", ".gzip"):
            import gzip

            return cast(IO[str], gzip.open(path, "rt", **options))
        stdin = str(path) == "-"
        return cast(IO[str], open(sys.stdin.fileno(), closefd=False, **options) if stdin else path.open(**options))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None


def read_records(path: Path) -> Iterator[Record]:
    """JSON Lines, or JSON that spreads over lines: an array of records, or records one after another."""
    try:
        with open_text(path) as file:
            yield from _json_records(file, path)
    except (OSError, EOFError) as error:
        raise InputError(f"{path}: {error}.") from None


def read_rows(path: Path, *, columns: Collection[str] = ()) -> Iterator[Record]:
    """The rows of JSON Lines, JSON, CSV, TSV, Parquet or Excel. Each has a dict as its `data`, or else a `problem`.

    `columns` are names that the caller expects. They help to find a table's header, and none of them has to be there.
    """
    try:
        if path.suffix.lower() in binary_files.PARQUET:
            yield from (Record(number, row, size=size) for number, row, size in binary_files.parquet_rows(path))
            return
        if path.suffix.lower() in binary_files.WORKBOOKS:
            yield from map(_table_record, read_sheets(binary_files.sheets(path), path, columns=columns))
            return
        with open_text(path, newline="") as file:  # a cell keeps its own line endings
            if _is_table(file, path):
                yield from map(_table_record, read_table(file, path, columns=columns, limit=RECORD_CHARACTERS))
                return
            for record in _json_records(file, path):
                is_row = record.problem or isinstance(record.data, dict)
                yield record if is_row else Record(record.line, problem="a record is a JSON object")
    except (OSError, EOFError) as error:
        raise InputError(f"{path}: {error}.") from None


def _table_record(row: TableRow) -> Record:
    size = sum(map(len, row.cells.values())) if row.cells else 0
    return Record(row.line, row.cells, row.problem, cells=True, size=size)


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz").removesuffix(".gzip")).suffix


def _is_table(file: IO[str], path: Path) -> bool:
    """The file's ending decides. With none that we know, as on stdin, JSON is what starts with a bracket."""
    if (suffix := _suffix(path)) in (".csv", ".tsv", ".json", ".jsonl", ".ndjson"):
        return suffix in (".csv", ".tsv")
    start = cast(io.BufferedReader, cast(io.TextIOWrapper, file).buffer).peek(1)
    return start.removeprefix(codecs.BOM_UTF8).lstrip()[:1] not in (b"{", b"[", b"")


def _json_records(file: IO[str], path: Path) -> Iterator[Record]:
    started = False
    for number, line in enumerate(iter(lambda: file.readline(RECORD_CHARACTERS), ""), 1):
        if not line.strip():
            continue
        if not started and "\0" in line:
            raise InputError(f"{path}: not UTF-8 text. Save it as UTF-8.")
        if not started and _spreads(line, path):
            yield from _spread(path, line + file.read(ARRAY_CHARACTERS), number)
            return
        started = True
        if len(line) < RECORD_CHARACTERS or line.endswith(("\n", "\r")):
            yield _record(number, line)
            continue
        while line and not line.endswith(("\n", "\r")):
            line = file.readline(RECORD_CHARACTERS)
        yield Record(number, problem=_TOO_LONG)


def _spreads(first_line: str, path: Path) -> bool:
    """A line that stops halfway goes on in a .json file. In JSON Lines it is one damaged record."""
    line = first_line.strip()
    if line in ("{", "[") or "".join(line[:99].split()).startswith("[{"):
        return True
    if _suffix(path) != ".json" or not line.startswith("{"):
        return False
    try:
        json.loads(line)
    except (ValueError, RecursionError) as error:
        return isinstance(error, json.JSONDecodeError) and error.pos == len(line)
    return False


def read_stored(path: Path, model: type[M], *, newest: int, what: str) -> Iterator[M]:
    """Records that selfverify wrote, each with its `format`. A damaged or newer one is an error."""
    for record in read_records(path):
        try:
            stored = model.model_validate(record.data)
        except ValueError:
            stored = None
        if stored is None or stored.format > newest:
            raise InputError(f"{path}:{record.line}: not {what} that this release can read.")
        yield stored


def _record(number: int, text: str) -> Record:
    try:
        text.encode("utf-8")
        data = _decoder.decode(text)
        if text.count("[") + text.count("{") > DEEPEST and _is_too_deep(data):
            return Record(number, problem=f"the record is nested deeper than the limit of {DEEPEST} levels")
        return Record(number, data, size=len(text))
    except UnicodeEncodeError:
        return Record(number, problem="not UTF-8 text. Save the file as UTF-8")
    except json.JSONDecodeError as error:
        return Record(number, problem=f"not JSON: {error.msg} at column {error.colno}")
    except (ValueError, RecursionError) as error:
        return Record(number, problem=f"not JSON: {error}")


def _is_too_deep(data: Any) -> bool:
    level = [data]
    for _ in range(DEEPEST + 1):
        containers = [
            value.values() if type(value) is dict else value for value in level if type(value) in (dict, list)
        ]
        if not containers:
            return False
        level = [item for container in containers for item in container]
    return True


def _spread(path: Path, text: str, line: int) -> Iterator[Record]:
    if len(text) >= ARRAY_CHARACTERS:
        raise InputError(f"{path}: larger than the limit of {ARRAY_CHARACTERS:,} characters. Use JSON Lines.")
    in_array = text.lstrip().startswith("[")
    at, counted, first, plain = text.index("[") + 1 if in_array else 0, 0, line, json.JSONDecoder()
    while True:
        while at < len(text) and (text[at].isspace() or text[at] == ","):
            at += 1
        line, counted = line + text.count("\n", counted, at), at
        if text[at : at + 1] == "]" and in_array:
            at, in_array = at + 1, False
            continue
        if at == len(text) and not in_array:
            return
        try:
            start, (_, at) = at, plain.raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            where, cause = first - 1 + getattr(error, "lineno", 1), getattr(error, "msg", error)
            yield Record(where, problem=f"not JSON: {cause}. Nothing after this can be read")
            return
        yield Record(line, problem=_TOO_LONG) if at - start > RECORD_CHARACTERS else _record(line, text[start:at])
