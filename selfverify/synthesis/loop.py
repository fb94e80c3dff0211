"""The synthesis loop: sample, test, repair, assemble, and accept only on fresh inputs."""

import itertools
from collections.abc import Callable

from selfverify._base import Root, file_errors
from selfverify.errors import SynthesisError
from selfverify.llm import Model
from selfverify.runtime.lock import Origin, Winner
from selfverify.runtime.replies import code_in
from selfverify.specs import load_spec
from selfverify.synthesis import assembly, prompts
from selfverify.synthesis.agreement import Agreement, Oracle
from selfverify.synthesis.publish import publish
from selfverify.synthesis.sampler import Progress, Sampler, Task
from selfverify.validation import Failure, Suite, judge

RULE_SAMPLES, WHOLE_SAMPLES = 200, 32
WHOLE, ACCEPTANCE, MUTATION = "whole verifier", "fresh inputs", "mutation score"


@file_errors()
def synthesize(
    constraint: str,
    model: Model,
    *,
    seed: int = 0,
    whole: bool = False,
    repair: bool = True,
    max_samples: int | None = None,
    max_tokens: int | None = None,
    root: Root = None,
    oracle: Oracle | None = None,
    progress: Callable[[Progress], None] = lambda progress: None,
) -> Winner:
    """Write, test and lock a verifier in `root`/generated. On SynthesisError an earlier winner stays as it was.

    `max_samples` bounds each rule, and `max_tokens` what the model generates in the whole run. Where samples of
    a rule with no reference disagree, `oracle` is asked for the right result, which is saved into the spec.
    """
    suite = Suite(load_spec(constraint, root=root).runnable(), seed=seed)
    budget = max_samples or (WHOLE_SAMPLES if whole else RULE_SAMPLES)
    sampler = Sampler(model, suite, max_samples=budget, max_tokens=max_tokens, repair=repair, progress=progress)
    agreement = Agreement(sampler, suite, oracle, root)
    accepted: dict[str, str] = {}
    tasks = [_whole_task(suite)] if whole else [rule_task(suite, name, accepted) for name in suite.spec.rules]
    for step in (*(task.name for task in tasks), ACCEPTANCE, MUTATION):
        progress(Progress(step=step, state="waiting"))

    for attempt in itertools.count(1):
        for task in (task for task in tasks if task.name not in accepted):
            try:
                accepted[task.name] = agreement.settle(task) if task.varied else next(sampler.passing(task))[0]
            except SynthesisError:
                agreement.require_answers()  # an unsettled helper may be the cause
                raise
            sampler.report(task, "failed" if task.name in agreement.open else "accepted")
        agreement.require_answers()
        code = accepted[WHOLE] if whole else assembly.assemble(suite.spec, accepted)

        progress(Progress(step=ACCEPTANCE, state="working", tries=attempt))
        fresh = Suite(suite.spec, seed=seed + 1_000_003 * attempt)
        verdict = judge(code, fresh, fresh.functions, shrink=True)
        if verdict.failure is None:
            break
        sampler.records.append({"rule": ACCEPTANCE, "failure": str(verdict.failure)})
        del accepted[_culprit(verdict.failure, suite, tasks, accepted)]

    progress(Progress(step=ACCEPTANCE, state="accepted", tries=attempt))
    progress(Progress(step=MUTATION, state="working"))
    origin = Origin(
        method="whole" if whole else "rules",
        model=model.name,
        seed=seed,
        tries=sampler.tries,
        generated_tokens=sampler.tokens,
    )
    winner = publish(code, fresh, verdict, origin, sampler.records, root=root, agreed=not whole)
    progress(Progress(step=MUTATION, state="accepted"))
    return winner


def rule_task(suite: Suite, name: str, accepted: dict[str, str]) -> Task:
    """`accepted` holds the code of the earlier rules by the time the task is run."""
    return Task(
        name=name,
        request=prompts.rule_request(suite.spec, suite.spec.rules[name]),
        functions=(name,),
        extract=lambda reply: assembly.rule_code(reply, suite.spec, name),
        complete=lambda code: assembly.with_helpers(suite.spec, name, code, accepted),
        varied=name not in suite.reference.functions,
    )


def _whole_task(suite: Suite) -> Task:
    request, functions = prompts.whole_request(suite), suite.functions
    return Task(name=WHOLE, request=request, functions=functions, extract=code_in, complete=str, largest_batch=4)


def _culprit(failure: Failure, suite: Suite, tasks: list[Task], accepted: dict[str, str]) -> str:
    """Add the fresh counterexample to the tests, with what it passes to each rule, and find the code that now fails."""
    if failure.function and failure.arguments is not None:
        suite.remember(failure.function, failure.arguments)
        for rule, arguments in suite.trace(failure.function, failure.arguments):
            suite.remember(rule, arguments)
    for task in tasks:
        if judge(task.complete(accepted[task.name]), suite, task.functions).failure:
            return task.name
    raise SynthesisError(
        f"No winner: each rule passes its own tests, but the assembled verifier does not.\n\n{failure}\n\n"
        "The rules or their wiring disagree with the entry points in reference.py or the laws in properties.py."
    )
