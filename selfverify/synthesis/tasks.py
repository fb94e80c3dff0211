"""What a model is asked to write, and how many samples it gets for that."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Literal

from selfverify._internal.base import Frozen
from selfverify.llm import Profile, Request
from selfverify.runtime.replies import code_in
from selfverify.synthesis import prompts
from selfverify.synthesis.held_out import HeldOut
from selfverify.synthesis.usual_conditions import UsualConditions
from selfverify.validation.suite import Suite

WHOLE = "whole verifier"
ROUNDS = 6  # for a rule that only labels test


class Approach(Enum):
    FRESH = auto()  # the first prompt again, which escapes a bad idea
    REPAIR = auto()  # the closest attempt, and how it failed


class Budget(Frozen):
    samples: int  # in all
    batches: tuple[int, ...]  # samples in each round; the last number repeats
    approaches: tuple[Approach, ...] = (Approach.FRESH, Approach.REPAIR, Approach.REPAIR)  # by round, in a cycle
    quorum: int = 1  # different passing samples that are sought, to compare them
    patience: int = 1  # rounds with a passing sample after which fewer will do


def against_reference(profile: Profile) -> Budget:
    """One passing sample is enough, so the first batch is small."""
    return Budget(samples=32, batches=(2, profile.samples))


def against_labels(profile: Profile) -> Budget:
    """Each batch is a full one, since its samples are compared."""
    return Budget(samples=ROUNDS * profile.samples, batches=(profile.samples,))


class Task(Frozen):
    name: str
    request: Request
    functions: tuple[str, ...]  # what is tested
    budget: Budget
    extract: Callable[[str], str] = code_in  # from a reply to its code
    complete: Callable[[str], str] = str  # from that code to what the sandbox loads
    must_agree: bool = False  # other code builds on it, so its samples may not be left disagreeing


@dataclass
class Plan:
    """The tasks whose code makes up a verifier."""

    method: Literal["whole", "rules"]
    tasks: list[Task]
    assemble: Callable[[dict[str, str]], str]  # from each task's code to the verifier's
    uses_steps: bool
    accepted: dict[str, str] = field(default_factory=dict)  # code, by task

    def task_of(self, function: str) -> Task:
        return next(task for task in self.tasks if function in task.functions)


def in_one_reply(suite: Suite, profile: Profile, held_out: HeldOut, usual: UsualConditions | None) -> Plan:
    task = Task(
        name=WHOLE,
        request=prompts.whole_request(suite, profile, held_out, has_usual_conditions=bool(usual)),
        complete=usual.around if usual else str,
        functions=suite.functions,
        budget=against_reference(profile) if suite.reference.complete else against_labels(profile),
    )
    return Plan("whole", [task], assemble=lambda accepted: task.complete(accepted[WHOLE]), uses_steps=suite.needs_steps)
