"""What a model is asked to write: the whole verifier at once or, if it needs steps, one rule at a time."""

from collections.abc import Callable
from enum import Enum, auto

from selfverify._internal.base import Frozen
from selfverify.llm import Profile, Request
from selfverify.runtime.replies import code_in
from selfverify.synthesis import assembly, prompts
from selfverify.synthesis.held_out import HeldOut
from selfverify.validation import Suite

WHOLE = "whole verifier"

STEP_SAMPLES, WHOLE_SAMPLES = 200, 32
PARAGRAPH_ROUNDS = 6
LARGEST_BATCH = 8


class Approach(Enum):
    FRESH = auto()  # the first prompt again, which escapes a bad idea
    REPAIR = auto()  # the closest attempt, and how it failed
    BRANCH = auto()  # the first prompt, with the reply made to start differently
    VARY = auto()  # code that passed, and a request for another way


class Task(Frozen):
    name: str
    request: Request
    functions: tuple[str, ...]  # what is tested
    extract: Callable[[str], str]  # from a reply to its code
    complete: Callable[[str], str]  # from that code to what the sandbox loads
    approaches: tuple[Approach, ...]  # one for each round, in a cycle
    batches: tuple[int, ...]  # samples in each round; the last number repeats
    budget: int  # samples in all
    quorum: int = 1  # different samples that are sought, to compare them
    patience: int = 1  # rounds with a passing sample after which fewer will do
    mends: bool = False  # whether small edits of its near misses are tried


def plan(suite: Suite, profile: Profile, held_out: HeldOut, accepted: dict[str, str], *, whole: bool) -> list[Task]:
    """`accepted` holds the code of the earlier tasks by the time that each is run."""
    spec = suite.spec
    if whole or not (profile.needs_steps or spec.paragraph is None or suite.needs_steps):
        return [whole_task(suite, profile, held_out)]
    return [rule_task(suite, name, profile, held_out, accepted) for name in spec.rules]


def whole_task(suite: Suite, profile: Profile, held_out: HeldOut) -> Task:
    has_paragraphs = any(suite.is_open(name) and suite.spec.rules[name].is_paragraph for name in suite.functions)
    return Task(
        name=WHOLE,
        request=prompts.whole_request(suite, profile, held_out),
        functions=suite.functions,
        extract=code_in,
        complete=str,
        approaches=(Approach.FRESH, Approach.REPAIR, Approach.REPAIR),
        batches=(2, profile.samples) if suite.reference.complete else (profile.samples,),
        budget=PARAGRAPH_ROUNDS * profile.samples if has_paragraphs else WHOLE_SAMPLES,
    )


def rule_task(suite: Suite, name: str, profile: Profile, held_out: HeldOut, accepted: dict[str, str]) -> Task:
    spec, rule = suite.spec, suite.spec.rules[name]
    task = Task(
        name=name,
        request=prompts.rule_request(spec, rule, profile, held_out),
        functions=(name,),
        extract=lambda reply: assembly.rule_code(reply, spec, name),
        complete=lambda code: assembly.with_helpers(spec, name, code, accepted),
        approaches=(Approach.FRESH, Approach.REPAIR),
        batches=(2, 4, LARGEST_BATCH),
        budget=STEP_SAMPLES,
    )
    if rule.is_paragraph:
        plenty = {"batches": (profile.samples,), "budget": PARAGRAPH_ROUNDS * profile.samples}
        # A small model's repairs do no better than fresh samples. Edits of its near misses do.
        mending = {"approaches": (Approach.FRESH,), "mends": True}
        return task.model_copy(update=plenty | (mending if profile.needs_steps else {"quorum": 3, "patience": 2}))
    if suite.is_open(name):
        varied = (Approach.FRESH, Approach.BRANCH, Approach.VARY, Approach.REPAIR)
        return task.model_copy(update={"approaches": varied, "batches": (4, LARGEST_BATCH), "quorum": 3, "patience": 3})
    return task
