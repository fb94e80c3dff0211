"""One verifier, ready to call."""

from collections.abc import Callable, Sequence
from typing import Any, Self

from selfverify._internal.base import Root
from selfverify.errors import SpecError, VerifierError
from selfverify.records.types import conforms, show, type_name
from selfverify.runtime.catalogue import Program
from selfverify.specs import Spec, load_spec, spec_from_texts, trusted
from selfverify_sandbox.host import Failed, Refused, Sandbox, Unavailable

LEVELS = ("untested", "agreement", "examples", "examples and agreement", "reference")  # weakest first

ResultProblem = Callable[[tuple[Any, ...], Any], str | None]
"""Given a call's arguments and result, says what is wrong with the result, continuing "the code ...", or None."""


class Verifier:
    """The functions of one constraint.

    Thread-safe. Close it, or use it in a `with` block; its worker also ends when it is collected or Python exits.
    A pickled copy carries the code, and starts a worker of its own.
    """

    def __init__(self, spec: Spec, runner: "Sandbox | _InProcess", program: Program, root: Root) -> None:
        self.spec, self.program, self.evidence_level = spec, program, program.evidence_level
        self._runner, self._root = runner, root

    def __reduce__(self) -> tuple[Any, ...]:
        return start, (self.program, self._root)

    def defines(self, function: str) -> bool:
        return function in self._runner.functions

    def map(
        self, function: str, calls: Sequence[tuple[Any, ...]], *, result_problem: ResultProblem | None = None
    ) -> list[Any]:
        """Call one function on many inputs, in one trip to the sandbox. The first failure is a VerifierError.

        So is a result that `result_problem` refuses. Without it, a rule's result must have the rule's type.
        """
        results = self._run(function, calls, give_up=True)
        for arguments, result in zip(calls, results, strict=False):
            if result_problem and not isinstance(result, Failed):
                problem = result_problem(arguments, result)
            else:
                problem = self.problem(function, result)
            if problem:
                raise VerifierError(self.complaint(function, problem))
        return results

    def attempt(self, function: str, calls: Sequence[tuple[Any, ...]]) -> list[Any]:
        """As `map`, but a call that fails gives `Failed` and the rest go on. The caller checks the results."""
        return self._run(function, calls, give_up=False)

    def problem(self, function: str, result: Any) -> str | None:
        """Why a call failed, or why its result is not of the rule's type. It continues "the code ..."."""
        if isinstance(result, Failed):
            return result.reason
        if (rule := self.spec.rules.get(function)) and not conforms(result, rule.returns):
            return f"returns {show(result):.200}, but the result must be of type {type_name(rule.returns)}"
        return None

    def complaint(self, function: str, problem: str) -> str:
        return f'{function} of "{self.spec.name}" {problem}'

    def _run(self, function: str, calls: Sequence[tuple[Any, ...]], *, give_up: bool) -> list[Any]:
        try:
            return self._runner.map(function, calls, give_up=give_up)
        except (Refused, Unavailable) as error:
            raise VerifierError(self.complaint(function, f"cannot be started again: {error}")) from None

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
        results = []
        for arguments in calls:
            try:
                results.append(self.functions[function](*arguments))
            except Exception as error:
                results.append(Failed(f"raises {type(error).__name__}: {error}"))
                if give_up:
                    break
        return results

    def close(self) -> None:
        pass


def start(program: Program, root: Root) -> Verifier:
    if program.code is None:
        spec = load_spec(program.constraint, root=root)
        return Verifier(spec, _InProcess(spec), program, root)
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
    return Verifier(spec, sandbox, program, root)
