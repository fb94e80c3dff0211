"""Ask a model for code, round after round, within a budget, and keep a transcript."""

import ast
import contextlib
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Literal, NamedTuple

from selfverify._internal.base import Frozen, digest
from selfverify._internal.store import Store
from selfverify.errors import SynthesisError
from selfverify.llm import Model, Reply, Request, complete, profile_of
from selfverify.runtime.lock import Origin
from selfverify.runtime.replies import parse
from selfverify.runtime.transcript import TRANSCRIPT_FORMAT, Event
from selfverify.synthesis import feedback
from selfverify.synthesis.accounting import account, declared, left_to_others
from selfverify.synthesis.attempts import Attempt, Attempts, fingerprint
from selfverify.synthesis.held_out import HeldOut
from selfverify.synthesis.prompts import with_repair
from selfverify.synthesis.tasks import WHOLE, Approach, Plan, Task
from selfverify.synthesis.trying import judge_with_model
from selfverify.validation.judge import Failure, Judgement, Miss
from selfverify.validation.suite import Suite

State = Literal["waiting", "working", "accepted", "failed"]

FRESH_INPUTS = "fresh inputs"  # what a transcript calls the last test
TEMPERATURES = (0.7, 0.7, 0.8, 0.8, 0.9, 0.9, 1.0)  # by round; the last repeats


class Progress(Frozen):
    """Where one task, or a later stage, stands."""

    step: str
    state: State
    tries: int = 0
    counterexample: str | None = None
    is_stage: bool = False


class Limits(NamedTuple):
    """What the user allows."""

    samples: int | None = None  # for each task, in place of its own budget
    tokens: int | None = None  # generated in the whole run
    repair: bool = True
    batch: int | None = None  # samples in each round, in place of the budget's


class Sampler:
    def __init__(self, model: Model, suite: Suite, limits: Limits, progress: Callable[[Progress], None]) -> None:
        self.model, self.suite, self.limits, self.progress = model, suite, limits, progress
        self.held_out = HeldOut(suite.spec, profile_of(model))
        self._feedback = Store.cached("feedback")
        self._refuted: set[str] = set()  # tasks whose next round repairs code that a reply ruled out
        self.attempts: dict[str, Attempts] = defaultdict(Attempts)
        self.rounds: Counter[str] = Counter()
        self.tries: Counter[str] = Counter()
        self.tokens = 0
        self.events = [Event(format=TRANSCRIPT_FORMAT, constraint=suite.spec.name, model=model.name, seed=suite.seed)]

    def samples_left(self, task: Task) -> int:
        if self.limits.tokens and self.tokens >= self.limits.tokens:
            return 0
        return (self.limits.samples or task.budget.samples) - self.tries[task.name]

    def sample(self, task: Task) -> bool:
        """One round, whose samples join the task's attempts. Says whether any of them passed."""
        attempts = self.attempts[task.name]
        self.report(task, "working")
        request = self._request(task)
        self.rounds[task.name] += 1
        self.events.append(Event(rule=task.name, prompt=[message.model_dump() for message in request.messages]))
        any_passed = False
        for reply in complete(self.model, request, usable=lambda reply: _has_code(task, reply)):
            self.tries[task.name] += 1
            self.tokens += reply.completion_tokens
            code = "" if reply.cut_off and reply.text.count("```") < 2 else task.extract(reply.text)
            if duplicate := attempts.by_fingerprint.get(key := fingerprint(code)):
                duplicate.copies += 1
            else:
                attempts.by_fingerprint[key] = Attempt(code, self._judge(task, code) if code else _no_code(reply))
            failure = attempts.by_fingerprint[key].failure
            any_passed |= failure is None
            self.events.append(
                Event(
                    rule=task.name,
                    reply=reply.text,
                    code=code,
                    duplicate=duplicate is not None,
                    passed_examples=failure is None or failure.passed_examples,
                    failure=str(failure) if failure else None,
                )
            )
        return any_passed

    def retest(self, task: Task, codes: Collection[str] | None = None) -> None:
        """Judge these attempts, or all, again: the tests have changed."""
        for attempt in self.attempts[task.name].by_fingerprint.values():
            if attempt.code and (codes is None or attempt.code in codes):
                attempt.failure = self._judge(task, attempt.code)

    def refute(self, task: Task) -> tuple[str, ...]:
        """Hold the code that passed to new labels, and give that which fails. The next round is then a repair."""
        passed = self.attempts[task.name].passed
        self.retest(task, [attempt.code for attempt in passed])
        if refuted := tuple(attempt.code for attempt in passed if attempt.failure):
            self._refuted.add(task.name)
        return refuted

    def test(self, code: str, suite: Suite, functions: Sequence[str], *, shrink: bool = False) -> Judgement:
        """A sample need not explain a failing label that may rest on what it says that it leaves out."""
        left_out = left_to_others(account(suite.spec, code, declared(code) or []))
        return judge_with_model(code, suite, functions, left_out, self.model, shrink=shrink)

    def take_back(self, plan: Plan, failure: Failure) -> None:
        """Add a counterexample to the tests, with what it passes to each rule, and reopen the task that now fails."""
        self.events.append(Event(rule=FRESH_INPUTS, failure=str(failure)))
        if failure.function and failure.arguments is not None:
            self.suite.remember(failure.function, failure.arguments)
            for rule, arguments in self.suite.trace(failure.function, failure.arguments):
                self.suite.remember(rule, arguments)
        for task in plan.tasks:
            if self.test(task.complete(plan.accepted[task.name]), self.suite, task.functions).failure:
                self.retest(task)
                del plan.accepted[task.name]
                return
        raise SynthesisError(
            f"Not locked: each rule passes its own tests, but the assembled verifier does not.\n\n{failure}\n\n"
            "The rules or their wiring disagree with the entry points in reference.py or the laws in properties.py."
        )

    def suspects(self, task: Task, *, any_number: bool = False) -> list[tuple[str, Miss]]:
        """The labels that may be wrong, since all samples contradict them. Each comes with its rule's name."""
        rules = [name for name in self.suite.spec.record_rules if self.suite.is_open(name)]
        return [
            (rule, miss) for rule, miss in self.attempts[task.name].suspects(any_number=any_number) if rule in rules
        ]

    def origin(self, plan: Plan) -> Origin:
        return Origin(
            method=plan.method,
            model=self.model.name,
            seed=self.suite.seed,
            tries=dict(self.tries),
            generated_tokens=self.tokens,
            steps=plan.uses_steps,
            shown=tuple(sorted(self.held_out.shown)),
            dropped=getattr(self.model, "dropped", ()),
        )

    def _judge(self, task: Task, code: str, *, shrink: bool = False) -> Failure | None:
        failure = self.test(task.complete(code), self.suite, task.functions, shrink=shrink).failure
        if failure and failure.function and failure.arguments is not None and (failure.passed_examples or shrink):
            self.suite.remember(failure.function, failure.arguments)
        return failure

    def _request(self, task: Task) -> Request:
        attempts, done, budget = self.attempts[task.name], self.rounds[task.name], task.budget
        batch = self.limits.batch or budget.batches[min(done, len(budget.batches) - 1)]
        request = task.request.model_copy(
            update={
                "samples": min(batch, self.samples_left(task)),
                "temperature": TEMPERATURES[min(done, len(TEMPERATURES) - 1)],
                "seed": int(digest(f"{self.suite.seed} {task.name} {done}")[:7], 16),
            }
        )
        approach = budget.approaches[done % len(budget.approaches)]
        if task.name in self._refuted:
            self._refuted.remove(task.name)
            approach = Approach.REPAIR if Approach.REPAIR in budget.approaches else approach
        closest = None if attempts.passed else attempts.closest()
        if approach is Approach.REPAIR and self.limits.repair and closest:
            code, failure = self._what_to_repair(task, closest, request.seed)
            return with_repair(request, code, failure, step=None if task.name == WHOLE else task.name)
        return request

    def _what_to_repair(self, task: Task, closest: Attempt, seed: int) -> tuple[str, str]:
        failure = closest.failure
        rule = self.suite.spec.rules.get((failure and failure.function) or "")
        if failure and rule and self.held_out.guards(rule):
            return closest.code, feedback.for_the_model(failure, rule, self.held_out)
        # Hypothesis may find another counterexample next time. Storing this one keeps the reply cached.
        codes = [attempt.code for attempt in self.attempts[task.name].by_fingerprint.values()]
        key = digest(json.dumps([self.suite.fingerprint, seed, codes]))
        stored = self._feedback.remember(key, lambda: json.dumps([closest.code, str(self._smallest(task, closest))]))
        code, text = json.loads(stored)
        return code, text

    def _smallest(self, task: Task, attempt: Attempt) -> Failure | None:
        return self._judge(task, attempt.code, shrink=True) or attempt.failure

    def defeat(self, task: Task, advice: Sequence[str] = ()) -> SynthesisError:
        self.report(task, "failed")
        attempts, tries, name = self.attempts[task.name], self.tries[task.name], self.suite.spec.name
        closest = attempts.closest()
        if closest is None or (failure := self._smallest(task, closest)) is None:
            cause = str(attempts.failures[-1]) if attempts.failures else "The token budget was spent."
            return SynthesisError(f'Not locked: "{task.name}" is unsolved after {tries} samples. {cause}')
        subject = name if task.name == WHOLE else task.name
        imports, _, _ = task.complete(closest.code).partition(closest.code)  # its failure counts these lines too
        return SynthesisError(
            feedback.defeat(subject, tries, imports + closest.code, failure, [*advice] or [self._advice()])
        )

    def _advice(self) -> str:
        return (
            "If the attempt is a fair reading of the rule, the rule is unclear: reword it, or correct this label. "
            "Or raise --max-samples."
        )

    @contextlib.contextmanager
    def stage(self, doing: str) -> Iterator[None]:
        self.progress(Progress(step=doing, state="working", is_stage=True))
        yield
        self.progress(Progress(step=doing, state="accepted", is_stage=True))

    def report(self, task: Task, state: State) -> None:
        failures = self.attempts[task.name].failures if state != "accepted" else []
        latest = str(failures[-1]) if failures else None
        self.progress(Progress(step=task.name, state=state, tries=self.tries[task.name], counterexample=latest))


def _has_code(task: Task, reply: Reply) -> bool:
    """Whether it parses and defines what was asked for. Any other reply is asked for again by a later run."""
    tree = parse(task.complete(task.extract(reply.text)))
    defined = {node.name for node in (tree.body if tree else []) if isinstance(node, ast.FunctionDef)}
    return defined >= set(task.functions)


def _no_code(reply: Reply) -> Failure:
    if reply.problem:
        return Failure(problem=f"is missing, since the reply {reply.problem}")
    return Failure(problem="was cut off" if reply.cut_off else "is missing from the reply")
