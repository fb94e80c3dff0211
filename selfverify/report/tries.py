"""The samples that a synthesis rejected, from its transcript."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from selfverify.report.code import CodeLine, numbered

if TYPE_CHECKING:
    from selfverify.runtime.transcript import Event
    from selfverify.specs import Spec

IMPORT_LINES = 3  # a single rule is tested below these and above its helpers, and its failure counts from the top

_RAISED_AT = re.compile(r"(?<= \()line (\d+)(?=\)\.$)")
_ANY_LINE = re.compile(r"\b[Ll]ine (\d+)")


class Try(NamedTuple):
    cause: str
    failure: str
    code: list[CodeLine]
    blamed: set[int]  # the lines that the failure names


class TaskHistory(NamedTuple):
    """A rule, the whole verifier, or the last test of the assembled code."""

    name: str
    samples: int
    failed: int
    rejected: list[Try]  # without repeats
    answered: list[str]  # by the user, during the synthesis


class History(NamedTuple):
    tasks: list[TaskHistory]
    samples: int
    failed: int
    causes: list[tuple[str, int]]  # the commonest first


def history(spec: Spec, events: Sequence[Event]) -> History:
    by_task: dict[str, list[Event]] = {}
    for event in events:
        if event.rule:
            by_task.setdefault(event.rule, []).append(event)
    tasks = [_task(name, own, is_rule=name in spec.rules) for name, own in by_task.items()]
    causes = Counter(rejected.cause for task in tasks for rejected in task.rejected)
    return History(tasks, sum(task.samples for task in tasks), sum(task.failed for task in tasks), causes.most_common())


def _task(name: str, events: Sequence[Event], *, is_rule: bool) -> TaskHistory:
    rejected = []
    for event in events:
        if event.failure and not event.duplicate:
            code = numbered(event.code) if event.code else []
            failure, blamed = _in_own_lines(event.failure, len(code), IMPORT_LINES if is_rule else 0)
            rejected.append(Try(_cause(event), failure, code, blamed))
        if event.fooled_by:
            cause, failure = "was fooled by a model", "\n".join(f"It must give {call:.600}" for call in event.fooled_by)
        else:
            cause, failure = "contradicted an answer that you gave", f"It contradicts the answer {event.answered}."
        rejected += [Try(cause, failure, numbered(refuted), set()) for refuted in event.refuted]
    samples = [event for event in events if event.code is not None]
    answered = [event.answered for event in events if event.answered]
    return TaskHistory(name, len(samples), sum(bool(event.failure) for event in samples), rejected, answered)


def _cause(event: Event) -> str:
    failure = event.failure or ""
    if event.code is None:
        return "failed on fresh inputs, once assembled"
    if not event.code or failure.startswith("The code does not define"):
        return "held no usable function"
    if " is refused: " in failure:
        return "was not valid Python, or used what the sandbox forbids"
    if " breaks the law " in failure:
        return "broke a law"
    if re.search(r"\) raises \w+", failure):
        return "raised an error"
    return "passed the examples, and failed on another input" if event.passed_examples else "failed on an example"


def _in_own_lines(failure: str, length: int, offset: int) -> tuple[str, set[int]]:
    """The failure with its line numbers counted from the sample's first line, and those numbers."""
    blamed = set()

    def renumbered(found: re.Match[str]) -> str:
        if not 1 <= (line := int(found[1]) - offset) <= length:
            return "in a helper rule" if offset else found[0]
        blamed.add(line)
        return f"{found[0][:4]} {line}"

    problem, right, expected = failure.partition(" The right result is ")
    call, refused, refusal = problem.partition(" is refused: ")
    problem = call + refused + _ANY_LINE.sub(renumbered, refusal) if refused else _RAISED_AT.sub(renumbered, problem)
    return problem + right + expected, blamed


class Defeat(NamedTuple):
    """Why a synthesis found no winner."""

    headline: str
    closest: Try | None
    advice: list[str]


def defeat(error: str, spec: Spec, events: Sequence[Event]) -> Defeat:
    """The error's paragraphs are a headline, the closest sample (perhaps below its imports) and its failure."""
    headline, *paragraphs = error.split("\n\n")
    for event in events:
        _, code, rest = error.partition(f"\n{(event.code or '').rstrip()}\n\n")
        if event.code and code:
            lines, (failure, *advice) = numbered(event.code), rest.split("\n\n")
            first, newline, where = failure.partition("\n")
            first, blamed = _in_own_lines(first, len(lines), IMPORT_LINES if event.rule in spec.rules else 0)
            return Defeat(headline, Try(_cause(event), first + newline + where, lines, blamed), advice)
    return Defeat(headline, None, paragraphs)
