"""One verifier, ready to call."""

from collections.abc import Sequence
from typing import Any, Self

from selfverify._base import Root
from selfverify.errors import SpecError, VerifierError
from selfverify.runtime.catalogue import Program
from selfverify.specs import Spec, load_spec, spec_from_texts, trusted
from selfverify.specs.results import misfit
from selfverify_sandbox.host import Failed, Refused, Sandbox, Unavailable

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


def start(program: Program, root: Root) -> Verifier:
    if program.code is None:
        spec = load_spec(program.constraint, root=root)
        return Verifier(spec, _InProcess(spec), program.evidence_level)
    spec = spec_from_texts(program.constraint, program.spec)
    try:
        sandbox = Sandbox(program.code)
    except Unavailable as error:
        raise VerifierError(str(error)) from None
    except Refused as error:
        raise VerifierError(f'The verifier for "{spec.name}" {error}') from None
    if missing := [name for name in spec.entry_points if name not in sandbox.functions]:
        sandbox.close()
        raise VerifierError(f'The verifier for "{spec.name}" does not define {" or ".join(missing)}.')
    return Verifier(spec, sandbox, program.evidence_level)
