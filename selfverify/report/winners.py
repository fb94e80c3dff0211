"""Verifiers and their tests, as plain text."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from selfverify.report.review import review_lines
from selfverify.report.text import table

if TYPE_CHECKING:
    from selfverify.review.question import Review
    from selfverify.runtime.listing import Inventory
    from selfverify.runtime.lock import Labels, Winner
    from selfverify.specs import Spec
    from selfverify.synthesis.validating import Validation

NOT_PROOF = "Passing these tests is evidence, not proof."


def drafted(path: Path, spec: Spec, remarks: Sequence[str]) -> str:
    lines = [f"Wrote {path}."]
    for rule in spec.record_rules.values():
        unlabelled = f", {len(rule.unlabelled)} unlabelled" if rule.unlabelled else ""
        lines += [f"  {rule.signature}", f"  {len(rule.labelled)} labelled records{unlabelled}."]
        if rule.reply:
            lines.append(f"  The reply under test is the field {rule.reply}.")
    return "\n".join([*lines, *(f"warning: {remark}" for remark in remarks)])


def _tested(inputs: dict[str, int], laws: int, evidence: str) -> str:
    counts = ", ".join(f"{name} {count:,}" for name, count in inputs.items())
    return f"Evidence: {evidence}. Inputs: {counts}." + (f" Laws: {laws}." if laws else "")


def _mutation(strength: dict[str, Any]) -> list[str]:
    if strength["skipped"]:
        return [f"No mutation score: {strength['skipped'].rstrip('.')}."]
    lead = f"The tests kill {strength['killed']} of {strength['mutants']} mutants of the reference."
    return [lead, *(f"  survives: {survivor}" for survivor in strength["survivors"])]


def labels(counts: Labels) -> str:
    if counts.unknown:
        return f"It agrees with all {counts.unknown} labelled records."
    return f"It agrees with the {counts.shown} labelled records that the model saw, and the {counts.held_out} held out."


def _is_reviewed(review: Review) -> bool:
    return bool(review.questions or review.pinned.edits or review.skipped)


def winner(won: Winner, review: Review) -> str:
    lock = won.lock
    lines = [f"Locked {won.folder}: written by {lock.origin} in {sum(lock.origin.tries.values())} samples."]
    lines += [labels(lock.tested.labels)] if lock.tested.labels else []
    lines.append(_tested(lock.tested.inputs, lock.tested.laws, lock.evidence))
    lines += _mutation(lock.tested.mutation) if lock.evidence == "reference" else []
    lines += review_lines(review) if _is_reviewed(review) else []
    if review.questions:
        lines += ["", f"To answer them, run: selfverify validate --constraint {lock.constraint} --ask"]
    return "\n".join([*lines, *(f"warning: {warning}" for warning in lock.tested.warnings), NOT_PROOF])


def validation(result: Validation, *, winner: bool) -> str:
    name, verdict, failure = result.constraint, result.verdict, result.verdict.failure
    if failure is None:
        outcome = "runs, but no label or reference tests it." if result.evidence == "untested" else f"PASS. {NOT_PROOF}"
        lines = [f"{name}: {outcome}", _tested(verdict.tested, verdict.laws, result.evidence)]
    elif failure.call is None:
        lines = [f"{name}: FAIL. {failure}"]
    else:
        lines = [f"{name}: FAIL", f"input:    {failure.call}"]
        lines += [f"from:     {failure.where}"] if failure.where else []
        lines += [f"expected: {failure.expected}"] if failure.expected else []
        lines += [f"actual:   {failure.problem.removeprefix('returns ')}"]
    lines += review_lines(result.review) if _is_reviewed(result.review) else []
    lines += [f"Saved {result.replies} of your replies in specs/{name}."] if result.replies else []
    if failure and (winner or result.replies):
        lines.append(f"To have a model write it again, run: selfverify synthesize --constraint {name}")
    lines += [f"warning: {warning}" for warning in verdict.warnings]
    if result.strength and (result.evidence == "reference" or not result.locked):
        lines += _mutation(result.strength.model_dump())
    lines += [f"Locked {result.locked}."] if result.locked else []
    return "\n  ".join(lines).replace("\n  \n", "\n\n")


def inventory(found: Inventory) -> str:
    headings = ("spec", "from", "kind", "winner", "evidence", "edits caught", "open questions", "written by")
    rows = [
        (
            entry.name,
            "yours" if entry.own else "built in",
            entry.kind,
            entry.state,
            entry.evidence_level,
            entry.mutants_killed or entry.edits_pinned,
            entry.open_questions,
            entry.written_by,
        )
        for entry in found.specs
    ]
    on, off = ([name for name, held in found.sandbox.items() if held is wanted] for wanted in (True, False))
    return "\n".join(
        [
            table([headings, *rows]),
            *(f"\n{problem}" for problem in dict.fromkeys(entry.problem for entry in found.specs) if problem),
            f"\nSandbox layers in force: {', '.join(on)}." + (f" Not available here: {', '.join(off)}." if off else ""),
            *(f"warning: {problem}" for problem in found.sandbox_problems),
        ]
    )
