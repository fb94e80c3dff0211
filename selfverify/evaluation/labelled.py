"""Labelled records as the rows of an evaluation: does the rule give each one's label?"""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from selfverify.evaluation.datasets import Item
from selfverify.evaluation.metrics import EvalRow
from selfverify.evaluation.verifiers import Verifiers, record_id, result_of
from selfverify.qaap.cases import Case
from selfverify.qaap.results import Result
from selfverify.records.columns import column_for
from selfverify.records.files import Record
from selfverify.records.spellings import does_not_apply
from selfverify.records.types import same
from selfverify.records.values import BadValue, as_json, is_blank
from selfverify.scoring.binding import Binding
from selfverify.scoring.record_file import RecordFile
from selfverify.scoring.rubric import Rubric
from selfverify.scoring.verdicts import Verdict
from selfverify.specs.model import LABEL

NAMED_LINES = 1000
DOES_NOT_APPLY = "does not apply"
METHOD = "pipeline"


class LabelledRecords:
    """A record with no label cannot be scored. It is counted, and the lines of the first are kept."""

    def __init__(self, path: Path, rubric: Rubric) -> None:
        self._path, self._spec = path, rubric.bindings[0].grader.spec
        self._label_names = [name for name in (self._spec.label, LABEL) if name not in self._spec.entry_rule.parameters]
        self._file = RecordFile(path, rubric, also=self._label_names)
        self._unlabelled = self._agreeing = 0
        self._unlabelled_lines: list[int] = []
        self._disagreeing_lines: list[int] = []

    def rows(
        self, sample: Callable[[Iterable[Record]], Iterable[Record]], *, workers: int, scheduler: str | None
    ) -> Iterator[EvalRow]:
        self._file.records = sample(filter(self._is_scored, self._file.records))
        for record, judged in self._file.judged(workers=workers, scheduler=scheduler):
            row = self._row(record, judged.overall)
            self._agreeing += row.em
            if not row.em and not row.result.error and len(self._disagreeing_lines) < NAMED_LINES:
                self._disagreeing_lines.append(record.line)
            yield row

    def settings(self) -> dict[str, object]:
        """For the run's summary."""
        return {
            "rule": self._spec.name,
            "agreeing": self._agreeing,
            "disagreeing_lines": self._disagreeing_lines,
            "unlabelled": self._unlabelled,
            "unlabelled_lines": self._unlabelled_lines,
        }

    def why_empty(self) -> str:
        if not self._unlabelled:
            return f"{self._path}: holds no records."
        return (
            f'{self._path}: no record has a label in the column "{self._spec.label}". For the pass rate, which needs '
            f"none, run: selfverify score {self._path} --constraint {self._spec.name}"
        )

    def _is_scored(self, record: Record) -> bool:
        try:
            if record.problem or self._label_column(record):
                return True
        except BadValue:  # its row will say so
            return True
        self._unlabelled += 1
        if self._unlabelled <= NAMED_LINES:
            self._unlabelled_lines.append(record.line)
        return False

    def _label_column(self, record: Record) -> str | None:
        column = next(filter(None, (column_for(name, record.data) for name in self._label_names)), None)
        return None if column is None or is_blank(record.data[column]) else column

    def _row(self, record: Record, verdict: Verdict) -> EvalRow:
        binding, column = self._file.rubric.bindings[0], ""
        if record.problem:
            return _error_row(self._path, record, record.problem)
        try:
            column = self._label_column(record) or ""
            label = _label(binding, record.data[column])
        except BadValue as problem:
            return _error_row(self._path, record, f"{column}{problem.where}: {problem}".removeprefix("."))
        return _compared(self._path, record, binding, verdict, label)


def scored_again(verifiers: Verifiers, item: Item, path: Path) -> EvalRow:
    """A run keeps each record as the `args` of a case, by name or in order, and its label as `expected`."""
    case = verifiers.case(item.case)
    binding = verifiers.binding(case.constraint[0])
    fields = case.args if isinstance(case.args, dict) else dict(zip(binding.fields, case.args or (), strict=False))
    record = Record(item.line, {"id": item.id} | fields)
    try:
        label = _label(binding, case.expected)
    except BadValue as problem:
        return _error_row(path, record, f"{LABEL}: {problem}")
    return _compared(path, record, binding, binding.verdicts([record.data])[0], label)


def _compared(path: Path, record: Record, binding: Binding, verdict: Verdict, label: Any) -> EvalRow:
    case = _kept(record, binding, label)
    if verdict.error:
        return _error_row(path, record, verdict.error, case)
    result = result_of(verdict, binding, record.data).model_copy(update={"line": record.line})
    return _row(result, case, gold=(str(as_json(label)),), agrees=_agrees(verdict, result.answer, label))


def _label(binding: Binding, raw: Any) -> Any:
    returns = binding.grader.rule.returns
    return DOES_NOT_APPLY if returns is bool and does_not_apply(raw) else binding.reader.read_label(raw, returns)


def _agrees(verdict: Verdict, answer: Any, label: Any) -> bool:
    """Whoever labels with only pass and fail will pass a record that the rule does not apply to."""
    return same(answer, label) if verdict.applies else label is True or label == DOES_NOT_APPLY


def _kept(record: Record, binding: Binding, label: Any) -> Case | None:
    try:
        fields = binding.reader.as_record(binding.arguments(record.data, cells=record.cells))
    except BadValue:
        return None
    return Case(id=record_id(record.data), constraint=(binding.name,), args=fields, expected=as_json(label))


def _error_row(path: Path, record: Record, error: str, case: Case | None = None) -> EvalRow:
    name = record_id(record.data or {})
    return _row(Result(id=name, line=record.line, status="error", error=f"{path}:{record.line}: {error}"), case)


def _row(result: Result, case: Case | None, *, gold: tuple[str] | None = None, agrees: bool = False) -> EvalRow:
    return EvalRow(
        method=METHOD,
        question=None,
        gold=gold,
        types=(),
        em=agrees,
        f1=float(agrees),
        lost_at=None if agrees else "error" if result.error else "match",
        result=result,
        case=case,
    )
