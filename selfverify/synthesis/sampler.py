"""Ask a model for code, round after round, within a budget, and keep a transcript."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from typing import Any, Literal

from selfverify._internal.base import Frozen, digest
from selfverify._internal.store import Store
from selfverify.errors import SynthesisError
from selfverify.llm import Model, Reply, Request, complete, profile_of
from selfverify.runtime.transcript import TRANSCRIPT_FORMAT
from selfverify.synthesis import feedback
from selfverify.synthesis.assembly import below_imports, fingerprint
from selfverify.synthesis.attempts import Attempt, Attempts
from selfverify.synthesis.held_out import HeldOut
from selfverify.synthesis.prompts import with_branch, with_repair, with_variation
from selfverify.synthesis.small.mending import can_mend, mend
from selfverify.synthesis.tasks import WHOLE, Approach, Task
from selfverify.validation import Failure, Suite, judge

State = Literal["waiting", "working", "accepted", "failed"]

TEMPERATURES = (0.7, 0.7, 0.8, 0.8, 0.9, 0.9, 1.0)  # by round; the last repeats
NEAR_MISSES, MENDED = 12, 6  # samples that are edited at once, and edited ones that are then tested in full


class Progress(Frozen):
    """Where one rule, or a later stage, stands."""

    step: str
    state: State
    tries: int = 0
    counterexample: str | None = None


class Sampler:
    def __init__(
        self,
        model: Model,
        suite: Suite,
        *,
        max_samples: int | None,
        max_tokens: int | None,
        repair: bool,
        progress: Callable[[Progress], None],
    ) -> None:
        self.model, self.profile, self.held_out = model, profile_of(model), HeldOut(suite.spec)
        self._suite, self._repair, self._progress = suite, repair, progress
        self._max_samples, self._max_tokens = max_samples, max_tokens
        self._feedback = Store.cached("feedback")
        self._refuted: set[str] = set()  # tasks whose next round repairs code that a reply ruled out
        self._tried_to_mend: set[tuple[str, int]] = set()  # code, and how many labels there were then
        self.attempts: dict[str, Attempts] = defaultdict(Attempts)
        self.rounds: Counter[str] = Counter()
        self.tries: Counter[str] = Counter()
        self.tokens = 0
        self.records: list[dict[str, Any]] = [
            {"format": TRANSCRIPT_FORMAT, "constraint": suite.spec.name, "model": model.name, "seed": suite.seed}
        ]

    def samples_left(self, task: Task) -> int:
        if self._max_tokens and self.tokens >= self._max_tokens:
            return 0
        return (self._max_samples or task.budget) - self.tries[task.name]

    def sample(self, task: Task) -> bool:
        """One round, whose samples join the task's attempts. Says whether any of them passed."""
        attempts = self.attempts[task.name]
        self.report(task, "working")
        request = self._request(task)
        self.rounds[task.name] += 1
        self.records.append({"rule": task.name, "prompt": [message.model_dump() for message in request.messages]})
        any_passed = False
        for reply in complete(self.model, request, usable=lambda reply: "def " in reply.text):
            self.tries[task.name] += 1
            self.tokens += reply.completion_tokens
            code = "" if reply.cut_off and reply.text.count("```") < 2 else task.extract(reply.text)
            if duplicate := attempts.by_fingerprint.get(key := fingerprint(code)):
                duplicate.written_again()
            else:
                attempts.by_fingerprint[key] = Attempt(code, self._judge(task, code) if code else _no_code(reply))
            failure = attempts.by_fingerprint[key].failure
            any_passed |= failure is None
            self.records.append(
                {
                    "rule": task.name,
                    "reply": reply.text,
                    "code": code,
                    "duplicate": bool(duplicate),
                    "passed_examples": not failure or failure.passed_examples,
                    "failure": failure and str(failure),
                }
            )
        return any_passed

    def mend(self, task: Task) -> bool:
        """Edited near misses join the attempts, if they agree with every label. Says whether any of them passed."""
        attempts, rule = self.attempts[task.name], self._suite.spec.rules.get(task.name)
        if not (self._repair and task.mends and rule and self._suite.is_open(rule.name) and can_mend(rule)):
            return False
        untried = [
            near.code for near in attempts.near_misses() if (near.code, len(rule.labelled)) not in self._tried_to_mend
        ][:NEAR_MISSES]
        self._tried_to_mend |= {(code, len(rule.labelled)) for code in untried}
        new = [found for found in mend(untried, rule) if fingerprint(found.code) not in attempts.by_fingerprint]
        for found in new[:MENDED]:
            failure = self._judge(task, found.code)
            attempts.by_fingerprint[fingerprint(found.code)] = Attempt(found.code, failure, edits=found.edits)
            self.records.append({"rule": task.name, "mended": found.code, "edits": found.edits})
        return any(attempt.edits for attempt in attempts.passed)

    def edits_in(self, accepted: dict[str, str]) -> tuple[str, ...]:
        """Those that went into this code, which is given by task."""
        used = [self.attempts[task].by_fingerprint[fingerprint(code)] for task, code in accepted.items()]
        return tuple(edit for attempt in used for edit in attempt.edits)

    def retest(self, task: Task, codes: Collection[str] | None = None) -> None:
        """Judge these attempts, or all, again: the tests have changed."""
        for attempt in self.attempts[task.name].by_fingerprint.values():
            if attempt.code and (codes is None or attempt.code in codes):
                attempt.failure = self._judge(task, attempt.code)
        if codes:
            self._refuted.add(task.name)

    def _judge(self, task: Task, code: str, *, shrink: bool = False) -> Failure | None:
        failure = judge(task.complete(code), self._suite, task.functions, shrink=shrink).failure
        if failure and failure.function and failure.arguments is not None and (failure.passed_examples or shrink):
            self._suite.remember(failure.function, failure.arguments)
        return failure

    def _request(self, task: Task) -> Request:
        attempts, done = self.attempts[task.name], self.rounds[task.name]
        request = task.request.model_copy(
            update={
                "samples": min(task.batches[min(done, len(task.batches) - 1)], self.samples_left(task)),
                "temperature": TEMPERATURES[min(done, len(TEMPERATURES) - 1)],
                "seed": int(digest(f"{self._suite.seed} {task.name} {done}")[:7], 16),
            }
        )
        approach = task.approaches[done % len(task.approaches)]
        if task.name in self._refuted:
            self._refuted.remove(task.name)
            approach = Approach.REPAIR if Approach.REPAIR in task.approaches else approach
        passed = [attempt.code for attempt in attempts.passed]
        if approach is Approach.BRANCH:
            return with_branch(request, passed)
        if approach is Approach.VARY and passed:
            return with_variation(request, task.name, passed)
        if approach is Approach.REPAIR and self._repair and not passed and (closest := attempts.closest()):
            code, failure = self._what_to_repair(task, closest, request.seed)
            return with_repair(request, code, failure, step=None if task.name == WHOLE else task.name)
        return request

    def _what_to_repair(self, task: Task, closest: Attempt, seed: int) -> tuple[str, str]:
        failure = closest.failure
        rule = self._suite.spec.rules.get((failure and failure.function) or "")
        if failure and rule and rule.is_paragraph:
            return closest.code, feedback.for_the_model(failure, rule, self.held_out, self.profile)
        # Hypothesis may find another counterexample next time. Storing this one keeps the reply cached.
        codes = [attempt.code for attempt in self.attempts[task.name].by_fingerprint.values()]
        key = digest(json.dumps([self._suite.fingerprint, seed, codes]))
        stored = self._feedback.remember(key, lambda: json.dumps([closest.code, str(self._smallest(task, closest))]))
        code, text = json.loads(stored)
        return code, text

    def _smallest(self, task: Task, attempt: Attempt) -> Failure | None:
        return self._judge(task, attempt.code, shrink=True) or attempt.failure

    def defeat(self, task: Task) -> SynthesisError:
        self.report(task, "failed")
        attempts, tries, name = self.attempts[task.name], self.tries[task.name], self._suite.spec.name
        closest = attempts.closest()
        if closest is None or (failure := self._smallest(task, closest)) is None:
            cause = str(attempts.failures[-1]) if attempts.failures else "The token budget was spent."
            return SynthesisError(f'No winner: "{task.name}" is unsolved after {tries} samples. {cause}')
        suspects = [miss for rule, miss in attempts.suspects() if self._suite.is_open(rule)]
        subject = name if task.name == WHOLE else task.name
        shown = closest.code if task.name == WHOLE else below_imports(closest.code)  # as its failure counts the lines
        return SynthesisError(feedback.defeat(name, subject, tries, shown, failure, suspects, self.profile))

    def report(self, task: Task, state: State) -> None:
        failures = self.attempts[task.name].failures if state != "accepted" else []
        latest = str(failures[-1]) if failures else None
        self._progress(Progress(step=task.name, state=state, tries=self.tries[task.name], counterexample=latest))


def _no_code(reply: Reply) -> Failure:
    if reply.problem:
        return Failure(problem=f"is missing, since the reply {reply.problem}")
    return Failure(problem="was cut off" if reply.cut_off else "is missing from the reply")
