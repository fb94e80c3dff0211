"""Verifiers and their tests, as plain text: the outcome first, and the next step last."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from selfverify.report import conversation, evidence
from selfverify.report.review import record_lines, review_lines
from selfverify.report.text import counted, table

if TYPE_CHECKING:
    from selfverify.review.question import Review
    from selfverify.runtime.listing import Inventory
    from selfverify.runtime.lock import Winner
    from selfverify.specs import Spec
    from selfverify.synthesis.validating import Validation

NOT_PROOF = "Passing these tests is evidence, not proof."

_KINDS = {"plain": "records", "match": "facts", "select": "facts", "library": "other rules"}
_STATES = {"ok": "ready", "stale": "out of date", "no winner": "not written", "rules only": None}
_TESTED_ON = {
    "examples": "labels",
    "examples and agreement": "labels, samples",
    "agreement": "samples",
    "untested": "nothing",
}


def drafted(path: Path, spec: Spec, remarks: Sequence[str]) -> str:
    lines = [f"Wrote {path}."]
    for rule in spec.record_rules.values():
        labelled = len(rule.labelled) + len(rule.not_applicable)
        unlabelled = f", {len(rule.unlabelled):,} unlabelled" if rule.unlabelled else ""
        lines += [f"  {rule.signature}", f"  {counted(labelled, 'labelled record')}{unlabelled}."]
        if rule.reply and rule.reply != "reply":
            lines.append(f"  The reply under test is the field {rule.reply}.")
    return "\n".join([*lines, *_warnings(remarks)])


def winner(won: Winner, review: Review) -> str:
    lock, tested = won.lock, won.lock.tested
    lines = [
        f"Locked {won.folder}: written by {lock.origin} in {counted(sum(lock.origin.tries.values()), 'sample')}.",
        *evidence.on_labels(tested.labels),
        *evidence.on_records(tested.records),
        *evidence.on_sentences(lock.sentences),
        *evidence.on_inputs(lock.evidence, tested.inputs, tested.laws),
        *evidence.on_probe(tested),
        *evidence.on_mistakes(tested.mutation),
        *_warnings(tested.warnings),
        NOT_PROOF,
        *_review(review),
    ]
    if review.questions:
        return "\n".join([*lines, "", _to_answer(lock.constraint)])
    return "\n".join([*lines, _to_use(lock.constraint, won.spec.kind, needs_model=bool(lock.judged))])


def validation(result: Validation, *, winner: bool) -> str:
    """`winner` says that the code is the locked verifier's."""
    name, verdict = result.constraint, result.verdict
    lines = _passed(result) if result.passed else _failed(result)
    lines += _warnings(verdict.warnings)
    if result.strength and not result.locked:
        lines += _mistakes(result.strength.model_dump())
    lines += [f"Saved {result.replies} of your replies in specs/{name}."] if result.replies else []
    lines += [f"Locked {result.locked}."] if result.locked else []
    lines += _review(result.review)
    if not result.passed and (winner or result.replies):
        lines.append(f"Next, have a model write it again: selfverify synthesize --constraint {name}")
    elif result.questions and (winner or result.locked):
        lines += ["", _to_answer(name)]
    return "\n  ".join(lines).replace("\n  \n", "\n\n")


def _passed(result: Validation) -> list[str]:
    outcome = "runs, but no label or reference tests it." if result.evidence == "untested" else f"PASS. {NOT_PROOF}"
    return [
        f"{result.constraint}: {outcome}",
        *evidence.on_labels(result.labels),
        *evidence.on_records(result.records),
        *evidence.on_sentences(result.sentences),
        *evidence.on_inputs(result.evidence, result.verdict.tested, result.verdict.laws),
    ]


def _failed(result: Validation) -> list[str]:
    failure = result.verdict.failure
    if failure is None or failure.call is None:
        return [f"{result.constraint}: FAIL. {failure}"]
    others = [miss.where for miss in failure.misses if miss.where != failure.where]
    return [
        f"{result.constraint}: FAIL",
        *_input(failure.call, result.failing_record or {}),
        *([f"from:     {failure.where}"] if failure.where else []),
        *([f"expected: {failure.expected}"] if failure.expected else []),
        f"actual:   {failure.problem.removeprefix('returns ')}",
        *(f"It also contradicts the label at {where}." for where in others),
    ]


def _input(call: str, record: dict[str, Any]) -> list[str]:
    if any(map(conversation.turns_of, record.values())):
        return ["input:", *(f"  {line}" for line in record_lines(record, width=300))]
    return [f"input:    {call}"]


def _mistakes(strength: dict[str, Any]) -> list[str]:
    if strength["skipped"]:
        return [f"No deliberate mistakes were tried: {strength['skipped'].rstrip('.')}."]
    return [*evidence.on_mistakes(strength), *(f"  not caught: {mistake}" for mistake in strength["survivors"])]


def _review(review: Review) -> list[str]:
    return review_lines(review) if review.questions or review.pinned.edits or review.skipped else []


def _warnings(warnings: Iterable[str]) -> list[str]:
    return [f"warning: {warning}" for warning in warnings]


def _to_answer(name: str) -> str:
    return f"Next, answer them: selfverify validate --constraint {name} --ask"


def _to_use(name: str, kind: str, *, needs_model: bool) -> str:
    if kind != "plain":
        return "Next, use it: selfverify verify CASES"
    return f"Next, use it: selfverify score RECORDS --constraint {name}{' --model MODEL' if needs_model else ''}"


def inventory(found: Inventory) -> str:
    headings = ("rule", "from", "over", "verifier", "tested against", "mistakes caught", "open questions", "written by")
    rows = [
        (
            entry.name,
            "yours" if entry.own else "built in",
            _KINDS.get(entry.kind or "", entry.kind),
            _STATES.get(entry.state, entry.state),
            _TESTED_ON.get(entry.evidence_level or "", entry.evidence_level),
            entry.mutants_killed or entry.edits_pinned,
            entry.open_questions,
            entry.written_by,
        )
        for entry in sorted(found.specs, key=lambda entry: not entry.own)
        if entry.own or entry.kind != "library"
    ]
    on, off = ([name for name, held in found.sandbox.items() if held is wanted] for wanted in (True, False))
    return "\n".join(
        [
            table([headings, *rows]),
            *(f"\n{problem}" for problem in dict.fromkeys(entry.problem for entry in found.specs) if problem),
            f"\nSandbox layers in force: {', '.join(on)}." + (f" Not available here: {', '.join(off)}." if off else ""),
            *_warnings(found.sandbox_problems),
        ]
    )
