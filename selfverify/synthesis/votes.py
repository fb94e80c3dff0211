"""Compare the samples that pass: where they disagree, and which has the most support."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from selfverify.records.types import same
from selfverify.specs import Example
from selfverify.specs.model import CLAUSES
from selfverify.synthesis.attempts import Attempt
from selfverify.synthesis.tasks import Task
from selfverify.validation import Suite
from selfverify.validation.suite import Trial
from selfverify_sandbox.host import Failed, Sandbox


class Split(NamedTuple):
    rule: str
    arguments: tuple[Any, ...]
    results: tuple[Any, ...]  # the different ones


class Votes:
    """Runs each sample once, on the inputs of the task's rules that have no reference."""

    def __init__(self, task: Task, suite: Suite) -> None:
        self._task, self._suite = task, suite
        self.trials = {rule: list(suite.trials(rule)) for rule in task.functions if suite.is_open(rule)}
        self._results: dict[str, dict[str, list[Any]]] = {}  # by code, then by rule

    def results(self, code: str, rule: str) -> list[Any]:
        if code not in self._results:
            with Sandbox(self._task.complete(code)) as sandbox:
                self._results[code] = {
                    name: sandbox.map(name, [trial.arguments for trial in trials])
                    for name, trials in self.trials.items()
                }
        return self._results[code][rule]

    def valid_trials(self, rule: str) -> list[tuple[int, Trial]]:
        invalid = {repr(example.arguments) for example in self._suite.spec.rules[rule].examples if not example.valid}
        return [(at, trial) for at, trial in enumerate(self.trials[rule]) if trial.key not in invalid]

    def best(self, samples: Sequence[Attempt]) -> str:
        """The one whose results most samples share. Among equals, one that gives reasons, and then the shortest.

        Code that was edited to fit the labels is taken only if none passed as the model wrote it.
        """
        support: Counter[str] = Counter()
        for rule in self.trials:
            for at, _ in self.valid_trials(rule):
                column = [(sample, self.results(sample.code, rule)[at]) for sample in samples]
                for sample, result in column:
                    if not isinstance(result, Failed):
                        support[sample.code] += sum(other.copies for other, its in column if same(result, its))
        codes = [sample.code for sample in samples if not sample.edits] or [sample.code for sample in samples]
        return max(codes, key=lambda code: (support[code], f"def {CLAUSES}(" in code, -len(code)))

    def splits(self, samples: Sequence[Attempt]) -> list[Split]:
        """For each way in which the samples divide, the smallest input that divides them so. Smallest first."""
        found: dict[tuple[str, tuple[int, ...]], Split] = {}
        for rule in self.trials:
            for at, trial in sorted(self.valid_trials(rule), key=lambda pair: (len(pair[1].key), pair[1].key)):
                column = [self.results(sample.code, rule)[at] for sample in samples]
                column = [result for result in column if not isinstance(result, Failed)]
                sides = tuple(next(i for i, other in enumerate(column) if same(other, result)) for result in column)
                if any(sides):
                    results = tuple(column[side] for side in dict.fromkeys(sides))
                    found.setdefault((rule, sides), Split(rule, trial.arguments, results))
        return list(found.values())

    def contradicting(self, samples: Sequence[Attempt], replies: Sequence[Example]) -> list[str]:
        wrong = []
        for sample in samples:
            with Sandbox(self._task.complete(sample.code)) as sandbox:
                results = [(sandbox.map(reply.rule, [reply.arguments])[0], reply) for reply in replies if reply.valid]
            if not all(same(result, reply.expected) for result, reply in results):
                wrong.append(sample.code)
        return wrong
