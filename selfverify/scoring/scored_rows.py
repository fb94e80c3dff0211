"""Write rows back with their verdicts, as JSON Lines, JSON, CSV or TSV, and read the first two again."""

import contextlib
import csv
import json
import pickle
import tempfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any, Self

from selfverify._internal.replacing import replacing
from selfverify.errors import InputError
from selfverify.records.files import Record, read_records
from selfverify.records.spellings import folded
from selfverify.records.tables import as_cell
from selfverify.records.values import as_json
from selfverify.scoring.pass_rates import Place, ScoredRow, ScoreSummary, Totals
from selfverify.scoring.verdicts import Verdict, combined, each_rule

FORMAT = 2
SEPARATORS = {".csv": ",", ".tsv": "\t"}
ENDINGS = (".jsonl", ".ndjson", ".json", *SEPARATORS)
MOST_COLUMNS = 16_384  # a spreadsheet's limit
PREFIX = "selfverify_"

_OURS = ("passed", "score", "reason", "error", "line", "verdicts", "verdicts_format")
_encoder = json.JSONEncoder(ensure_ascii=False, default=str)


class ScoredRows:
    """Rows wait in a temporary file until all their keys are known, since those decide the header and our own names.

    The file appears only when the `with` block ends well, so a failed run leaves an earlier one as it was.
    """

    def __init__(self, path: Path, *, source: Path) -> None:
        self._path, self._ending = path, path.suffix.lower()
        if self._ending not in ENDINGS:
            advice = " For a page, use --report." if self._ending in (".html", ".htm") else ""
            raise InputError(f"{path}: the name must end in one of {', '.join(ENDINGS)}.{advice}")
        if path.exists() and source.exists() and path.samefile(source):
            raise InputError(f"{path}: this is the file being scored. Write to another.")
        if path.is_dir():
            raise InputError(f"{path}: is a folder.")
        with contextlib.ExitStack() as stack:
            self._staged = stack.enter_context(replacing(path))
            self._waiting = stack.enter_context(tempfile.TemporaryFile())
            self._open = stack.pop_all()
        self._count = 0
        self._theirs: dict[str, None] = {}  # the rows' own keys, in order
        self._ours: dict[str, None] = {}

    def add(self, scored: ScoredRow, place: Place) -> None:
        record, overall, by_rule = scored
        row = record.data or {}
        verdict = {
            "passed": _passed(overall),
            "score": overall.score if overall.applies else None,
            "reason": overall.reason if overall.applies else str(overall),
            "error": overall.error,
            "line": record.line,
        }
        verdict |= _flat(each_rule(by_rule)) if self._ending in SEPARATORS else _nested(by_rule, place)
        self._theirs.update(dict.fromkeys(row))
        self._ours.update(dict.fromkeys(verdict))
        if len(self._theirs) > MOST_COLUMNS:
            raise InputError(f"{self._path}: the rows have more than the limit of {MOST_COLUMNS:,} different keys.")
        pickle.dump((row, verdict), self._waiting)
        self._count += 1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: Any) -> None:
        if failure[0]:
            self._open.__exit__(*failure)
            return
        with self._open:
            self._write()

    def _write(self) -> None:
        prefix, taken = "", set(map(folded, self._theirs))
        while any(folded(prefix + name) in taken for name in self._ours):  # the user's own `score` stays
            prefix += PREFIX
        is_table = self._ending in SEPARATORS
        encoding = "utf-8-sig" if is_table else "utf-8"  # without the BOM, Excel guesses another encoding
        with self._staged.open("w", encoding=encoding, errors="backslashreplace", newline="") as file:
            if is_table:
                header = [*self._theirs, *(prefix + name for name in self._ours)]
                _write_table(file, header, self._rows(prefix), SEPARATORS[self._ending])
            else:
                _write_json(file, self._rows(prefix), as_array=self._ending == ".json")

    def _rows(self, prefix: str) -> Iterator[dict[str, Any]]:
        self._waiting.seek(0)
        for _ in range(self._count):
            row, verdict = pickle.load(self._waiting)
            yield row | ({prefix + name: value for name, value in verdict.items()} if prefix else verdict)


def read_scored(path: Path, reader: Callable[[ScoredRow], None]) -> ScoreSummary:
    """Sum up a file that `ScoredRows` wrote. It does not hold the rules' English, nor how they were tested."""
    totals, names, place = Totals(), None, "line"
    for record in () if path.suffix.lower() in SEPARATORS else read_records(path):
        row, by_rule, place = _taken_apart(record, path)
        if by_rule.keys() != (names := names or by_rule.keys()):
            raise InputError(f"{path}:{record.line}: it was scored by other rules than the rows before it.")
        # A row that could not be read has that one error for all its rules.
        scored = ScoredRow(row, combined(by_rule) if row.data else next(iter(by_rule.values())), by_rule)
        totals.add(scored)
        reader(scored)
    if names is None:
        raise _not_scored(str(path))
    return totals.summary(str(path), {}).model_copy(update={"out": str(path), "place": place})


def _taken_apart(record: Record, path: Path) -> tuple[Record, dict[str, Verdict], Place]:
    """The row as it was given, and its verdicts. Ours is the last key of its name, since a row may be scored twice."""
    if record.problem:
        raise InputError(f"{path}:{record.line}: {record.problem}.")
    try:
        prefix = [key for key in record.data if key.endswith("verdicts_format")][-1].removesuffix("verdicts_format")
        row = dict(record.data)
        ours = {name: row.pop(prefix + name) for name in _OURS}
        place: Place = "record" if row.pop(f"{prefix}verdicts_place", None) == "record" else "line"  # not in format 1
        by_rule = {name: Verdict.model_validate(verdict) for name, verdict in ours["verdicts"].items()}
        if by_rule and ours["verdicts_format"] <= FORMAT:
            return Record(int(ours["line"]), row), by_rule, place
    except (LookupError, TypeError, ValueError, AttributeError):
        pass
    raise _not_scored(f"{path}:{record.line}")


def _not_scored(where: str) -> InputError:
    return InputError(
        f"{where}: not the JSON that `selfverify score --out` writes. For a page about records, run: "
        "selfverify score RECORDS --constraint NAME --report FILE"
    )


def _passed(verdict: Verdict) -> bool | None:
    return verdict.passed if verdict.applies else None


def _nested(by_rule: Mapping[str, Verdict], place: Place) -> dict[str, Any]:
    verdicts = {name: verdict.model_dump() | {"value": as_json(verdict.value)} for name, verdict in by_rule.items()}
    return {"verdicts": verdicts, "verdicts_place": place, "verdicts_format": FORMAT}


def _flat(by_rule: Mapping[str, Verdict]) -> dict[str, Any]:
    """With several rules, a column says whether each passed. A value gets one when it is more than true or false."""
    cells: dict[str, Any] = {}
    for name, verdict in by_rule.items():
        if len(by_rule) > 1:
            cells[f"{name}_passed"] = _passed(verdict)
        if not isinstance(verdict.value, bool | None):
            cells[f"{name}_value"] = as_json(verdict.value)
    return cells


def _write_json(file: IO[str], rows: Iterator[dict[str, Any]], *, as_array: bool) -> None:
    if not as_array:
        file.writelines(_encoder.encode(row) + "\n" for row in rows)
        return
    for number, row in enumerate(rows):
        file.write((",\n" if number else "[\n") + _encoder.encode(row))
    file.write("\n]\n")


def _write_table(file: IO[str], header: list[str], rows: Iterator[dict[str, Any]], separator: str) -> None:
    # Every cell is quoted, or a spreadsheet that splits at ";" could find a formula in the middle of one.
    writer = csv.writer(file, delimiter=separator, quoting=csv.QUOTE_ALL)
    writer.writerow(map(_cell, header))
    writer.writerows([_cell(row.get(name)) for name in header] for row in rows)


def _cell(value: Any) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe first, which reading the file takes off."""
    if not isinstance(value, str):
        return "" if value is None else _encoder.encode(value)
    return as_cell(value)
