"""The folder that keeps an evaluation run: writing it so that it is whole or absent, and reading it back."""

import contextlib
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any

from selfverify._internal.base import file_errors, read_text
from selfverify.errors import InputError
from selfverify.evaluation.datasets import Item
from selfverify.evaluation.metrics import FORMAT, EvalRow, Summary

RESULTS, CASES, SUMMARY, WORK = "results.jsonl", "cases.jsonl", "summary.json", "work.sqlite"
SUMMARY_BYTES = 64 << 20


class RunWriter:
    def __init__(self, files: dict[str, IO[str]]) -> None:
        self._files = files

    def add(self, rows: Sequence[EvalRow]) -> None:
        """One record's rows."""
        cases = [_case(row) for row in rows]
        for row, case in zip(rows, cases, strict=True):
            self._line(RESULTS, row.model_dump(exclude={"case"}) | {"case": case})
        if case := next(filter(None, cases), None):
            self._line(CASES, case["args"] | {"expected": case["expected"]} if "args" in case else case)

    def finish(self, summary: Summary) -> None:
        self._files[SUMMARY].write(json.dumps(summary.model_dump(), indent=2, ensure_ascii=False) + "\n")

    def _line(self, name: str, data: dict[str, Any]) -> None:
        """No longer than need be, so that a case which was within the limit on a record stays so."""
        self._files[name].write(json.dumps(data, default=str, ensure_ascii=False, separators=(",", ":")) + "\n")


def _case(row: EvalRow) -> dict[str, Any] | None:
    return row.case.model_dump(exclude_unset=True) if row.case else None


@contextlib.contextmanager
def writing_run(folder: Path) -> Iterator[RunWriter]:
    """The run's files take their names only once they are whole, so an interrupted run spoils no finished one."""
    from filelock import FileLock, Timeout

    if not (folder / ".lock").exists() and not (folder / SUMMARY).exists():
        for name in (RESULTS, CASES):
            if (folder / name).exists():
                raise InputError(f"{folder / name} is not from a run and would be replaced. Choose another --out.")
    folder.mkdir(parents=True, exist_ok=True)
    partial = {name: folder / f"{name}.partial" for name in (RESULTS, CASES, SUMMARY)}
    try:
        with FileLock(folder / ".lock", timeout=0):
            with contextlib.ExitStack() as stack:
                yield RunWriter({name: stack.enter_context(_opened(path)) for name, path in partial.items()})
            for name, path in partial.items():
                path.replace(folder / name)
    except Timeout:
        raise InputError(f"Another run is writing to {folder}.") from None


def _opened(path: Path) -> IO[str]:
    """Half a surrogate pair is written as its JSON escape."""
    return path.open("w", encoding="utf-8", errors="backslashreplace", buffering=1)


def read_summary(folder: Path) -> Summary:
    if not (folder / SUMMARY).exists():
        raise InputError(f"The run in {folder} has not finished. Run its eval command again to resume it.")
    try:
        summary = Summary.model_validate(json.loads(read_text(folder / SUMMARY, limit=SUMMARY_BYTES)))
    except ValueError:
        summary = None
    if summary is None or summary.format > FORMAT:
        raise InputError(f"{folder / SUMMARY}: not the summary of a run that this release can read.")
    return summary


def read_rows(folder: Path) -> Iterator[EvalRow]:
    """The rows of a finished run. A row holds a case and its result, so the limit on a record does not apply."""
    summary, path = read_summary(folder), folder / RESULTS
    expected, found = summary.n * (1 + len(summary.baselines)), sum(1 for _ in _lines(path))
    if found != expected:
        raise InputError(
            f"{path}: holds {found:,} rows, but the run wrote {expected:,}. Run its eval command again to restore it."
        )
    return (_row(line, f"{path}:{number}") for number, line in _lines(path))


def _lines(path: Path) -> Iterator[tuple[int, bytes]]:
    with file_errors(), path.open("rb") as file:
        yield from ((number, line) for number, line in enumerate(file, 1) if line.strip())


def _row(line: bytes, where: str) -> EvalRow:
    with contextlib.suppress(ValueError, RecursionError):
        if (row := EvalRow.model_validate(json.loads(line))).format <= FORMAT:
            return row
    raise InputError(f"{where}: not a row of a run that this release can read.")


def saved_items(folder: Path) -> Iterator[Item]:
    """Records that never became a case stay in the count, as errors."""
    first = None
    for row in read_rows(folder):
        if row.method == (first := first or row.method):
            yield Item(
                line=row.result.line or 0,
                id=row.result.id,
                question=row.question,
                gold=row.gold,
                types=row.types,
                case=_case(row),
                is_kept_record=bool(row.case and row.case.args is not None),
                as_published=row.as_published,
                problem=None if row.case else row.result.error or "the run kept no case for this record",
            )
