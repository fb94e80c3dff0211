"""Cases and records in, results out."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, get_args

from pydantic import ValidationError

from selfverify._internal.base import Root, explain
from selfverify._internal.parallel import spread
from selfverify.errors import BadCase, InputError, VerifierError
from selfverify.qaap.cases import Case
from selfverify.qaap.decide.answer import choose
from selfverify.qaap.decide.check import Checks
from selfverify.qaap.results import Result
from selfverify.records.files import Record, read_records
from selfverify.runtime.catalogue import REFERENCE
from selfverify.runtime.pool import VerifierPool
from selfverify.runtime.verifier import Verifier
from selfverify.scoring.binding import Binding
from selfverify.scoring.judging import Judge
from selfverify.scoring.record_file import RecordFile
from selfverify.scoring.rubric import Rubric
from selfverify.scoring.set_grading import grader_of
from selfverify.scoring.verdicts import Verdict
from selfverify.specs import Spec

if TYPE_CHECKING:
    from selfverify.llm import Model


class Verifiers:
    """Answers cases, loading each constraint's verifier when a case first names it.

    `verifier` is "reference", a Python file or a winner's folder; the default is the generated winner.
    `constraint` stands in where a case names none. `model` judges the sentences of a rule that code cannot check.
    Thread-safe. A pickled copy carries the verifiers' code.
    """

    def __init__(
        self,
        *,
        verifier: str | Path | None = None,
        constraint: str | Sequence[str] = (),
        checks: Checks = "all",
        model: "Model | str | None" = None,
        root: Root = None,
    ) -> None:
        if checks not in get_args(Checks):
            raise InputError(f"checks={checks!r}: expected one of {', '.join(get_args(Checks))}.")
        self.pool, self._checks = VerifierPool(verifier, root), checks
        names = [constraint] if isinstance(constraint, str) else constraint
        self._default = [self.pool.catalogue.name(name) for name in names]
        self._judge = Judge(model) if model else None
        self._bindings: dict[str, Binding] = {}

    def __getitem__(self, constraint: str) -> Verifier:
        return self.pool[constraint]

    def usable_specs(self) -> list[Spec]:
        return self.pool.usable_specs()

    @functools.cached_property
    def rubric(self) -> Rubric | None:
        """The rule over records that `constraint` names, if it names one. Every row is then a record."""
        if len(self._default) == 1 and self.pool.catalogue.is_plain(self._default[0]):
            return Rubric((self.binding(self._default[0]),))
        return None

    def binding(self, constraint: str) -> Binding:
        """A rule over records, to be asked for its values."""
        if constraint not in self._bindings:
            catalogue = self.pool.catalogue
            grader = grader_of(catalogue.program(catalogue.name(constraint)), root=catalogue.root, judge=self._judge)
            self._bindings[constraint] = Binding.of(grader).values_only()
        return self._bindings[constraint]

    def case(self, data: Any) -> Case:
        if isinstance(data, Case):
            return data
        if not isinstance(data, dict):
            raise BadCase("a case is a JSON object")
        try:
            return Case.model_validate(({"constraint": self._default} if self._default else {}) | data)
        except ValidationError as error:
            raise BadCase(explain(error)) from None

    def verify(self, case: Case | dict[str, Any]) -> Result:
        """The result of one case, or of a plain `constraint`'s record. Any failure gives the status `error`."""
        try:
            if isinstance(case, dict) and self.rubric:
                return _of_record(self.rubric.bindings[0], case)
            return self._of_case(self.case(case))
        except (BadCase, VerifierError) as error:
            name = record_id(case) if isinstance(case, dict) else getattr(case, "id", None)
            return Result(id=name, status="error", error=str(error))

    def _of_case(self, case: Case) -> Result:
        if case.args is not None:
            raise BadCase("args: a rule takes flat records. Move its fields out of args, and pass --constraint NAME")
        return choose(case, self.pool.each(case.constraint), self._checks)

    def verify_file(self, path: str | Path, *, workers: int = 1, scheduler: str | None = None) -> Iterator[Result]:
        """One result for each record, in order: from `workers` processes, or the Dask cluster of `scheduler`."""
        self.check_scheduler(scheduler)
        path = Path(path)
        if self.rubric:
            binding = self.rubric.bindings[0]
            judged = RecordFile(path, self.rubric).judged(workers=self.usable_workers(workers), scheduler=scheduler)
            return (_placed(result_of(each.overall, binding, row.data or {}), path, row) for row, each in judged)
        job = functools.partial(self._verify_line, path=path)
        return spread(job, read_records(path), workers=workers, scheduler=scheduler)

    def _verify_line(self, record: Record, path: Path) -> Result:
        result = Result(status="error", error=record.problem) if record.problem else self.verify(record.data)
        return _placed(result, path, record)

    def usable_workers(self, workers: int) -> int:
        """A model is asked from this process alone."""
        return 1 if self._judge and self.rubric and self.rubric.needs_model else workers

    def check_scheduler(self, scheduler: str | None) -> None:
        if scheduler and self.pool.catalogue.verifier == REFERENCE:
            raise InputError("A cluster is sent locked verifiers and files, never a reference. Drop one option.")

    def close(self) -> None:
        self.pool.close()
        for binding in self._bindings.values():
            binding.grader.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def record_id(row: Mapping[str, Any]) -> str | int | None:
    return next((value for key, value in row.items() if key.lower() == "id" and type(value) in (str, int)), None)


def result_of(verdict: Verdict, binding: Binding, row: Mapping[str, Any]) -> Result:
    """`answer` is what the rule returns."""
    if verdict.error:
        return Result(id=record_id(row), status="error", error=verdict.error)
    if not verdict.applies:
        return Result(id=record_id(row), status="none", reason="the rule does not apply")
    answer = verdict.passed if binding.grader.scale == "truth" else verdict.value
    return Result(
        id=record_id(row),
        status="verified",
        answer=answer,
        answers=(answer,),
        score=verdict.score,
        reason=verdict.reason,
        evidence_level=binding.grader.program.evidence_level,
    )


def _of_record(binding: Binding, row: dict[str, Any]) -> Result:
    binding = binding.located([row])
    if missing := binding.missing([row]):
        raise BadCase(f"{missing[0]}: missing")
    return result_of(binding.verdicts([row])[0], binding, row)


def _placed(result: Result, path: Path, record: Record) -> Result:
    error = result.error and f"{path}:{record.line}: {result.error}"
    return result.model_copy(update={"line": record.line, "error": error})
