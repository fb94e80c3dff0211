"""Run code against a suite in the sandbox, and say how it fails."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from selfverify._internal.base import Frozen
from selfverify.errors import SpecError, VerifierError
from selfverify.records.types import conforms, same, show, show_call
from selfverify.specs import Spec
from selfverify.specs.model import APPLIES, CLAUSES
from selfverify.specs.return_types import result_problem
from selfverify.specs.wiring import Wiring
from selfverify.validation.suite import UNKNOWN, Suite, Trial
from selfverify_sandbox.host import Failed, Refused, Sandbox, Unavailable

CLAUSE_LIST = list[tuple[str, bool, str] | tuple[str, bool, str, int | None]]
LAW_TRIALS = 150
SHRINK_SECONDS = 2.0
LOPSIDED = 0.97
CHUNK = 128  # calls sent at once where the first failure may end the test


class Miss(Frozen):
    """An example on which the code gives another result."""

    arguments: tuple[Any, ...]
    expected: Any
    actual: Any
    where: str


class Failure(Frozen):
    function: str | None = None  # None if the code did not load
    arguments: tuple[Any, ...] | None = None
    problem: str  # continues "the code ..."
    expected: str | None = None
    actual: str | None = None
    where: str | None = None  # of the example, if the input is one
    misses: tuple[Miss, ...] = ()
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


class Judgement(Frozen):
    failure: Failure | None = None
    tested: dict[str, int] = {}  # distinct inputs for each function
    laws: int = 0
    warnings: tuple[str, ...] = ()
    raised: tuple[Failure, ...] = ()  # on generated records, which may not be valid ones: the smallest for each error
    deferred: tuple[Miss, ...] = ()  # records labelled false that code for a part of the rule passes


def judge(
    source: str, suite: Suite, functions: Sequence[str] | None = None, *, shrink: bool = False, in_part: bool = False
) -> Judgement:
    """Test `functions`, the entry points by default. `shrink` spends a moment on making a counterexample smaller.

    Code that checks its rule only `in_part` may pass a record that is labelled false. The caller must judge those.
    """
    functions = functions or suite.spec.entry_points
    tests = []
    try:
        with Sandbox(source) as sandbox:
            for function in functions:
                if function not in sandbox.functions:
                    signature = f"{function}({', '.join(suite.spec.parameters(function))})"
                    return Judgement(failure=Failure(problem=f"does not define {signature}"))
            for function in functions:
                tests.append(test := _Test(sandbox, suite, function, in_part))
                if failure := test.results(shrink) or test.scope() or test.reasons() or test.laws():
                    return Judgement(failure=failure)
    except Unavailable as error:
        raise VerifierError(str(error)) from None
    except Refused as error:
        return Judgement(failure=Failure(problem=str(error)))
    return Judgement(
        tested={test.function: len(test.trials) for test in tests},
        laws=sum(len(suite.laws.get(function, [])) for function in functions),
        warnings=tuple(warning for test in tests for warning in test.warnings()),
        raised=tuple(failure for test in tests for failure in test.raised()),
        deferred=tuple(miss for test in tests for miss in test.deferred),
    )


def refutes(sandbox: Sandbox, suite: Suite, functions: Sequence[str]) -> bool:
    """Whether the loaded code contradicts the reference or a law. It stops at the first wrong result."""
    for function in functions:
        trials = suite.trials(function)
        for at in range(0, len(trials), CHUNK):
            batch = trials[at : at + CHUNK]
            results = sandbox.map(function, [trial.arguments for trial in batch], audit=True, give_up=True)
            if any(_problem(suite, function, *pair) for pair in zip(batch, results, strict=False)):
                return True
    return any(_test_laws(sandbox, suite, function) for function in functions)


class _Test:
    """One function of the loaded code, on all its trials."""

    def __init__(self, sandbox: Sandbox, suite: Suite, function: str, in_part: bool) -> None:
        self._sandbox, self._suite, self.function, self._in_part = sandbox, suite, function, in_part
        self._is_wired = function not in suite.spec.rules and function not in suite.reference.functions
        self.trials = _wired_trials(sandbox, suite, function) if self._is_wired else suite.trials(function)
        if not self.trials:
            raise SpecError(f'"{suite.spec.name}" has no valid input for {function}, so nothing can be tested.')
        self._answered: list[tuple[Trial, Any]] = []
        self._excused: list[tuple[Trial, Failed]] = []
        self._out_of_scope: set[str] = set()  # the keys of trials to which the code says that the rule does not apply
        self.deferred: list[Miss] = []

    def results(self, shrink: bool) -> Failure | None:
        suite, function = self._suite, self.function
        labelled = sum(trial.origin == "example" for trial in self.trials) if suite.is_open(function) else 0
        tried = self.trials[:labelled]  # with no reference, code that misses a label has nothing more to show
        if not (wrong := self._wrong(tried)):
            tried, wrong = self.trials, self._wrong(self.trials[labelled:])
        if not wrong:
            return None
        passed_examples = wrong[0][0].origin != "example"
        agreement = (len(self._answered) + len(self._excused) - len(wrong)) / len(tried)
        misses = tuple(
            _miss(trial, result)
            for trial, result in wrong
            if trial.origin == "example" and not isinstance(result, Failed)
        )

        def fails(trial: Trial) -> bool:
            wrong.extend(found := self._wrong([trial]))
            return bool(found)

        is_cheap = not any(isinstance(result, Failed) for _, result in wrong)  # a crash or a hang is costly to repeat
        if shrink and is_cheap and function in suite.reference.functions:
            suite.search(function, fails, seconds=SHRINK_SECONDS)
        trial, result = min(wrong, key=lambda pair: len(pair[0].key))
        found = {"passed_examples": passed_examples, "agreement": agreement, "misses": misses}
        return self._failure(trial, result).model_copy(update=found)

    def _wrong(self, trials: list[Trial]) -> list[tuple[Trial, Any]]:
        """Ends at the first call that gives no result, unless its input may not be a valid one."""
        wrong, done = [], 0
        while done < len(trials):
            batch = trials[done : done + CHUNK]
            results = self._sandbox.map(self.function, [trial.arguments for trial in batch], audit=True, give_up=True)
            done += len(results)
            for trial, result in zip(batch, results, strict=False):
                if _is_exception(result) and self._suite.may_be_invalid(self.function, trial):
                    self._excused.append((trial, result))
                    continue
                self._answered.append((trial, result))
                if self._in_part and trial.origin == "example" and trial.expected is False and result is True:
                    self.deferred.append(_miss(trial, result))
                elif _problem(self._suite, self.function, trial, result):
                    wrong.append((trial, result))
                if isinstance(result, Failed):
                    return wrong
        return wrong

    def _failure(self, trial: Trial, result: Any) -> Failure:
        problem = _problem(self._suite, self.function, trial, result) or ""
        if self._is_wired and problem == f"returns {show(result):.1000}":
            problem += ", which is not what the spec's wiring makes of the code's own rules"
        return Failure(
            function=self.function,
            arguments=trial.arguments,
            problem=problem,
            expected=None if trial.expected is UNKNOWN else show(trial.expected),
            actual=None if isinstance(result, Failed) else f"{show(result):.1000}",
            where=trial.where or None,
        )

    def scope(self) -> Failure | None:
        """Whether the code says of the right records that the rule does not apply to them."""
        if _reasons_of(self._suite.spec, self.function) != CLAUSES:
            return None
        outside = self._suite.spec.entry_rule.not_applicable
        if APPLIES not in self._sandbox.functions:
            problem = f"does not define {APPLIES}, but this record is labelled as one that the rule does not apply to"
            return _near_miss(self.function, outside[0], problem) if outside else None
        for arguments, applies in zip(outside, self._sandbox.map(APPLIES, outside), strict=True):
            if applies is not False:
                return _near_miss(
                    self.function, arguments, f"{_gives(APPLIES, applies)}, but the rule does not apply here"
                )
        for (trial, verdict), applies in zip(self._answered, self._beside(APPLIES, self._answered), strict=False):
            if type(applies) is not bool:
                return _near_miss(self.function, trial.arguments, f"{_gives(APPLIES, applies)}, not True or False")
            if not applies and trial.expected is False:
                return _near_miss(
                    self.function, trial.arguments, f"{_gives(APPLIES, applies)}, but this record breaks the rule"
                )
            if not applies and verdict is not True:
                return _near_miss(self.function, trial.arguments, f"{_gives(APPLIES, applies)}, so it must return True")
            if not applies:
                self._out_of_scope.add(trial.key)
        return None

    def reasons(self) -> Failure | None:
        spec = self._suite.spec
        name = _reasons_of(spec, self.function)
        if name is None or name not in self._sandbox.functions:
            return None
        answered = [(trial, verdict) for trial, verdict in self._answered if trial.key not in self._out_of_scope]
        for (trial, verdict), reasons in zip(answered, self._beside(name, answered), strict=False):
            if isinstance(reasons, Failed):
                return _near_miss(self.function, trial.arguments, _gives(name, reasons))
            if problem := _mismatch(spec, self.function, verdict, reasons):
                return _near_miss(self.function, trial.arguments, problem)
        return None

    def laws(self) -> Failure | None:
        return _test_laws(self._sandbox, self._suite, self.function)

    def _beside(self, name: str, answered: list[tuple[Trial, Any]]) -> list[Any]:
        """What another function of the code gives for the same inputs, up to the first that it fails on."""
        return self._sandbox.map(name, [trial.arguments for trial, _ in answered], audit=True, give_up=True)

    def raised(self) -> list[Failure]:
        by_error: dict[str, Failure] = {}
        for trial, result in self._excused:
            by_error.setdefault(result.reason.partition(":")[0], self._failure(trial, result))
        return list(by_error.values())

    def warnings(self) -> Iterator[str]:
        function, rule = self.function, self._suite.spec.rules.get(self.function)
        if self._excused:
            yield (
                f"{function} {self._excused[0][1].reason:.200} on a generated input, and gives no result on "
                f"{len(self._excused)} of {len(self.trials)}. Such a record would be an error, never a pass."
            )
        if rule and rule.inferred and self._suite.is_open(function):
            if len(outcomes := {show(example.expected) for example in rule.labelled}) == 1:
                yield f"All the records of {function} are labelled {outcomes.pop():.60}, which shows little."
            return
        known = [trial for trial in self.trials if trial.expected is not UNKNOWN]
        for usual, count in Counter(show(trial.expected) for trial in known).most_common(1):
            if len(known) >= 20 and count >= LOPSIDED * len(known):
                yield (
                    f"The test of {function} is nearly vacuous: the result is {usual:.60} on {count} of {len(known)} "
                    "inputs. Add examples or strategies that reach other results."
                )


def _miss(trial: Trial, result: Any) -> Miss:
    return Miss(arguments=trial.arguments, expected=trial.expected, actual=result, where=trial.where)


def _near_miss(function: str, arguments: tuple[Any, ...], problem: str) -> Failure:
    """A failure of code whose results were all right."""
    return Failure(function=function, arguments=arguments, problem=problem, passed_examples=True, agreement=0.99)


def _gives(name: str, result: Any) -> str:
    return f"in {name} {result.reason}" if isinstance(result, Failed) else f"has {name} return {show(result):.100}"


def _is_exception(result: Any) -> bool:
    """Whether the code itself raised an error. A refusal, a timeout or a misspelt name is something else."""
    return isinstance(result, Failed) and result.reason.startswith("raises ") and "NameError" not in result.reason


def _problem(suite: Suite, function: str, trial: Trial, result: Any) -> str | None:
    if isinstance(result, Failed):
        return result.reason
    if problem := result_problem(suite.spec, function, trial.arguments, result):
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
        if (
            problem := result.reason
            if isinstance(result, Failed)
            else result_problem(suite.spec, function, arguments, result)
        ):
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
            return _near_miss(function, arguments, problem)
    return None


def _reasons_of(spec: Spec, function: str) -> str | None:
    """The name of the optional function that explains this one."""
    if function == spec.entry and spec.entry_rule.returns is bool:
        return CLAUSES
    return "failed_condition" if function == "check" and spec.conditions else None


def _mismatch(spec: Spec, function: str, verdict: Any, reasons: Any) -> str | None:
    """How the reasons fail to explain the verdict, continuing "the code ...". None if they do."""
    if function == "check":
        is_named = reasons in spec.check if spec.paragraph else isinstance(reasons, str)
        if (reasons is None) if verdict else is_named:
            return None
        return f"returns {verdict}, but failed_condition returns {show(reasons):.100}"
    if not conforms(reasons, CLAUSE_LIST):
        return f"has {CLAUSES} return {show(reasons):.200}, not a list of tuples (sentence, met as a bool, detail)"
    if all(met for _, met, *_ in reasons) is not verdict:
        return f"returns {verdict}, but {CLAUSES} says that {'a' if verdict else 'no'} clause is unmet"
    english = _letters(" ".join(rule.prose for rule in spec.rules.values()))
    for sentence, *_ in reasons:
        if not _letters(sentence) or not all(_letters(part) in english for part in re.split(r"\.\.\.|…", sentence)):
            return f"has the clause {show(sentence):.200}, which is not quoted word for word from the rule"
    return None


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).casefold()


class _RuleFailed(Exception):
    pass


def _wired_trials(sandbox: Sandbox, suite: Suite, entry: str) -> list[Trial]:
    """With no reference, an entry point must still give what the wiring makes of the code's own rules.

    The wiring is ours; every rule runs in the sandbox.
    """
    spec, reference = suite.spec, suite.reference.functions
    namespace = {name: reference.get(name) or _sandboxed(sandbox, name) for name in spec.rules}
    exec(Wiring(spec).render(), namespace)
    trials = []
    for trial in suite.trials(entry):
        try:
            trials.append(trial._replace(expected=namespace[entry](*trial.arguments)))
        except _RuleFailed as failed:
            if not spec.rules[failed.args[0]].inferred:  # see Suite.may_be_invalid
                trials.append(trial)
        except (ValueError, TypeError, AttributeError):  # a reference's rule, given what Check would have dropped
            continue
    return trials


def _sandboxed(sandbox: Sandbox, rule: str) -> Callable[..., Any]:
    results: dict[str, Any] = {}

    def call(*arguments: Any) -> Any:
        if (key := repr(arguments)) not in results:
            (results[key],) = sandbox.map(rule, [arguments])
        if isinstance(results[key], Failed):
            raise _RuleFailed(rule)
        return results[key]

    return call
