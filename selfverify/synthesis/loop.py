"""The synthesis loop: sample, test, repair, test on fresh inputs, probe, ask, and lock."""

import itertools
from collections.abc import Callable, Sequence

from selfverify._internal.base import Root, file_errors
from selfverify.errors import ModelError, SynthesisError
from selfverify.llm import Model, profile_of
from selfverify.runtime import transcript
from selfverify.runtime.lock import Winner
from selfverify.specs import load_spec
from selfverify.synthesis.accounting import SetAside, require_checked, settled_account
from selfverify.synthesis.agreement import Agreement
from selfverify.synthesis.interview import Interview, Oracle
from selfverify.synthesis.probing import Prober
from selfverify.synthesis.publish import PassingCode, publish, readable_winner, require_no_rows, setting_aside
from selfverify.synthesis.reviewing import Reviewer
from selfverify.synthesis.sampler import Limits, Progress, Sampler
from selfverify.synthesis.small.mending import MendingSampler
from selfverify.synthesis.small.plan import needs_rule_by_rule, rule_by_rule
from selfverify.synthesis.tasks import Plan, in_one_reply
from selfverify.synthesis.usual_conditions import usual_conditions
from selfverify.validation.suite import Suite

FRESH_SEEDS_APART = 1_000_003  # far from any seed that a user would give


@file_errors()
def synthesize(
    constraint: str,
    model: Model,
    *,
    seed: int = 0,
    whole: bool = False,
    repair: bool = True,
    strict: bool = False,
    set_aside: Sequence[str | int] = (),
    review: bool = True,
    probe: bool = True,
    samples: int | None = None,
    max_samples: int | None = None,
    max_tokens: int | None = None,
    root: Root = None,
    oracle: Oracle | None = None,
    progress: Callable[[Progress], None] = lambda progress: None,
) -> Winner:
    """Write, test and lock a verifier in `root`/generated. On SynthesisError an earlier one stays as it was.

    A capable model writes it from the English in one reply, and a small one rule by rule unless `whole` is set.
    `max_samples` bounds each rule, and `max_tokens` what the model generates in the whole run. With no reference,
    `oracle` is asked for the right result of a few inputs, which is saved into the spec. What stays open goes into
    the lock; with `strict`, a disagreement between samples that stays open is an error.

    A sentence that nothing checks raises UncheckedSentences, unless `set_aside` has its number or some of its words.
    `samples` are asked for in each round. Code that a `probe` fools goes back for repair. Without `review`, it is not
    probed, and no question is sought.
    """
    require_no_rows(constraint, root)
    suite, profile = Suite(load_spec(constraint, root=root).runnable(), seed=seed), profile_of(model)
    sampler_type = MendingSampler if profile.needs_steps else Sampler
    sampler = sampler_type(model, suite, Limits(max_samples, max_tokens, repair, samples), progress)
    planner = rule_by_rule if needs_rule_by_rule(suite, profile) and not whole else in_one_reply
    plan = planner(suite, profile, sampler.held_out, usual_conditions(suite.spec, root))
    earlier = readable_winner(constraint, root)
    is_reworded = earlier is not None and earlier.is_reworded(root)
    agreement = Agreement(sampler, Interview(suite, oracle, root), is_reworded=is_reworded)
    reviewer = Reviewer(suite, model, sampler.held_out, is_wanted=review)
    prober = Prober(suite, model, sampler.held_out, is_wanted=review and probe)
    try:
        candidate = _write(plan, sampler, agreement, prober, reviewer, setting_aside(set_aside, constraint, root))
        agreement.require_answers(strict=strict)
    except (SynthesisError, ModelError) as error:
        if sampler.tries:
            folder = transcript.save_failure(suite.spec, sampler.events, str(error), root)
            error.args = (f"{error}\n\nTo see every attempt, run: selfverify report {folder}",)
        raise
    winner = publish(candidate, sampler.origin(plan), transcript.as_lines(sampler.events), root=root)
    transcript.forget_failure(constraint, root)
    return winner


def _write(
    plan: Plan, sampler: Sampler, agreement: Agreement, prober: Prober, reviewer: Reviewer, set_aside: SetAside
) -> PassingCode:
    suite, fresh_seeds = sampler.suite, itertools.count(sampler.suite.seed + FRESH_SEEDS_APART, FRESH_SEEDS_APART)
    fresh = None  # serves until some code fails it
    while True:
        code = agreement.write(plan)
        sentences = settled_account(suite, code, set_aside)
        require_checked(sentences)

        with sampler.stage("Testing it on fresh inputs"):
            fresh = fresh or Suite(suite.spec, seed=next(fresh_seeds))
            fresh.learn(agreement.interview.saved_spec())
            verdict = sampler.test(code, fresh, fresh.functions, shrink=True)
        if verdict.failure:
            sampler.take_back(plan, verdict.failure)
            fresh = None
            continue

        if prober.will_probe(code):
            with sampler.stage("Trying to fool it"):
                findings = prober.confirmed(code, sentences, agreement.rivals)
            if findings:
                agreement.send_back(plan, findings)
                continue

        with sampler.stage("Looking for questions"):
            review = reviewer.review(
                code, verdict, sentences, rivals=agreement.rivals, disputes=agreement.disputes, doubts=prober.doubts
            )
        review = agreement.with_findings(review)
        if not agreement.consult(plan, code, review):
            break
    warnings = [*agreement.warnings, *prober.warnings, *reviewer.warnings]
    repaired = len(agreement.interview.assumed)
    return PassingCode(
        code, fresh, verdict, review, agreement.support(), sentences, warnings, prober.has_probed, repaired
    )
