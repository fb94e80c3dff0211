"""Compare the samples that pass: where they disagree, and which has the most support."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from selfverify.records.types import same
from selfverify.review.question import Question
from selfverify.specs import Spec
from selfverify.specs.model import CLAUSES
from selfverify.synthesis.accounting import account, declared, left_to_others
from selfverify.synthesis.attempts import Attempt
from selfverify.synthesis.tasks import Task
from selfverify.validation.suite import Suite, Trial
from selfverify_sandbox.host import Failed, Sandbox


class Votes:
    """Runs each sample once, on the inputs of the task's rules that have no reference."""

    def __init__(self, task: Task, suite: Suite) -> None:
        self._task, self._suite = task, suite
        self.trials = {rule: list(suite.trials(rule)) for rule in task.functions if suite.is_open(rule)}
        self._results: dict[str, dict[str, list[Any]]] = {}  # by code, then by rule

    def count(self, samples: Sequence[Attempt]) -> None:
        """Run those that have not been run."""
        if not (codes := [sample.code for sample in samples if sample.code not in self._results]):
            return
        with Sandbox("") as sandbox:
            for code in codes:
                sandbox.swap(self._task.complete(code))
                self._results[code] = {
                    rule: sandbox.map(rule, [trial.arguments for trial in trials])
                    for rule, trials in self.trials.items()
                }

    def results(self, code: str, rule: str) -> list[Any]:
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
                        support[sample.code] += sum(other.votes for other, its in column if same(result, its))
        codes = [sample.code for sample in samples if sample.copies] or [sample.code for sample in samples]
        return max(codes, key=lambda code: (support[code], f"def {CLAUSES}(" in code, -len(code)))

    def disputes(self, samples: Sequence[Attempt]) -> list[Question]:
        """For each way in which the samples divide, the smallest input that divides them so. Smallest first."""
        found: dict[tuple[str, tuple[int, ...]], Question] = {}
        for rule in self.trials:
            for at, trial in sorted(self.valid_trials(rule), key=lambda pair: (len(pair[1].key), pair[1].key)):
                column = [self.results(sample.code, rule)[at] for sample in samples]
                column = [result for result in column if not isinstance(result, Failed)]
                sides = tuple(next(i for i, other in enumerate(column) if same(other, result)) for result in column)
                if any(sides) and (rule, sides) not in found:
                    results = tuple(column[side] for side in dict.fromkeys(sides))
                    found[rule, sides] = Question.about(self._suite.spec.rules[rule], trial.arguments, results)
        return list(found.values())


def of_one_account(samples: Sequence[Attempt], spec: Spec) -> list[Attempt]:
    """Those that leave out the same sentences as most do. Among equals, those that claim less for their code."""
    groups: dict[frozenset[str], list[Attempt]] = {}
    for sample in samples:
        sentences = account(spec, sample.code, declared(sample.code))
        groups.setdefault(frozenset(each.text for each in left_to_others(sentences)), []).append(sample)
    return groups[max(groups, key=lambda left_out: (sum(sample.votes for sample in groups[left_out]), len(left_out)))]
