"""The synthesis loop: sample, test, repair, ask, and accept only on fresh inputs."""

import itertools
from collections.abc import Callable
from typing import NamedTuple

from selfverify._internal.base import Root, file_errors
from selfverify.errors import ModelError, SynthesisError
from selfverify.llm import Model
from selfverify.runtime import transcript
from selfverify.runtime.lock import Origin, Winner
from selfverify.specs import load_spec
from selfverify.synthesis import assembly, feedback
from selfverify.synthesis.agreement import Agreement
from selfverify.synthesis.interview import Oracle
from selfverify.synthesis.publish import Support, publish
from selfverify.synthesis.sampler import Progress, Sampler
from selfverify.synthesis.tasks import WHOLE, Task, plan
from selfverify.validation import Failure, Judgement, Suite, judge

ACCEPTANCE, STRENGTH = "fresh inputs", "strength of the tests"
FRESH_SEEDS_APART = 1_000_003  # far from any seed that a user would give


class _Written(NamedTuple):
    code: str
    accepted: dict[str, str]  # its parts, by task
    fresh: Suite  # the tests that it passed last
    verdict: Judgement


@file_errors()
def synthesize(
    constraint: str,
    model: Model,
    *,
    seed: int = 0,
    whole: bool = False,
    repair: bool = True,
    strict: bool = False,
    max_samples: int | None = None,
    max_tokens: int | None = None,
    root: Root = None,
    oracle: Oracle | None = None,
    progress: Callable[[Progress], None] = lambda progress: None,
) -> Winner:
    """Write, test and lock a verifier in `root`/generated. On SynthesisError an earlier winner stays as it was.

    A capable model writes it from the English in one reply, and a small one rule by rule unless `whole` is set.
    `max_samples` bounds each rule, and `max_tokens` what the model generates in the whole run. With no reference,
    `oracle` is asked for the right result of a few inputs, which is saved into the spec. What stays open goes into
    the lock; with `strict`, a disagreement between samples that stays open is an error.
    """
    suite = Suite(load_spec(constraint, root=root).runnable(), seed=seed)
    sampler = Sampler(model, suite, max_samples=max_samples, max_tokens=max_tokens, repair=repair, progress=progress)
    agreement = Agreement(sampler, suite, oracle, root)
    try:
        code, accepted, fresh, verdict = _write(
            suite, sampler, agreement, whole=whole, strict=strict, progress=progress
        )
    except (SynthesisError, ModelError) as error:
        if not sampler.tries:
            raise
        folder = transcript.save_failure(suite.spec, sampler.records, str(error), root)
        error.args = (f"{error}\n\nTo see every attempt, run: selfverify report {folder}",)
        raise

    progress(Progress(step=STRENGTH, state="working"))
    origin = _origin(sampler, suite, accepted)
    support = Support(
        agreed=not (agreement.open or agreement.lone),
        seconded=not agreement.single,
        review=agreement.reviewer.review(code, verdict),
        warnings=(*agreement.warnings, *feedback.about_edits(origin.mended)),
    )
    winner = publish(code, fresh, verdict, origin, sampler.records, support, root=root)
    transcript.forget_failure(constraint, root)
    progress(Progress(step=STRENGTH, state="accepted"))
    return winner


def _write(
    suite: Suite,
    sampler: Sampler,
    agreement: Agreement,
    *,
    whole: bool,
    strict: bool,
    progress: Callable[[Progress], None],
) -> _Written:
    accepted: dict[str, str] = {}
    tasks = plan(suite, sampler.profile, sampler.held_out, accepted, whole=whole)
    for step in (*(task.name for task in tasks), ACCEPTANCE, STRENGTH):
        progress(Progress(step=step, state="waiting"))

    for attempt in itertools.count(1):
        for task in (task for task in tasks if task.name not in accepted):
            try:
                accepted[task.name] = agreement.settle(task)
            except SynthesisError:
                agreement.require_answers(strict=False)  # an unsettled helper may be the cause
                raise
            sampler.report(task, "accepted")
        agreement.require_answers(strict=strict)
        code = accepted.get(WHOLE) or assembly.assemble(suite.spec, accepted)

        progress(Progress(step=ACCEPTANCE, state="working", tries=attempt))
        fresh = Suite(suite.spec, seed=suite.seed + FRESH_SEEDS_APART * attempt)
        verdict = judge(code, fresh, fresh.functions, shrink=True)
        if verdict.failure is None:
            break
        sampler.records.append({"rule": ACCEPTANCE, "failure": str(verdict.failure)})
        culprit = _culprit(verdict.failure, suite, tasks, accepted)
        sampler.retest(culprit)
        del accepted[culprit.name]
    progress(Progress(step=ACCEPTANCE, state="accepted", tries=attempt))
    return _Written(code, accepted, fresh, verdict)


def _culprit(failure: Failure, suite: Suite, tasks: list[Task], accepted: dict[str, str]) -> Task:
    """Add the fresh counterexample to the tests, with what it passes to each rule, and find the code that now fails."""
    if failure.function and failure.arguments is not None:
        suite.remember(failure.function, failure.arguments)
        for rule, arguments in suite.trace(failure.function, failure.arguments):
            suite.remember(rule, arguments)
    for task in tasks:
        if judge(task.complete(accepted[task.name]), suite, task.functions).failure:
            return task
    raise SynthesisError(
        f"No winner: each rule passes its own tests, but the assembled verifier does not.\n\n{failure}\n\n"
        "The rules or their wiring disagree with the entry points in reference.py or the laws in properties.py."
    )


def _origin(sampler: Sampler, suite: Suite, accepted: dict[str, str]) -> Origin:
    is_whole = WHOLE in sampler.tries
    return Origin(
        method="whole" if is_whole else "rules",
        model=sampler.model.name,
        seed=suite.seed,
        tries=sampler.tries,
        generated_tokens=sampler.tokens,
        steps=suite.needs_steps if is_whole else bool(suite.spec.steps),
        shown=tuple(sorted(sampler.held_out.shown)),
        dropped=getattr(sampler.model, "dropped", ()),
        mended=sampler.edits_in(accepted),
    )
