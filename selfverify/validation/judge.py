"""Run code against a suite in the sandbox, and say how it fails."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from selfverify._base import Frozen
from selfverify.errors import SpecError, VerifierError
from selfverify.specs.results import misfit
from selfverify.specs.types import same, show, show_call
from selfverify.validation.suite import UNKNOWN, Suite, Trial
from selfverify_sandbox.host import Failed, Refused, Sandbox, Unavailable

LAW_TRIALS = 150
SHRINK_SECONDS = 2.0
LOPSIDED = 0.97


class Failure(Frozen):
    function: str | None = None  # None if the code did not load
    arguments: tuple[Any, ...] | None = None
    problem: str  # continues "the code ..."
    expected: str | None = None
    actual: str | None = None
    passed_examples: bool = False
    agreement: float = 0.0  # the share of the function's inputs on which it was right

    @property
    def call(self) -> str | None:
        if self.function is None or self.arguments is None:
            return None
        call = show_call(self.function, self.arguments)
        return call if len(call) < 1500 else f"{call[:1000]} ... {call[-300:]}"

    def __str__(self) -> str:
        right = f" The right result is {self.expected}." if self.expected else ""
        return f"{self.call or 'The code'} {self.problem.rstrip('.')}.{right}"


class Verdict(Frozen):
    failure: Failure | None = None
    tested: dict[str, int] = {}  # distinct inputs for each function
    laws: int = 0
    warnings: tuple[str, ...] = ()


def judge(source: str, suite: Suite, functions: Sequence[str] | None = None, *, shrink: bool = False) -> Verdict:
    """Test `functions`, the entry points by default. `shrink` spends a moment on making a counterexample smaller."""
    functions = functions or suite.spec.entry_points
    try:
        with Sandbox(source) as sandbox:
            for function in functions:
                if function not in sandbox.functions:
                    signature = f"{function}({', '.join(suite.spec.parameters(function))})"
                    return Verdict(failure=Failure(problem=f"does not define {signature}"))
            for function in functions:
                if failure := _test(sandbox, suite, function, shrink) or _test_laws(sandbox, suite, function):
                    return Verdict(failure=failure)
    except Unavailable as error:
        raise VerifierError(str(error)) from None
    except Refused as error:
        return Verdict(failure=Failure(problem=str(error)))
    return Verdict(
        tested={function: len(suite.trials(function)) for function in functions},
        laws=sum(len(suite.laws.get(function, [])) for function in functions),
        warnings=tuple(filter(None, (_vacuity(suite, function) for function in functions))),
    )


def refutes(sandbox: Sandbox, suite: Suite, functions: Sequence[str]) -> bool:
    """Whether `judge` would fail the loaded code. It stops at the first wrong result."""
    for function in functions:
        trials = suite.trials(function)
        for at in range(0, len(trials), 128):
            batch = trials[at : at + 128]
            results = sandbox.map(function, [trial.arguments for trial in batch], audit=True, give_up=True)
            if any(_problem(suite, function, *pair) for pair in zip(batch, results, strict=False)):
                return True
    return any(_test_laws(sandbox, suite, function) for function in functions)


def _test(sandbox: Sandbox, suite: Suite, function: str, shrink: bool) -> Failure | None:
    trials = suite.trials(function)
    if not trials:
        raise SpecError(f'"{suite.spec.name}" has no valid input for {function}, so nothing can be tested.')
    results = sandbox.map(function, [trial.arguments for trial in trials], audit=True, give_up=True)
    wrong = [pair for pair in zip(trials, results, strict=False) if _problem(suite, function, *pair)]
    if not wrong:
        return None
    passed_examples, agreement = wrong[0][0].origin != "example", (len(results) - len(wrong)) / len(trials)

    def fails(trial: Trial) -> bool:
        (result,) = sandbox.map(function, [trial.arguments], audit=True)
        if failed := bool(_problem(suite, function, trial, result)):
            wrong.append((trial, result))
        return failed

    if shrink and not any(isinstance(result, Failed) for _, result in wrong):  # a crash or a hang is costly to repeat
        suite.search(function, fails, seconds=SHRINK_SECONDS)
    trial, result = min(wrong, key=lambda pair: len(pair[0].key))
    return Failure(
        function=function,
        arguments=trial.arguments,
        problem=_problem(suite, function, trial, result) or "",
        expected=None if trial.expected is UNKNOWN else show(trial.expected),
        actual=None if isinstance(result, Failed) else f"{show(result):.1000}",
        passed_examples=passed_examples,
        agreement=agreement,
    )


def _problem(suite: Suite, function: str, trial: Trial, result: Any) -> str | None:
    if isinstance(result, Failed):
        return result.reason
    if problem := misfit(suite.spec, function, trial.arguments, result):
        return problem
    if trial.expected is UNKNOWN or same(_essence(function, result), _essence(function, trial.expected)):
        return None
    return f"returns {show(result):.1000}"


def _essence(function: str, result: Any) -> Any:
    if function != "select" or result is None:
        return result
    return result["answer"], result["score"], sorted(result["used"]), result.get("answers", [result["answer"]])


class _CallFailed(Exception):
    pass


def _test_laws(sandbox: Sandbox, suite: Suite, function: str) -> Failure | None:
    def call(*arguments: Any) -> Any:
        (result,) = sandbox.map(function, [arguments], audit=True)
        if problem := result.reason if isinstance(result, Failed) else misfit(suite.spec, function, arguments, result):
            raise _CallFailed(arguments, problem)
        return result

    trials = suite.trials(function)
    for law in suite.laws.get(function, []):
        for trial in trials[:: max(1, len(trials) // LAW_TRIALS)]:
            arguments, problem = trial.arguments, f'breaks the law "{law.__doc__ or law.__name__}"'
            try:
                if law(call, *arguments):
                    continue
            except _CallFailed as failed:
                arguments, problem = failed.args
            except Exception as error:
                problem += f" ({error!r})"
            return Failure(
                function=function, arguments=arguments, problem=problem, passed_examples=True, agreement=0.99
            )
    return None


def _vacuity(suite: Suite, function: str) -> str | None:
    trials = [trial for trial in suite.trials(function) if trial.expected is not UNKNOWN]
    if len(trials) < 20:
        return None
    ((usual, count),) = Counter(show(trial.expected) for trial in trials).most_common(1)
    if count < LOPSIDED * len(trials):
        return None
    return (
        f"The test of {function} is nearly vacuous: the result is {usual:.60} on {count} of {len(trials)} inputs. "
        "Add examples or strategies that reach other results."
    )
