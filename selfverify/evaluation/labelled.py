"""A file of flat, labelled records, as the items of an evaluation."""

from collections.abc import Iterator
from pathlib import Path

from selfverify.errors import BadCase
from selfverify.evaluation import plain
from selfverify.evaluation.datasets import Item
from selfverify.evaluation.metrics import EvalRow
from selfverify.records.files import Record
from selfverify.specs import Spec

NAMED_LINES = 1000


class LabelledRecords:
    """A record with no label cannot be scored. It is counted, and the lines of the first are kept."""

    def __init__(self, path: Path, spec: Spec) -> None:
        self._path, self._spec = path, spec
        self.unlabelled = 0
        self.unlabelled_lines: list[int] = []
        self._agreeing = 0
        self._disagreeing_lines: list[int | None] = []

    def note(self, row: EvalRow) -> None:
        """Keeps the lines of the first records whose label the rule disagrees with."""
        self._agreeing += row.em
        if not row.em and not row.result.error and len(self._disagreeing_lines) < NAMED_LINES:
            self._disagreeing_lines.append(row.result.line)

    def settings(self) -> dict[str, object]:
        """For the run's summary."""
        return {
            "rule": self._spec.name,
            "agreeing": self._agreeing,
            "disagreeing_lines": self._disagreeing_lines,
            "unlabelled": self.unlabelled,
            "unlabelled_lines": self.unlabelled_lines,
        }

    def why_empty(self) -> str:
        if not self.unlabelled:
            return f"{self._path}: holds no records."
        return (
            f'{self._path}: no record has a label in the column "{self._spec.label}". For the pass rate, which needs '
            f"none, run: selfverify score {self._path} --constraint {self._spec.name}"
        )

    def __iter__(self) -> Iterator[Item]:
        for record in plain.read_plain_rows(self._path, self._spec):
            if record.problem or not (record.cells or plain.is_record(record.data, self._spec.entry_rule)):
                yield _case_item(record)
                continue
            line, name = record.line, plain.record_id(record.data)
            try:
                if (label := plain.label_of_record(record.data, self._spec)) is None:
                    self.unlabelled += 1
                    self.unlabelled_lines += [line] if self.unlabelled <= NAMED_LINES else []
                    continue
                case = plain.case_of_record(record.data, self._spec, cells=record.cells)
                yield Item(line=line, id=name, case=case | {"expected": label})
            except BadCase as error:
                yield Item(line=line, id=name, problem=str(error))


def _case_item(record: Record) -> Item:
    """Cases may stand among the records. A plain spec's has its own `expected`, and any other its `answers`."""
    if record.problem:
        return Item(line=record.line, problem=record.problem)
    answers, meta = record.data.get("answers"), record.data.get("meta")
    return Item(
        line=record.line,
        id=plain.record_id(record.data),
        case=record.data,
        gold=None if answers is None else _texts(answers),
        types=_texts(meta.get("type") or []) if isinstance(meta, dict) else (),
    )


def _texts(value: object) -> tuple[str, ...]:
    return tuple(map(str, value if isinstance(value, list) else [value]))
