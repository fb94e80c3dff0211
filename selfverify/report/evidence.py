"""What a winner's lock shows and does not show, in plain words."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from selfverify.report.code import CodeLine, functions
from selfverify.report.text import counted

if TYPE_CHECKING:
    from selfverify.runtime.lock import Lock
    from selfverify.specs import Spec

TESTED_AGAINST = {
    "reference": "a reference: separate code, in reference.py, that gives the right result for any input",
    "examples and agreement": "examples with known results, and other samples of the model, which agreed with it",
    "examples": "examples with known results",
    "agreement": "other samples of the model alone: no result was known beforehand",
    "untested": "nothing",
}
AROUND_AN_EDIT = 4  # lines
_SURVIVOR = re.compile(r"(\S+):(\d+) (\w+): (.*)  ->  (.*)", re.DOTALL)


class Survivor(NamedTuple):
    """An edit of the reference that no test noticed."""

    file: str
    line: int
    function: str
    before: str
    after: str
    english: str | None  # of that function
    code: list[CodeLine]  # around the edit; empty if the reference has changed since, or is not here


def survivors(lock: Lock, spec: Spec, references: Mapping[str, str]) -> Iterator[Survivor]:
    english = {name: rule.prose for name, rule in spec.rules.items()} | {c.rule: c.sentence for c in spec.conditions}
    for described in lock.tested.mutation.get("survivors", ()):
        found = _SURVIVOR.fullmatch(described)
        file, line, function, before, after = found.groups() if found else (described, "0", "", "", "")
        lines = functions(references.get(file, "")).get(function, [])
        near = [each for each in lines if abs(each.number - int(line)) <= AROUND_AN_EDIT]
        yield Survivor(file, int(line), function, before, after, english.get(function), near)


def tested(lock: Lock, spec: Spec) -> Iterator[str]:
    counts = lock.tested.inputs
    each = ", ".join(f"{name} {count:,}" for name, count in counts.items())
    inputs = counted(sum(counts.values()), "input") + (f" ({each})" if len(counts) > 1 else "")
    labels = lock.tested.labels
    if lock.evidence == "reference":
        yield f"It gives the same result as the reference on {inputs}: examples, edge cases and random draws."
    if labels and labels.unknown:
        yield f"It agrees with all {counted(labels.unknown, 'labelled record')}."
    elif labels:
        yield (
            f"It agrees with all {counted(labels.shown + labels.held_out, 'labelled record')}: {labels.shown:,} that "
            f"the model was shown, and {labels.held_out:,} that it never saw."
        )
    elif lock.evidence != "reference" and (examples := sum(len(rule.labelled) for rule in spec.rules.values())):
        yield f"It gives the stated result on the spec's {counted(examples, 'example')}."
    if "agreement" in lock.evidence:
        yield "Several samples of the model were run on the same inputs, and their results support this one."
    if lock.evidence != "reference":
        yield f"It was run in the sandbox on {inputs}, and each result had to be of the right type."
    if (pinned := (lock.tested.review or {}).get("pinned")) and pinned["edits"]:
        yield (
            f"Of {counted(pinned['edits'], 'small edit')} of this code that change some result, such as < for <=, the "
            f"labelled records would catch {pinned['told_apart']:,}."
        )
    if mutants := lock.tested.mutation.get("mutants"):
        yield (
            f"To measure the tests, {counted(mutants, 'small edit')} were made to the reference, one at a time. The "
            f"tests caught {lock.tested.mutation.get('killed', 0):,}."
        )


def not_tested(lock: Lock) -> Iterator[str]:
    origin, labels, review = lock.origin, lock.tested.labels, lock.tested.review or {}
    if lock.evidence == "reference":
        yield "Whether the reference says what the English says. A mistake that the code shares with it would pass."
        yield "Any input that was not tried."
    else:
        yield "Whether the result is right on any input that has no label. There is no reference to compare it with."
    if labels and labels.unknown:
        yield "Whether its author saw the labelled records. Code can be fitted to the records that it was written from."
    elif labels and not labels.held_out:
        yield "Records that the model did not see: none was held out."
    if (pinned := review.get("pinned")) and (unreached := pinned["branches"] - pinned["reached"]):
        yield f"{unreached:,} of the code's {pinned['branches']:,} branches, which no labelled record reaches."
    if review.get("skipped"):
        yield f"The search for doubtful inputs was cut short or skipped: {review['skipped']}."
    if origin.reworded:
        yield "Today's wording. The English was changed after the code was written; its owner said it means the same."
    if not lock.tested.laws:
        yield "Laws, which are properties that must hold for every input. The spec states none."
