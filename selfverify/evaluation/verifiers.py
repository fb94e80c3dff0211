"""Cases and records in, results out."""

import functools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Self, get_args

from pydantic import ValidationError

from selfverify._internal.base import Root, explain
from selfverify._internal.parallel import spread
from selfverify.errors import BadCase, InputError, SelfverifyError, VerifierError
from selfverify.evaluation import plain
from selfverify.qaap.cases import Case
from selfverify.qaap.decide.answer import choose
from selfverify.qaap.decide.check import Checks
from selfverify.qaap.results import Result
from selfverify.records.files import Record, read_records
from selfverify.runtime.catalogue import REFERENCE
from selfverify.runtime.pool import VerifierPool
from selfverify.runtime.verifier import Verifier
from selfverify.specs import Spec, load_spec


class Verifiers:
    """Answers cases, loading each constraint's verifier when a case first names it.

    `verifier` is "reference", a Python file or a winner's folder; the default is the generated winner.
    `constraint` stands in where a case names none. Thread-safe. A pickled copy carries the verifiers' code.
    """

    def __init__(
        self,
        *,
        verifier: str | Path | None = None,
        constraint: str | Sequence[str] = (),
        checks: Checks = "all",
        root: Root = None,
    ) -> None:
        if checks not in get_args(Checks):
            raise InputError(f"checks={checks!r}: expected one of {', '.join(get_args(Checks))}.")
        self.pool, self._checks = VerifierPool(verifier, root), checks
        names = [constraint] if isinstance(constraint, str) else constraint
        self._default = [self.pool.catalogue.name(name) for name in names]

    def __getitem__(self, constraint: str) -> Verifier:
        return self.pool[constraint]

    def usable_specs(self) -> list[Spec]:
        return self.pool.usable_specs()

    @functools.cached_property
    def plain_spec(self) -> Spec | None:
        """The spec that `constraint` names, if it is plain. Flat records are then read as its arguments."""
        if len(self._default) != 1:
            return None
        try:
            spec = self.pool[self._default[0]].spec
        except SelfverifyError:  # each record will say why, but it has to be read first
            try:
                spec = load_spec(self._default[0], root=self.pool.catalogue.root)
            except SelfverifyError:
                return None
        return spec if spec.kind == "plain" else None

    def __getstate__(self) -> dict[str, Any]:
        """Record types are made at run time, so a spec cannot be pickled. A copy reads it from the pool again."""
        return {name: value for name, value in vars(self).items() if name != "plain_spec"}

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
        return self._verify(case, cells=False)

    def _verify(self, data: Any, *, cells: bool) -> Result:
        try:
            spec = self.plain_spec if isinstance(data, dict) else None
            if spec and (cells or plain.is_record(data, spec.entry_rule)):
                return self._result(self.case(plain.case_of_record(data, spec, cells=cells)))
            return self._result(self.case(data))
        except (BadCase, VerifierError) as error:
            name = plain.record_id(data) if isinstance(data, dict) else getattr(data, "id", None)
            return Result(id=name, status="error", error=str(error))

    def call(self, constraint: str, /, **arguments: Any) -> Any:
        """The value of a plain spec's rule. Bad arguments raise InputError, and failing code VerifierError."""
        if self[constraint].spec.kind != "plain":
            raise BadCase(f'"{constraint}" is about facts, so it has no rule to call. Give a case to verify.')
        return plain.apply_rule(self[constraint], Case(constraint=(constraint,), args=arguments)).answer

    def _result(self, case: Case) -> Result:
        verifiers = self.pool.each(case.constraint)
        if [verifier.spec.kind for verifier in verifiers] == ["plain"]:
            return plain.apply_rule(verifiers[0], case)
        return choose(case, verifiers, self._checks)

    def verify_file(self, path: str | Path, *, workers: int = 1, scheduler: str | None = None) -> Iterator[Result]:
        """One result for each record, in order: from `workers` processes, or the Dask cluster of `scheduler`."""
        self.check_scheduler(scheduler)
        path = Path(path)
        records = plain.read_plain_rows(path, self.plain_spec) if self.plain_spec else read_records(path)
        return spread(functools.partial(self._verify_record, path=path), records, workers=workers, scheduler=scheduler)

    def _verify_record(self, record: Record, path: Path) -> Result:
        if record.problem:
            result = Result(status="error", error=record.problem)
        else:
            result = self._verify(record.data, cells=record.cells)
        return result.model_copy(
            update={"line": record.line, "error": result.error and f"{path}:{record.line}: {result.error}"}
        )

    def check_scheduler(self, scheduler: str | None) -> None:
        if scheduler and self.pool.catalogue.verifier == REFERENCE:
            raise InputError("A cluster is sent winners and verifier files, never a reference. Drop one option.")

    def close(self) -> None:
        self.pool.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
