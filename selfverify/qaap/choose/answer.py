"""The Match step: from kept facts to an answer, its status and its evidence."""

import math
from collections.abc import Sequence
from typing import Any

from selfverify.errors import BadCase
from selfverify.qaap.cases import Case, read_args, read_query
from selfverify.qaap.choose.check import Checks, check_facts
from selfverify.qaap.choose.items import Item, fold
from selfverify.qaap.choose.match import ranked
from selfverify.qaap.results import Candidate, Dropped, Result, Status
from selfverify.runtime.verifier import LEVELS, Verifier


def choose(case: Case, verifiers: Sequence[Verifier], checks: Checks) -> Result:
    """The `match` specs filter and rank, then at most one `select` spec chooses. Gold answers are never read."""
    kinds = [verifier.spec.kind for verifier in verifiers]
    if kinds.count("select") > 1 or ("plain" in kinds and len(kinds) > 1):
        raise BadCase("constraint: a list takes match specs and at most one select spec")
    level = min((verifier.evidence_level for verifier in verifiers), key=LEVELS.index)
    if kinds == ["plain"]:
        (value,) = verifiers[0].map(verifiers[0].spec.entry_points[0], [read_args(case, verifiers[0].spec)])
        return Result(id=case.id, status="verified", answer=value, answers=(value,), score=1.0, evidence_level=level)

    query = read_query(case, [verifier.spec for verifier in verifiers])
    items = check_facts(case, query, verifiers, checks)
    kept = ranked([item for item in items if not item.failed], query, verifiers)
    meeting = [item for item in kept if item.score > 0]
    if "select" in kinds:
        answers, score, used, tied = _select(verifiers[kinds.index("select")], query, meeting, case)
        kept.sort(key=lambda item: -item.score)
    else:
        answers, score, used, tied = _best(meeting)
    status: Status = (
        "none" if not answers else "ambiguous" if tied else "unverified" if _in_doubt(used, kinds) else "verified"
    )
    return Result(
        id=case.id,
        status=status,
        answer=answers[0] if answers else None,
        answers=tuple(answers),
        score=score,
        evidence=tuple(map(_candidate, used)),
        candidates=tuple(map(_candidate, kept)),
        dropped=tuple(Dropped(**item.sourced(), condition=item.failed) for item in items if item.failed),
        evidence_level=level,
    )


_Choice = tuple[list[Any], float, list[Item], bool]  # answers, score, evidence, whether different answers tie


def _distinct(items: list[Item]) -> list[str]:
    answers: dict[str, str] = {}
    for item in items:
        answers.setdefault(fold(item.answer), item.answer)
    return list(answers.values())


def _best(meeting: list[Item]) -> _Choice:
    if not meeting:
        return [], 0.0, [], False
    best = meeting[0]
    top = [item for item in meeting if math.isclose(item.score, best.score, rel_tol=1e-9)]  # whatever their ranks
    evidence = [item for item in meeting if fold(item.answer) == fold(best.answer)]
    return _distinct(meeting), best.score, evidence, len(_distinct(top)) > 1


def _select(verifier: Verifier, query: dict[str, Any], meeting: list[Item], case: Case) -> _Choice:
    (chosen,) = verifier.map("select", [(query, [item.fact for item in meeting], case.answer_key)])
    indices = sorted(chosen["used"]) if chosen and chosen["score"] > 0 else []
    for index, item in enumerate(meeting):
        item.score = float(chosen["score"]) if index in indices else 0.0
    if not (used := [meeting[index] for index in indices]):
        return [], 0.0, [], False
    answers = chosen.get("answers") or [chosen["answer"]]
    if not verifier.spec.answer:  # the answer is a fact's own, and other chosen facts may give other ones
        first = str(chosen["answer"]).strip()
        answers = [first, *(answer for answer in _distinct(used) if fold(answer) != fold(first))]
    return answers, float(chosen["score"]), used, len(answers) > 1


def _in_doubt(evidence: list[Item], kinds: Sequence[str]) -> bool:
    """A match rests on its best fact, and a selection on every fact that it used."""
    return any(item.note for item in (evidence if "select" in kinds else evidence[:1]))


def _candidate(item: Item) -> Candidate:
    return Candidate(**item.sourced(), answer=item.answer, score=item.score, note=item.note)
