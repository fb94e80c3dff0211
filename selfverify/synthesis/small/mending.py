"""Try small edits of near misses on the labelled records, in the sandbox. Hundreds cost less than one more sample."""

import ast
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from selfverify._internal.syntax import parse_module
from selfverify.llm import Model
from selfverify.review.harness import Harness
from selfverify.runtime.lock import Origin
from selfverify.runtime.replies import parse
from selfverify.runtime.transcript import Event
from selfverify.specs import Rule
from selfverify.synthesis.attempts import Attempt, fingerprint
from selfverify.synthesis.sampler import Limits, Progress, Sampler
from selfverify.synthesis.small.assembly import IMPORTS
from selfverify.synthesis.tasks import Plan, Task
from selfverify.validation.edits.omissions import candidate_edits
from selfverify.validation.judge import Miss
from selfverify.validation.suite import Suite
from selfverify_sandbox.host import Refused

NEAR_MISSES, TESTED = 12, 6  # samples that are edited at once, and edited ones that are then tested in full
FEWEST_LABELS = 10  # with fewer, some edit of any code would fit them
DEPTH = 2  # edits of one sample
KEPT = 3  # edits that are kept of each piece of code: those that miss the fewest labels
BEAM = 4  # edited samples that are edited again


class MendingSampler(Sampler):
    """Samples a small model. Edits of its near misses join the attempts, if they agree with every label."""

    def __init__(self, model: Model, suite: Suite, limits: Limits, progress: Callable[[Progress], None]) -> None:
        super().__init__(model, suite, limits, progress)
        self._tried: set[tuple[str, int]] = set()  # code, and how many labels there were then
        self._edits: dict[str, tuple[str, ...]] = {}  # by the code that they made

    def sample(self, task: Task) -> bool:
        any_passed = super().sample(task)
        any_mended = self._mend(task)  # even beside a passing sample, to have its rivals
        return any_passed or any_mended

    def retest(self, task: Task, codes: Collection[str] | None = None) -> None:
        super().retest(task, codes)
        if not self.attempts[task.name].passed:
            self._mend(task)

    def suspects(self, task: Task, *, any_number: bool = False) -> list[tuple[str, Miss]]:
        """A small model's samples often share a mistake, so theirs is no reason to doubt a label."""
        return []

    def origin(self, plan: Plan) -> Origin:
        used = [self.attempts[task].by_fingerprint[fingerprint(code)] for task, code in plan.accepted.items()]
        edits = tuple(edit for attempt in used if not attempt.copies for edit in self._edits[attempt.code])
        return super().origin(plan).model_copy(update={"mended": edits})

    def _advice(self) -> str:
        name = self.suite.spec.name
        return (
            "This model is small, and writes few rules right. Bring a capable one with --model and OPENAI_API_KEY, "
            "with --base-url, or with --model-command and any chat program. Or paste `selfverify prompt --constraint "
            f"{name}` into a chat window, and give the reply to `selfverify validate REPLY --constraint {name} "
            "--adopt --author WHO`."
        )

    def _mend(self, task: Task) -> bool:
        """Says whether any edited sample passes."""
        attempts, rule = self.attempts[task.name], self.suite.spec.record_rules.get(task.name)
        if not (self.limits.repair and rule and self.suite.is_open(rule.name) and can_mend(rule)):
            return False
        labels = len(rule.labelled)
        untried = [near.code for near in attempts.near_misses() if (near.code, labels) not in self._tried][:NEAR_MISSES]
        self._tried |= {(code, labels) for code in untried}
        new = [found for found in mend(untried, rule) if fingerprint(found.code) not in attempts.by_fingerprint]
        for _, code, edits in new[:TESTED]:
            attempts.by_fingerprint[fingerprint(code)] = Attempt(code, self._judge(task, code), copies=0)
            self._edits[code] = edits
            self.events.append(Event(rule=task.name, mended=code, edits=edits))
        return any(not attempt.copies for attempt in attempts.passed)


class EditedSample(NamedTuple):
    misses: int
    code: str
    edits: tuple[str, ...]


def can_mend(rule: Rule) -> bool:
    """The labels must be many and varied enough to tell a mended sample from a bent one."""
    results = {repr(example.expected) for example in rule.labelled}
    return not rule.calls and len(rule.labelled) >= FEWEST_LABELS and len(results) > 1


def mend(samples: Sequence[str], rule: Rule) -> list[EditedSample]:
    """Edited samples that agree with every label, by as few edits as will do. Those of the first sample come first."""
    starts = [EditedSample(len(rule.labelled), code, ()) for code in samples]
    for _ in range(DEPTH):
        found = {fingerprint(mended.code): mended for start in starts for mended in _improved(start, rule)}
        closest = sorted(found.values(), key=lambda mended: mended.misses)
        if passing := [mended for mended in closest if not mended.misses]:
            return passing
        starts = closest[:BEAM]
    return []


def _improved(start: EditedSample, rule: Rule) -> list[EditedSample]:
    sample = parse(start.code)
    if not sample or len(sample.body) != 1 or not isinstance(function := sample.body[0], ast.FunctionDef):
        return []
    tree = ast.Module([*parse_module(IMPORTS).body, function], [])
    edits = candidate_edits(tree, function, rule)
    calls, labels = [record.arguments for record in rule.labelled], [record.expected for record in rule.labelled]
    try:
        with Harness(tree, rule.name, edits) as harness:
            results = harness.compare(edits, calls, labels)
    except Refused:
        return []
    misses = {edit: len(result.differs) for edit, result in zip(edits, results, strict=True) if not result.fails}
    best = sorted((edit for edit in misses if misses[edit] < start.misses), key=misses.__getitem__)[:KEPT]
    return [
        EditedSample(misses[edit], ast.unparse(edit.applied_to(function)), (*start.edits, edit.as_made))
        for edit in best
    ]
