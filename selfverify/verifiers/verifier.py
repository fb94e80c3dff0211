"""One verifier, ready to call."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from selfverify.errors import InputError, SpecError, VerifierError
from selfverify.specs import Spec, folders, load_spec, trusted
from selfverify.specs.results import misfit
from selfverify.verifiers import lock
from selfverify.verifiers.replies import code_in, read_reply
from selfverify_sandbox.host import Failed, Refused, Sandbox, Unavailable

REFERENCE = "reference"
LEVELS = ("untested", "examples", "examples and agreement", "reference")  # weakest first


class Verifier:
    """The functions of one constraint. Every result is checked for type and range; a failure is a VerifierError.

    Thread-safe. Close it, or use it in a `with` block; its worker also ends when it is collected or Python exits.
    """

    def __init__(self, spec: Spec, runner: "Sandbox | _InProcess", evidence_level: str) -> None:
        self.spec, self._runner, self.evidence_level = spec, runner, evidence_level

    def defines(self, function: str) -> bool:
        return function in self._runner.functions

    def map(self, function: str, calls: Sequence[tuple[Any, ...]]) -> list[Any]:
        """Call one function on many inputs, in one trip to the sandbox."""
        try:
            results = self._runner.map(function, calls, give_up=True)
        except (Refused, Unavailable) as error:
            results = [Failed(f"cannot be started again: {error}")]
        for arguments, result in zip(calls, results, strict=False):
            if (
                problem := result.reason
                if isinstance(result, Failed)
                else misfit(self.spec, function, arguments, result)
            ):
                raise VerifierError(f'{function} of "{self.spec.name}" {problem}')
        return results

    def close(self) -> None:
        self._runner.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class _InProcess:
    """The reference is trusted code, and runs here."""

    def __init__(self, spec: Spec) -> None:
        reference = trusted.Reference(spec)
        if not reference.complete:
            raise SpecError(
                f'"{spec.name}" has no reference.py that defines {" and ".join(spec.entry_points)} or all its rules.'
            )
        self.functions = reference.functions

    def map(self, function: str, calls: Sequence[tuple[Any, ...]], *, give_up: bool) -> list[Any]:
        try:
            return [self.functions[function](*arguments) for arguments in calls]
        except Exception as error:
            return [Failed(f"raises {type(error).__name__}: {error}")] * len(calls)

    def close(self) -> None:
        pass


def sandboxed(spec: Spec, code: str, evidence_level: str) -> Verifier:
    try:
        sandbox = Sandbox(code)
    except Unavailable as error:
        raise VerifierError(str(error)) from None
    except Refused as error:
        raise VerifierError(f'The verifier for "{spec.name}" {error}') from None
    if missing := [name for name in spec.entry_points if name not in sandbox.functions]:
        sandbox.close()
        raise VerifierError(f'The verifier for "{spec.name}" does not define {" or ".join(missing)}.')
    return Verifier(spec, sandbox, evidence_level)


def load_verifier(constraint: str, *, verifier: str | Path | None = None, root: Path | None = None) -> Verifier:
    """The generated winner; or with `verifier`, "reference", a Python file or a winner's folder."""
    if verifier == REFERENCE:
        spec = load_spec(constraint, root=root).runnable()
        return Verifier(spec, _InProcess(spec), REFERENCE)
    if verifier is None or Path(verifier).is_dir():
        winner = lock.current_winner(constraint, root, folder=Path(verifier) if verifier else None)
        return sandboxed(winner.spec, winner.code, winner.lock.evidence)
    code = code_in(read_reply(Path(verifier)))
    return sandboxed(load_spec(constraint, root=root).runnable(), code, "untested")


def known_name(constraint: str, root: Path | None = None) -> str:
    """The spec or winner that a name means, in any letter case."""
    known = sorted({*folders(root), *lock.winner_names(root)})
    for name in (constraint, *(name for name in known if name.lower() == constraint.strip().lower())):
        if name in known:
            return name
    raise InputError(f'no spec is named "{constraint:.80}". Known: {", ".join(known)}')
