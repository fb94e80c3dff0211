"""Cases in, results out."""

import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError

from selfverify._base import explain
from selfverify.errors import InputError, VerifierError
from selfverify.specs import Spec, load_spec
from selfverify.verifiers.cases import BadCase, Case
from selfverify.verifiers.checking import Checks
from selfverify.verifiers.choosing import choose
from selfverify.verifiers.lock import find_winner, winner_names
from selfverify.verifiers.records import Record, read_records
from selfverify.verifiers.results import Result
from selfverify.verifiers.verifier import REFERENCE, Verifier, known_name, load_verifier


class Verifiers:
    """Answers cases, loading each constraint's verifier when a case first names it. Thread-safe.

    `verifier` is "reference", a Python file or a winner's folder; the default is the generated winner.
    `constraint` stands in where a case names none.
    """

    def __init__(
        self,
        *,
        verifier: str | Path | None = None,
        constraint: str | Sequence[str] = (),
        checks: Checks = "all",
        root: Path | None = None,
    ) -> None:
        if verifier not in (None, REFERENCE) and not Path(verifier or "").exists():
            raise InputError(f'{verifier}: no such file. A verifier is a path or "{REFERENCE}".')
        self._verifier, self._checks, self._root = verifier, checks, root
        names = [known_name(name, root) for name in ([constraint] if isinstance(constraint, str) else constraint)]
        self._default = {"constraint": names} if names else {}
        self._loaded: dict[str, Verifier | VerifierError] = {}
        self._loading = threading.Lock()

    def __getitem__(self, constraint: str) -> Verifier:
        with self._loading:
            if constraint not in self._loaded:
                try:
                    name = known_name(constraint, self._root)
                except InputError as error:
                    raise BadCase(f"constraint: {error}") from None
                if name not in winner_names(self._root) and load_spec(name, root=self._root).kind == "library":
                    raise BadCase(f'constraint: "{name}" only lends rules to other specs')
                try:
                    self._loaded[constraint] = load_verifier(name, verifier=self._verifier, root=self._root)
                except VerifierError as error:
                    self._loaded[constraint] = error
        if isinstance(found := self._loaded[constraint], VerifierError):
            raise VerifierError(str(found))
        return found

    def usable_specs(self) -> list[Spec]:
        """The specs about facts that have a winner. A stale winner is among them, to be refused if a case names it."""
        winners = filter(None, (find_winner(name, self._root) for name in winner_names(self._root)))
        return [spec for spec in (winner.spec for winner in winners) if spec.kind != "plain"]

    def case(self, data: Any) -> Case:
        if isinstance(data, Case):
            return data
        if not isinstance(data, dict):
            raise BadCase("a case is a JSON object")
        try:
            return Case.model_validate(self._default | data)
        except ValidationError as error:
            raise BadCase(explain(error)) from None

    def verify(self, case: Case | dict[str, Any]) -> Result:
        """The result of one case. A bad case or a failing verifier gives the status `error`."""
        try:
            case = self.case(case)
            return choose(case, [self[name] for name in dict.fromkeys(case.constraint)], self._checks)
        except (BadCase, VerifierError) as error:
            name = case.get("id") if isinstance(case, dict) else getattr(case, "id", None)
            return Result(id=name if type(name) in (str, int) else None, status="error", error=str(error))

    def verify_record(self, record: Record, path: Path) -> Result:
        result = Result(status="error", error=record.problem) if record.problem else self.verify(record.data)
        return result.model_copy(
            update={"line": record.line, "error": result.error and f"{path}:{record.line}: {result.error}"}
        )

    def verify_file(self, path: str | Path) -> Iterator[Result]:
        """One result for each record, in order."""
        return (self.verify_record(record, Path(path)) for record in read_records(Path(path)))

    def close(self) -> None:
        for verifier in self._loaded.values():
            if isinstance(verifier, Verifier):
                verifier.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
