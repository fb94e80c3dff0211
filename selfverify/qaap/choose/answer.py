"""From a case to its answer, with a status and the evidence."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from selfverify.errors import BadCase
from selfverify.qaap.casefile import read_case
from selfverify.qaap.cases import Case
from selfverify.qaap.choose.check import Check, Checks
from selfverify.qaap.choose.checked import Checked
from selfverify.qaap.choose.match import match
from selfverify.qaap.choose.resolve import resolve_anchors, resolve_values
from selfverify.qaap.choose.wall import Constraint
from selfverify.qaap.facts import Fact, Query, fold
from selfverify.qaap.results import Candidate, Dropped, Result, Status
from selfverify.runtime.verifier import LEVELS, Verifier


class Choice(NamedTuple):
    status: Status
    answers: Sequence[Any] = ()
    score: float = 0.0
    evidence: Sequence[Checked] = ()


def choose(case: Case, verifiers: Sequence[Verifier], checks: Checks = "all") -> Result:
    """The `match` specs filter and rank, then at most one `select` spec chooses. Gold answers are never read."""
    specs = [verifier.spec for verifier in verifiers]
    constraints = [Constraint(verifier, specs) for verifier in verifiers]
    selecting = [constraint for constraint in constraints if constraint.spec.kind == "select"]
    if len(selecting) > 1 or any(spec.kind == "plain" for spec in specs):
        raise BadCase("constraint: a list takes match specs and at most one select spec")

    query, stated = read_case(case, specs)
    query, facts = resolve_values(query, [Checked(fact, fact.answer(query.answer_key)) for fact in stated], specs)
    facts = Check(query, case.passages or (), constraints, checks).run(facts)
    query, facts = resolve_anchors(query, facts, specs)
    kept = match(query, [checked for checked in facts if not checked.failed], constraints)
    choice, kept = _selected(selecting[0], query, kept) if selecting else (_best(kept), kept)

    return Result(
        id=case.id,
        status="unverified" if choice.status == "verified" and case.unread else choice.status,
        answer=choice.answers[0] if choice.answers else None,
        answers=tuple(choice.answers),
        score=choice.score,
        evidence=tuple(map(_candidate, choice.evidence)),
        candidates=tuple(map(_candidate, kept)),
        dropped=tuple(Dropped(**_sourced(c.fact), condition=c.failed) for c in facts if c.failed),
        evidence_level=min((verifier.evidence_level for verifier in verifiers), key=LEVELS.index),
    )


def _distinct(facts: Sequence[Checked]) -> list[str]:
    answers: dict[str, str] = {}
    for checked in facts:
        answers.setdefault(fold(checked.answer), checked.answer)
    return list(answers.values())


def _best(kept: Sequence[Checked]) -> Choice:
    """A match rests on its best fact."""
    if not (meeting := [checked for checked in kept if checked.score > 0]):
        return Choice("none")
    best = meeting[0]
    tied = [checked for checked in meeting if math.isclose(checked.score, best.score, rel_tol=1e-9)]
    status: Status = "ambiguous" if len(_distinct(tied)) > 1 else "unverified" if best.doubt else "verified"
    evidence = [checked for checked in meeting if fold(checked.answer) == fold(best.answer)]
    return Choice(status, _distinct(meeting), best.score, evidence)


def _selected(constraint: Constraint, query: Query, kept: Sequence[Checked]) -> tuple[Choice, list[Checked]]:
    """A selection rests on every fact that it used. Those get its score, and the others 0."""
    meeting = [checked for checked in kept if checked.score > 0]
    selection = constraint.select(query, [checked.fact for checked in meeting])
    used = [replace(meeting[at], score=selection.score) for at in selection.used] if selection else []
    chosen = {id(checked.fact) for checked in used}
    kept = used + [replace(checked, score=0.0) for checked in kept if id(checked.fact) not in chosen]
    if not selection:
        return Choice("none"), kept
    answers = selection.answers
    if not constraint.spec.answer:  # the answer is a fact's own, and other chosen facts may give other ones
        first = str(selection.answer).strip()
        answers = [first, *(answer for answer in _distinct(used) if fold(answer) != fold(first))]
    status: Status = "ambiguous" if len(answers) > 1 else "unverified" if any(c.doubt for c in used) else "verified"
    return Choice(status, answers, selection.score, used), kept


def _sourced(fact: Fact) -> dict[str, Any]:
    passage = fact.span.passage
    where = {"source": passage.source, "passage": fact.span.index, "id": passage.id, "meta": passage.meta}
    return {"fact": fact.written, "quote": fact.quote, **where}


def _candidate(checked: Checked) -> Candidate:
    return Candidate(**_sourced(checked.fact), answer=checked.answer, score=checked.score, note=checked.doubt)
