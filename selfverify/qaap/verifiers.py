"""Cases in, results out."""

import functools
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Self, get_args

from pydantic import ValidationError

from selfverify._base import Root, explain
from selfverify._records import Record, read_records
from selfverify.errors import BadCase, InputError, VerifierError
from selfverify.evaluation.parallel import spread
from selfverify.qaap.cases import Case
from selfverify.qaap.choose.answer import choose
from selfverify.qaap.choose.check import Checks
from selfverify.qaap.results import Result
from selfverify.runtime.catalogue import REFERENCE, Catalogue
from selfverify.runtime.lock import find_winner, winner_names
from selfverify.runtime.verifier import Verifier, start
from selfverify.specs import Spec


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
        catalogue = Catalogue(verifier, root)
        names = [catalogue.name(name) for name in ([constraint] if isinstance(constraint, str) else constraint)]
        self.__setstate__((catalogue, names, checks))

    def __getstate__(self) -> tuple[Catalogue, list[str], Checks]:
        return self.catalogue.packed(), self._default, self._checks

    def __setstate__(self, state: tuple[Catalogue, list[str], Checks]) -> None:
        self.catalogue, self._default, self._checks = state
        self._loaded: dict[str, Verifier | VerifierError] = {}
        self._names: dict[str, str] = {}  # as cases spell them
        self._loading = threading.Lock()

    def __getitem__(self, constraint: str) -> Verifier:
        with self._loading:
            name = self._names[constraint] = self._names.get(constraint) or self.catalogue.name(constraint)
            if name not in self._loaded:
                try:
                    self._loaded[name] = start(self.catalogue.program(name), self.catalogue.root)
                except VerifierError as error:
                    self._loaded[name] = error
        if isinstance(found := self._loaded[name], VerifierError):
            raise VerifierError(str(found))
        return found

    def usable_specs(self) -> list[Spec]:
        """The specs about facts that have a winner. A stale winner is among them, to be refused if a case names it."""
        root = self.catalogue.root
        winners = filter(None, (find_winner(name, root) for name in winner_names(root)))
        return [spec for spec in (winner.spec for winner in winners) if spec.kind != "plain"]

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
        """The result of one case. A bad case or a failing verifier gives the status `error`."""
        try:
            return self._choose(self.case(case))
        except (BadCase, VerifierError) as error:
            name = case.get("id") if isinstance(case, dict) else getattr(case, "id", None)
            return Result(id=name if type(name) in (str, int) else None, status="error", error=str(error))

    def call(self, constraint: str, /, **arguments: Any) -> Any:
        """The value of a plain spec's rule. Bad arguments raise InputError, and failing code VerifierError."""
        if self[constraint].spec.kind != "plain":
            raise BadCase(f'"{constraint}" is about facts, so it has no rule to call. Give a case to verify.')
        return self._choose(Case(constraint=(constraint,), args=arguments)).answer

    def _choose(self, case: Case) -> Result:
        return choose(case, list(dict.fromkeys(self[name] for name in case.constraint)), self._checks)

    def verify_file(self, path: str | Path, *, workers: int = 1, scheduler: str | None = None) -> Iterator[Result]:
        """One result for each record, in order: from `workers` processes, or the Dask cluster of `scheduler`."""
        self.check_scheduler(scheduler)
        job = functools.partial(_verify_record, self, path=Path(path))
        return spread(job, read_records(Path(path)), workers=workers, scheduler=scheduler)

    def check_scheduler(self, scheduler: str | None) -> None:
        if scheduler and self.catalogue.verifier == REFERENCE:
            raise InputError("A cluster is sent winners and verifier files, never a reference. Drop one option.")

    def close(self) -> None:
        with self._loading:
            for verifier in self._loaded.values():
                if isinstance(verifier, Verifier):
                    verifier.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _verify_record(verifiers: Verifiers, record: Record, path: Path) -> Result:
    result = Result(status="error", error=record.problem) if record.problem else verifiers.verify(record.data)
    return result.model_copy(
        update={"line": record.line, "error": result.error and f"{path}:{record.line}: {result.error}"}
    )
