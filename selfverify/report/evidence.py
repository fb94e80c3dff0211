"""What a verifier's lock shows and does not show, in plain words."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from selfverify.report.code import CodeLine, functions
from selfverify.report.text import counted

if TYPE_CHECKING:
    from selfverify.runtime.lock import Labels, Lock, RecordCounts, Sentence, Tested
    from selfverify.specs import Spec

TESTED_AGAINST = {
    "reference": "a reference: separate code, in reference.py, that gives the right result for any input",
    "examples and agreement": "examples with known results, and other samples of the model, which agreed with it",
    "examples": "examples with known results",
    "agreement": "other samples of the model alone: no result was known beforehand",
    "untested": "nothing",
}
CHECKERS = {
    "code": "Code",
    "model": "Judged by your model, when you score",
    "nothing": "Not checked",
    "background": "Requires nothing",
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


def on_labels(labels: Labels | None) -> Iterator[str]:
    if not labels:
        return
    records = counted(labels.agreed, "labelled record")
    if labels.unknown:
        yield f"It agrees with {'the' if labels.agreed == 1 or labels.deferred else 'all'} {records}."
    elif labels.held_out and not labels.shown:
        yield f"It agrees with your {records}. The model saw none of those labels."
    elif labels.agreed:
        shown = counted(labels.shown, "labelled record")
        yield f"It agrees with the {shown} that the model saw, and the {labels.held_out} held out."
    if labels.deferred:
        yield (
            f"The code passes {counted(labels.deferred, 'other record')} that you labelled as failing. "
            "Nothing has shown that this is for a sentence that the code leaves out."
        )


def on_records(tally: RecordCounts | None) -> Iterator[str]:
    if not tally:
        return
    empty = f" ({tally.nothing_to_test:,} of them only because there was nothing to test)"
    outside = f" The rule does not apply to the other {tally.not_applicable:,}."
    yield (
        f"Of your {counted(tally.records, 'record')}, the code passes {tally.passed:,}"
        f"{empty if tally.nothing_to_test else ''} and fails {tally.failed:,}.{outside if tally.not_applicable else ''}"
    )
    if not tally.failed:
        yield "None of them fails, so nothing shows that the code catches a real fault."


def on_sentences(sentences: Sequence[Sentence]) -> Iterator[str]:
    """All that code is not known to check."""
    for sentence in sentences:
        if sentence.checked_by in ("model", "nothing"):
            yield f'{checker(sentence)}: "{sentence.words}"' + (f" ({sentence.reason})" if sentence.reason else "")
    if unconfirmed := sum(not sentence.confirmed for sentence in sentences):
        which = "the rule" if unconfirmed == len(sentences) else f"{unconfirmed} of the {len(sentences)} sentences"
        yield f"The code does not quote {which}, so only labels can show that it checks all of the rule."
    elif sentences and all(sentence.checked_by in ("code", "background") for sentence in sentences):
        yield "No sentence of the rule is left out of the code, as far as its author says."


def checker(sentence: Sentence) -> str:
    if sentence.set_aside:
        return "Not checked, and set aside"
    return CHECKERS[sentence.checked_by] if sentence.confirmed else "Code, on its author's word"


def on_inputs(evidence: str, inputs: Mapping[str, int], laws: int) -> Iterator[str]:
    count = counted(sum(inputs.values()), "input")
    if evidence == "reference":
        yield f"It gives the same result as the reference on {count}" + (
            f", and keeps {counted(laws, 'law')}." if laws else "."
        )
    elif evidence == "examples and agreement":
        yield f"Other samples of the model give the same results on {count}."
    elif evidence == "agreement":
        yield f"No record is labelled. Of the model's samples, it has the most support on {count}."
    elif evidence == "untested":
        yield f"It ran on {count}. No record is labelled, so nothing shows that its results are right."


def on_mistakes(strength: Mapping[str, Any]) -> Iterator[str]:
    if planted := strength.get("mutants"):
        yield (
            f"The tests caught {strength['killed']:,} of {counted(planted, 'deliberate mistake')} in the reference."
            + (" Each of the others changes no result, or shows a gap." if strength["killed"] < planted else "")
        )


def on_probe(tested: Tested) -> Iterator[str]:
    if tested.repaired:
        yield f"A model fooled earlier samples with {counted(tested.repaired, 'record')}, which this code gets right."
    elif tested.probed:
        yield "A model tried to fool it, and found nothing that a judge confirmed."


def tested(lock: Lock, spec: Spec) -> Iterator[str]:
    facts = lock.tested
    yield from on_labels(facts.labels)
    examples = sum(len(rule.labelled) for rule in spec.rules.values())
    if examples and not facts.labels and lock.evidence != "reference":
        yield f"It gives the stated result on the spec's {counted(examples, 'example')}."
    yield from on_records(facts.records)
    yield from on_inputs(lock.evidence, facts.inputs, laws=0)
    if lock.evidence == "examples":
        yield f"It ran on {counted(sum(facts.inputs.values()), 'input')}, with results of the right type."
    yield from on_probe(facts)
    yield from on_mistakes(facts.mutation)
    if (pinned := (facts.review or {}).get("pinned")) and pinned["edits"]:
        yield (
            f"The labelled records caught {pinned['told_apart']:,} of {counted(pinned['edits'], 'deliberate mistake')} "
            "in this code, such as < for <=."
        )


def not_tested(lock: Lock, spec: Spec) -> Iterator[str]:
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
    if spec.kind == "plain" and spec.paragraph and not lock.sentences:
        yield "Whether the code checks every sentence. This lock is older than that test: lock it again with --relock."
    if origin.reworded:
        yield "Today's wording. The English was changed after the code was written; its owner said it means the same."
    if lock.evidence == "reference" and not lock.tested.laws:
        yield "Laws, which are properties that must hold for every input. The spec states none."
    if spec.kind == "plain" and lock.evidence != "reference" and not lock.tested.probed:
        yield "Whether a model can fool it. To try, run selfverify probe with a model."
