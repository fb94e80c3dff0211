"""The page of a verifier, or of a synthesis that ended without one."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from selfverify.report import code, evidence, tries
from selfverify.report.html import render
from selfverify.report.pairs import pairs
from selfverify.report.winners import NOT_PROOF

if TYPE_CHECKING:
    from selfverify.runtime.laws import Law
    from selfverify.runtime.lock import Winner
    from selfverify.runtime.transcript import Step
    from selfverify.specs import Spec


class Tests(NamedTuple):
    """What a winner was tested with, as far as its spec's folder still shows."""

    spec: Spec  # with its labelled records, if they are still those of the lock
    laws: Sequence[Law] = ()
    laws_changed: bool = False  # properties.py is no longer the one in the lock
    references: Mapping[str, str] = {}  # by NAME/reference.py, the sources that are still those of the lock


def synthesis(winner: Winner, tests: Tests, steps: Sequence[Step], *, stale: str | None) -> str:
    spec, lock = tests.spec, winner.lock
    return render(
        "synthesis.html.j2",
        spec=spec,
        lock=lock,
        stale=stale,
        tests=tests,
        whole=code.numbered(winner.code),
        pairs=pairs(spec, winner.code, with_steps=lock.origin.steps),
        against=evidence.TESTED_AGAINST[lock.evidence],
        tested=list(evidence.tested(lock, spec)),
        not_tested=list(evidence.not_tested(lock)),
        survivors=list(evidence.survivors(lock, spec, tests.references)),
        history=tries.history(spec, steps),
        not_proof=NOT_PROOF,
    )


def failed_synthesis(spec: Spec, steps: Sequence[Step], error: str) -> str:
    return render(
        "failure.html.j2",
        spec=spec,
        defeat=tries.defeat(error, spec, steps),
        pairs=pairs(spec, "", with_steps=any(step.rule in spec.steps for step in steps)),
        history=tries.history(spec, steps),
    )
