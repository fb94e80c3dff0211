"""Verifiers and their tests, as plain text."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from selfverify.report.text import table

if TYPE_CHECKING:
    from selfverify.runtime.listing import Inventory
    from selfverify.runtime.lock import Winner
    from selfverify.specs import Spec
    from selfverify.synthesis import Validation

NOT_PROOF = "Passing these tests is evidence, not proof."


def drafted(path: Path, spec: Spec, remarks: Sequence[str]) -> str:
    lines = [f"Wrote {path}."]
    for rule in (rule for rule in spec.rules.values() if rule.is_paragraph):
        unlabelled = f", {len(rule.unlabelled)} unlabelled" if rule.unlabelled else ""
        lines += [f"  {rule.signature}", f"  {len(rule.labelled)} labelled records{unlabelled}."]
    return "\n".join([*lines, *(f"warning: {remark}" for remark in remarks)])


def _tested(inputs: dict[str, int], laws: int, evidence: str) -> str:
    counts = ", ".join(f"{name} {count:,}" for name, count in inputs.items())
    return f"Evidence: {evidence}. Inputs: {counts}. Laws: {laws}."


def _mutation(strength: dict[str, Any]) -> list[str]:
    if strength["skipped"]:
        return [f"No mutation score: {strength['skipped'].rstrip('.')}."]
    lead = f"The tests kill {strength['killed']} of {strength['mutants']} mutants of the reference."
    return [lead, *(f"  survives: {survivor}" for survivor in strength["survivors"])]


def winner(won: Winner) -> str:
    lock = won.lock
    lines = [
        f"Locked {won.folder}: written by {lock.origin} in {sum(lock.origin.tries.values())} samples.",
        _tested(lock.tested.inputs, lock.tested.laws, lock.evidence),
        *_mutation(lock.tested.mutation),
        *(f"warning: {warning}" for warning in lock.tested.warnings),
    ]
    return "\n".join([*lines, NOT_PROOF])


def validation(result: Validation, *, winner: bool) -> str:
    verdict, failure = result.verdict, result.verdict.failure
    if failure is None:
        lines = [f"{result.constraint}: PASS. {NOT_PROOF}", _tested(verdict.tested, verdict.laws, result.evidence)]
    elif failure.call is None:
        lines = [f"{result.constraint}: FAIL. {failure}"]
    else:
        lines = [f"{result.constraint}: FAIL", f"input:    {failure.call}"]
        lines += [f"expected: {failure.expected}"] if failure.expected else []
        lines += [f"actual:   {failure.problem.removeprefix('returns ')}"]
    if failure and winner:
        lines.append(f"To replace this winner, run: selfverify synthesize --constraint {result.constraint}")
    lines += [f"warning: {warning}" for warning in verdict.warnings]
    lines += _mutation(result.strength.model_dump()) if result.strength else []
    lines += [f"Locked {result.locked}."] if result.locked else []
    return "\n  ".join(lines)


def inventory(found: Inventory) -> str:
    rows = [
        (e.name, "yours" if e.own else "built in", e.kind, e.state, e.evidence_level, e.mutants_killed, e.written_by)
        for e in found.specs
    ]
    on, off = ([name for name, held in found.sandbox.items() if held is wanted] for wanted in (True, False))
    return "\n".join(
        [
            table([("spec", "from", "kind", "winner", "evidence", "mutants killed", "written by"), *rows]),
            *(f"\n{entry.problem}" for entry in found.specs if entry.problem),
            f"\nSandbox layers in force: {', '.join(on)}." + (f" Not available here: {', '.join(off)}." if off else ""),
        ]
    )
