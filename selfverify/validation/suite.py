"""The tests of one spec: for each rule and entry point, inputs with their expected results, and laws."""

import functools
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from hypothesis import strategies as st
from hypothesis.strategies import SearchStrategy

from selfverify._internal.base import digest
from selfverify._internal.store import Store
from selfverify.errors import SpecError
from selfverify.records.reader import Arguments
from selfverify.records.types import same, show, show_call
from selfverify.specs import Spec, trusted
from selfverify.specs.load import record_hashes
from selfverify.specs.return_types import result_problem
from selfverify.validation import drawing
from selfverify.validation.inputs import Inputs
from selfverify_sandbox import wire

Origin = Literal["example", "record", "replay", "corner", "drawn"]  # a record is real, but has no label

DRAWS = 500
KEPT_COUNTEREXAMPLES = 50
UNKNOWN: Any = object()  # the expected result when there is no reference


class Trial(NamedTuple):
    arguments: Arguments
    expected: Any
    origin: Origin
    key: str  # the arguments as text: equal for equal inputs, and shorter for smaller ones
    where: str = ""  # of an example


class Suite:
    """Inputs are drawn once, when first needed, and then serve every candidate."""

    def __init__(self, spec: Spec, *, seed: int = 0, draws: int | None = None, replay: bool = True) -> None:
        self.spec, self.seed, self._draws = spec, seed, draws or DRAWS
        self.reference = trusted.Reference(spec)
        declared = trusted.run_file(spec, trusted.PROPERTIES, own=("INPUTS", "CORNERS", "LAWS"))
        self._strategies, self._corners = declared.get("INPUTS", {}), declared.get("CORNERS", {})
        self.laws: dict[str, list[Callable[..., bool]]] = declared.get("LAWS", {})
        for name in {*self._strategies, *self._corners, *self.laws} - {*spec.rules, *spec.entry_points}:
            raise SpecError(f'properties.py of "{spec.name}" names "{name}", which is no rule or entry point.')
        hashes = [trusted.file_hashes(spec, file) for file in (trusted.REFERENCE, trusted.PROPERTIES)]
        self.fingerprint = digest(f"{spec.name} {spec.hash} {hashes} {record_hashes(spec)}")
        self._store = Store.cached("counterexamples")
        self.counterexamples: dict[str, list[Arguments]] = self._stored() if replay else {}
        self.inputs = Inputs(spec)
        self._trials: dict[str, list[Trial]] = {}
        self._own_inputs = functools.cache(self._draw_inputs)
        self._check_examples()

    @property
    def functions(self) -> tuple[str, ...]:
        """What a whole verifier is tested on. With no reference, the rules' examples are the only known results."""
        steps = [] if self.needs_steps else self.spec.steps
        rules = [] if self.reference.complete else [name for name in self.spec.rules if name not in steps]
        return tuple(dict.fromkeys([*rules, *self.spec.entry_points]))

    @property
    def needs_steps(self) -> bool:
        """Whether the steps' examples are all that there is to test, so that even a capable model has to see them."""
        return bool(self.spec.steps) and len(self.spec.steps) == len(self.spec.rules) and not self.reference.complete

    def is_open(self, function: str) -> bool:
        """Whether it is a rule whose results are known only where somebody gave them."""
        return function in self.spec.rules and function not in self.reference.functions

    def may_be_invalid(self, function: str, trial: Trial) -> bool:
        """Inferred types are wider than real records, so nobody has said that a generated record can occur."""
        is_generated = trial.origin not in ("example", "record")
        return is_generated and self.is_open(function) and self.spec.rules[function].inferred

    def learn(self, spec: Spec) -> None:
        """Take up the same spec with more examples. The drawn inputs stay."""
        self.spec = spec
        self._trials.clear()

    def trials(self, function: str) -> list[Trial]:
        """Examples, then real records, then earlier counterexamples, then the rest from the smallest."""
        if function not in self._trials:
            rule = self.spec.rules.get(function)
            examples = rule.examples if rule else ()
            known = [Trial(e.arguments, e.expected, "example", repr(e.arguments), e.where) for e in examples if e.valid]
            seen = {repr(example.arguments) for example in examples}
            records = [(arguments, "record") for arguments in (rule.unlabelled if rule else ())]
            replays = [(arguments, "replay") for arguments in self.counterexamples.get(function, [])]
            traced = self._traced.get(function, []) if function not in self.spec.entry_points else []
            for arguments, origin in [*records, *replays, *self._own_inputs(function), *traced]:
                if (key := repr(arguments)) not in seen and (trial := self.trial(function, arguments, origin, key)):
                    seen.add(key)
                    known.append(trial)
            rank = {"example": 0, "record": 1, "replay": 2}
            self._trials[function] = sorted(known, key=lambda trial: (rank.get(trial.origin, 3), len(trial.key)))
        return self._trials[function]

    def trial(self, function: str, arguments: Arguments, origin: Any = "drawn", key: str = "") -> Trial | None:
        """None if the reference raises ValueError, which is how it says that an input is not valid."""
        expected = UNKNOWN
        examples = self.spec.rules[function].examples if function in self.spec.rules else ()
        if any(not example.valid and example.arguments == arguments for example in examples):
            return None
        if reference := self.reference.functions.get(function):
            try:
                expected = reference(*arguments)
                problem = result_problem(self.spec, function, arguments, expected)
            except ValueError:
                return None
            except Exception as error:
                if function in self.spec.rules and self.spec.rules[function].spec != self.spec.name:
                    return None  # a borrowed rule, on an input that its own spec never gives it
                problem = f"raises {type(error).__name__}: {error}. It can raise ValueError to rule an input out"
            if problem:
                raise SpecError(f'reference.py of "{self.spec.name}": {show_call(function, arguments):.600} {problem}.')
        return Trial(arguments, expected, origin, key or repr(arguments))

    def is_telling(self, function: str, trial: Trial) -> bool:
        """False for an example that code could pass by copying it: one that the tests would never have found."""
        return trial.origin != "example" or self.inputs.is_evident(self.spec.rules[function], trial.arguments)

    def illustration(self, function: str) -> Trial:
        """A typical input to show: the first corner, or else a small input with a positive result."""
        first = next(iter(self._corners.get(function, list)()), None)
        if first and (trial := self.trial(function, first)):
            return trial

        def best() -> str:
            return wire.dumps(max(self.trials(function), key=lambda trial: bool(trial.expected)).arguments)

        key = f"{self.fingerprint} {function}"  # stored, because a prompt must repeat for its reply to be cached
        return self.trial(function, wire.loads(self._store.remember(key, best))) or self.trials(function)[0]

    def strategy(self, function: str) -> SearchStrategy[Arguments] | None:
        """None for a rule that gets all its inputs from calls of the entry points, so that it sees only valid ones."""
        declared = any(entry in self._strategies for entry in self.spec.entry_points)
        if declared and function not in (*self._strategies, *self.spec.entry_points) and function in self._traced:
            return None
        return self._source(function)

    def _source(self, function: str) -> SearchStrategy[Arguments]:
        return self._strategies[function] if function in self._strategies else self.inputs.calls(function)

    def search(self, function: str, fails: Callable[[Trial], bool], *, seconds: float) -> None:
        """Have Hypothesis lead `fails` to simpler and simpler failing trials."""

        def probe(arguments: Arguments) -> bool:
            trial = self.trial(function, arguments)
            return trial is not None and fails(trial)

        if (strategy := self.strategy(function)) is not None:
            drawing.shrink(strategy, probe, seed=self.seed, count=self._draws, seconds=seconds)
            return
        entries = st.one_of([st.tuples(st.just(e), self._source(e)) for e in self.spec.entry_points])
        calls = entries.map(lambda call: [given for rule, given in self.trace(*call) if rule == function])
        drawing.shrink(calls, lambda found: any(map(probe, found)), seed=self.seed, count=self._draws, seconds=seconds)

    def trace(self, entry: str, arguments: Arguments) -> list[tuple[str, Arguments]]:
        """Each call of a rule that the wired reference makes for this input."""
        calls: list[tuple[str, Arguments]] = []
        namespace, functions = self.reference.namespace, self.reference.functions

        def spy(name: str) -> Callable[..., Any]:
            def call(*given: Any, **named: Any) -> Any:
                calls.append((name, (*given, *(named[key] for key in self.spec.parameters(name)[len(given) :]))))
                return functions[name](*given, **named)

            return call

        if entry in self.reference.wired:
            namespace.update({name: spy(name) for name in self.spec.rules if name in functions})
            try:
                self.reference.wired[entry](*arguments)
            except ValueError:
                calls.clear()
            except Exception as error:
                raise SpecError(
                    f'reference.py of "{self.spec.name}": {show_call(calls[-1][0], calls[-1][1]) if calls else entry} '
                    f"raises {type(error).__name__}: {error}."
                ) from None
            finally:
                namespace.update({name: functions[name] for name in self.spec.rules if name in functions})
        return calls

    def remember(self, function: str, arguments: Arguments) -> None:
        """Keep a counterexample, to be tried first from now on."""
        for kept in (self.counterexamples, stored := self._stored()):
            if arguments not in (known := kept.get(function, [])):
                kept[function] = [*known, arguments][-KEPT_COUNTEREXAMPLES:]
        self._store.put(self.fingerprint, wire.dumps(stored))
        if not any(trial.key == repr(arguments) for trial in self._trials.get(function, [])):
            self._trials.pop(function, None)

    def _stored(self) -> dict[str, list[Arguments]]:
        return dict(wire.loads(self._store.get(self.fingerprint) or wire.dumps({})))

    def _draw_inputs(self, function: str) -> list[tuple[Arguments, Origin]]:
        try:
            strategy = self.strategy(function)
            guess = strategy is not None and function not in self._strategies  # nothing says which inputs are valid
            corners = [*self._corners.get(function, list)(), *self.inputs.corners(function, guessed=guess)]
            drawn = [] if strategy is None else drawing.draw(strategy, seed=self.seed, count=self._draws)
        except SpecError:
            raise
        except Exception as error:
            raise SpecError(f'The inputs for {function} of "{self.spec.name}" cannot be made: {error!r}') from None
        count = len(self.spec.parameters(function))
        if not all(isinstance(item, tuple) and len(item) == count for item in corners + drawn):
            raise SpecError(
                f'properties.py of "{self.spec.name}": an input of {function} is a tuple of {count} values.'
            )
        return [*((item, "corner") for item in corners), *((item, "drawn") for item in drawn)]

    @functools.cached_property
    def _traced(self) -> dict[str, list[tuple[Arguments, Origin]]]:
        found: dict[str, list[tuple[Arguments, Origin]]] = {}
        for entry in self.spec.entry_points:
            for arguments, origin in self._own_inputs(entry) if entry in self.reference.wired else []:
                for rule, given in self.trace(entry, arguments):
                    found.setdefault(rule, []).append((given, origin))
        return found

    def _check_examples(self) -> None:
        for name in self.spec.rules.keys() & self.reference.functions.keys():
            for example in filter(lambda example: example.valid, self.spec.rules[name].examples):
                trial = self.trial(name, example.arguments)
                if trial is None or not same(trial.expected, example.expected):
                    says = f"gives {show(trial.expected)}" if trial else "rules that input out"
                    raise SpecError(f"{example.where}: the example says {example}, but reference.py {says}.")
