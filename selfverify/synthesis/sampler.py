"""Ask a model for code, round after round, within a budget, and keep a transcript."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, Literal

from selfverify._base import Frozen, digest
from selfverify._store import Store
from selfverify.errors import SynthesisError
from selfverify.llm import Model, Request
from selfverify.runtime.transcript import TRANSCRIPT_FORMAT
from selfverify.synthesis.assembly import fingerprint
from selfverify.synthesis.prompts import with_branch, with_repair, with_variation
from selfverify.validation import Failure, Suite, judge
from selfverify.validation.suite import Arguments

State = Literal["waiting", "working", "accepted", "failed"]


class Progress(Frozen):
    """Where one rule, or a later stage, stands."""

    step: str
    state: State
    tries: int = 0
    counterexample: str | None = None


class Task(Frozen):
    """One thing for the model to write: a rule, or the whole verifier."""

    name: str
    request: Request
    functions: tuple[str, ...]  # what is tested
    extract: Callable[[str], str]  # from a reply to its code
    complete: Callable[[str], str]  # from that code to what the sandbox loads
    largest_batch: int = 8
    varied: bool = False  # several samples that differ are wanted, for agreement


class Attempt(Frozen):
    code: str
    failure: Failure | None


class Sampler:
    def __init__(
        self,
        model: Model,
        suite: Suite,
        *,
        max_samples: int,
        max_tokens: int | None,
        repair: bool,
        progress: Callable[[Progress], None],
    ) -> None:
        self._model, self._suite, self._repair, self._progress = model, suite, repair, progress
        self._max_samples, self._max_tokens = max_samples, max_tokens
        self._feedback = Store.cached("feedback")
        self._rounds: Counter[str] = Counter()
        self.tries: Counter[str] = Counter()
        self.tokens = 0
        self.records: list[dict[str, Any]] = [
            {"format": TRANSCRIPT_FORMAT, "constraint": suite.spec.name, "model": model.name, "seed": suite.seed}
        ]

    def passing(self, task: Task, learn: Callable[[Arguments], bool] = lambda arguments: False) -> Iterator[list[str]]:
        """Each round's new samples that pass, shortest first. SynthesisError once the budget is spent.

        `learn` is offered an input that stops every sample, and says whether the tests have changed.
        """
        attempts: dict[str, Attempt] = {}
        latest = None
        while self.tries[task.name] < self._max_samples and self.tokens < (self._max_tokens or self.tokens + 1):
            self.report(task, "working", latest)
            request = self._request(task, list(attempts.values()))
            self._rounds[task.name] += 1
            self.records.append({"rule": task.name, "prompt": [message.model_dump() for message in request.messages]})
            passed = []
            for reply in self._model.complete(request):
                self.tries[task.name] += 1
                self.tokens += reply.completion_tokens
                code = "" if reply.cut_off and reply.text.count("```") < 2 else task.extract(reply.text)
                if not (duplicate := (key := fingerprint(code)) in attempts):
                    attempts[key] = self._attempt(task, code, reply.cut_off)
                failure = attempts[key].failure
                latest = failure or latest
                passed += [code] * (not duplicate and not failure)
                self.records.append(
                    {
                        "rule": task.name,
                        "reply": reply.text,
                        "code": code,
                        "duplicate": duplicate,
                        "passed_examples": not failure or failure.passed_examples,
                        "failure": failure and str(failure),
                    }
                )
            if self._rounds[task.name] > 1 and (stop := _obstacle(attempts)) is not None and learn(stop):
                attempts = {key: self._attempt(task, tried.code, False) for key, tried in attempts.items()}
                passed = [tried.code for tried in attempts.values() if not tried.failure]
            if passed:
                yield sorted(passed, key=len)
        self.report(task, "failed", latest)
        raise SynthesisError(self._defeat(task, list(attempts.values())))

    def _attempt(self, task: Task, code: str, cut_off: bool) -> Attempt:
        if not code:
            return Attempt(code="", failure=Failure(problem="was cut off" if cut_off else "is missing from the reply"))
        failure = judge(task.complete(code), self._suite, task.functions).failure
        if failure and failure.function and failure.arguments is not None and failure.passed_examples:
            self._suite.remember(failure.function, failure.arguments)
        return Attempt(code=code, failure=failure)

    def _request(self, task: Task, attempts: list[Attempt]) -> Request:
        """Batches and temperature grow with the rounds. Repairs alternate with fresh starts, to escape a bad idea."""
        round_ = self._rounds[task.name]
        left = self._max_samples - self.tries[task.name]
        request = task.request.model_copy(
            update={
                "samples": min((4 if task.varied else 2) << round_, task.largest_batch, left),
                "temperature": min(7 + round_ // 2, 10) / 10,
                "seed": int(digest(f"{self._suite.seed} {task.name} {round_}")[:7], 16),
            }
        )
        passed = [attempt.code for attempt in attempts if not attempt.failure]
        if task.varied and (round_ % 4 == 1 or (round_ % 4 == 3 and passed)):
            return with_branch(request, passed)
        if task.varied and round_ % 4 == 2 and passed:
            return with_variation(request, task.name, passed)
        if not (self._repair and round_ % 2 and (closest := _closest(attempts))):
            return request
        # Hypothesis may find another counterexample next time. Storing this one keeps the reply cached.
        key = digest(json.dumps([self._suite.fingerprint, request.seed, [attempt.code for attempt in attempts]]))
        feedback = self._feedback.remember(key, lambda: json.dumps([closest.code, self._smallest(task, closest)]))
        code, failure = json.loads(feedback)
        return with_repair(request, " and ".join(task.functions), code, failure)

    def _smallest(self, task: Task, attempt: Attempt) -> str:
        failure = (
            judge(task.complete(attempt.code), self._suite, task.functions, shrink=True).failure or attempt.failure
        )
        if failure and failure.function and failure.arguments is not None:
            self._suite.remember(failure.function, failure.arguments)
        return str(failure)

    def _defeat(self, task: Task, attempts: list[Attempt]) -> str:
        lead = f'No winner: "{task.name}" is unsolved after {self.tries[task.name]} samples.'
        if passed := sum(not attempt.failure for attempt in attempts):
            return (
                f"{lead} {passed} distinct samples passed when they were tried, but too few were left to agree. "
                "Reword the rule, raise --max-samples, use another --model, or write a reference.py."
            )
        if not (closest := _closest(attempts)):
            return f"{lead} " + (str(attempts[-1].failure or "") if attempts else "The token budget was spent.")
        return (
            f"{lead} The closest attempt:\n\n{closest.code}\n\n{self._smallest(task, closest)}\n\n"
            "If the attempt is a fair reading of the spec, the spec is unclear: reword it or add this example. "
            "Otherwise split the rule, raise --max-samples or use a stronger --model."
        )

    def report(self, task: Task, state: State, failure: Failure | None = None) -> None:
        self._progress(
            Progress(
                step=task.name,
                state=state,
                tries=self.tries[task.name],
                counterexample=str(failure) if failure else None,
            )
        )


def _obstacle(attempts: dict[str, Attempt]) -> Arguments | None:
    """If nothing passes, the input with no known result that most often stops code that passes the examples."""
    failures = [attempt.failure for attempt in attempts.values()]
    stops = [
        f.arguments for f in failures if f and f.passed_examples and f.expected is None and f.arguments is not None
    ]
    return max(stops, key=stops.count) if stops and all(failures) else None


def _closest(attempts: list[Attempt]) -> Attempt | None:
    failed = [(attempt.failure.agreement, attempt) for attempt in attempts if attempt.code and attempt.failure]
    return max(reversed(failed), key=lambda pair: pair[0])[1] if failed else None
