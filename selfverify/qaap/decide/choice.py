"""From scored facts to answers and a status, in the form that the question wants."""

import math
import re
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from selfverify.language.text.asking import Wanted
from selfverify.qaap.decide.checked import Checked, distinct_answers
from selfverify.qaap.decide.conditions import sentence_of
from selfverify.qaap.decide.match import standing
from selfverify.qaap.decide.select import Selected
from selfverify.qaap.facts import fold
from selfverify.qaap.results import Status
from selfverify.specs import Spec

Basis = Literal["best match", "every match", "count", "selection", "model"]


class Choice(NamedTuple):
    status: Status
    answers: Sequence[Any] = ()
    score: float = 0.0
    evidence: Sequence[Checked] = ()
    reason: str | None = None  # why it is not verified
    basis: Basis = "best match"  # how the answers were arrived at


def _resting_on(
    answers: Sequence[Any], score: float, evidence: Sequence[Checked], doubt: str | None, basis: Basis
) -> Choice:
    return Choice("unverified" if doubt else "verified", answers, score, evidence, doubt, basis)


def _first_doubt(facts: Sequence[Checked]) -> str | None:
    return next((checked.doubt for checked in facts if checked.doubt), None)


def _doubt_about_any(facts: Sequence[Checked]) -> str | None:
    """Each answer needs one fact that is not in doubt."""
    sound = {fold(checked.answer) for checked in facts if not checked.doubt}
    return next((f"{c.answer}: {c.doubt}" for c in facts if fold(c.answer) not in sound), None)


def best_match(meeting: Sequence[Checked]) -> Choice:
    """It rests on its best fact."""
    best = meeting[0]
    evidence = [checked for checked in meeting if fold(checked.answer) == fold(best.answer)]
    tied = [c for c in meeting if standing(c) == standing(best) and math.isclose(c.score, best.score, rel_tol=1e-9)]
    if len(distinct_answers(tied)) > 1:
        return Choice("ambiguous", distinct_answers(meeting), best.score, evidence, "different answers tie")
    doubt = best.doubt
    if not doubt and any(not period.end for period in best.fact.periods.values()):
        later = [c for c in meeting if c.placed and c not in evidence and _starts_with_or_after(c, best)]
        doubt = f"it states no end, and {later[0].answer}, undated, is told after it" if later else None
    return _resting_on(distinct_answers(meeting), best.score, evidence, doubt, "best match")


def _starts_with_or_after(checked: Checked, other: Checked) -> bool:
    return any(period.first >= other.fact.values[name].first for name, period in checked.fact.periods.items())


def every_match(meeting: Sequence[Checked]) -> Choice:
    return _resting_on(distinct_answers(meeting), meeting[0].score, meeting, _doubt_about_any(meeting), "every match")


def number_of_matches(
    meeting: Sequence[Checked], facts: Sequence[Checked], wanted: Wanted, specs: Sequence[Spec]
) -> Choice:
    """Of the answers, or for "how often" of their spells. `facts` are all of the case's."""
    spells = {(fold(checked.answer), *checked.fact.periods.values()) for checked in meeting}
    count = len(spells) if wanted == "how often" else len(distinct_answers(meeting))
    uncounted = (
        f'{c.answer} was not counted, as it fails "{sentence_of(c.failed, specs).rstrip(".")}"'
        for c in facts
        if c.failed and c.answer
    )
    doubt = _doubt_about_any([c for c in facts if not c.failed]) or next(uncounted, None)
    return _resting_on([count], 1.0, meeting, doubt if count else "nothing that was read meets the constraint", "count")


def are_numbers(facts: Sequence[Checked]) -> bool:
    """Whether the facts answer "how many" themselves."""
    return any(re.match(r"\W?\d[\d,.]*(?: |$)", checked.answer) for checked in facts)


def selection(selected: Selected, wanted: Wanted) -> Choice:
    """It rests on every fact that it used."""
    if len(selected.answers) > 1 and wanted != "all":
        return Choice(
            "ambiguous", selected.answers, selected.score, selected.used, "different answers tie", "selection"
        )
    doubt = _first_doubt(selected.used) or selected.doubt
    return _resting_on(selected.answers, selected.score, selected.used, doubt, "selection")


def with_tie_broken(choice: Choice, kept: Sequence[Checked], chosen: str | None) -> Choice:
    """The model's choice counts only if no stated value rules it out."""
    evidence = [c for c in kept if fold(c.answer) == fold(chosen or "") and c.excluded_by != "stated"]
    if not evidence or (choice.status == "verified" and fold(choice.answers[0]) == fold(evidence[0].answer)):
        return choice
    others = [answer for answer in choice.answers if fold(answer) != fold(evidence[0].answer)]
    reason = "the dates do not decide, so the model chose among what they leave open"
    return Choice("chosen", [evidence[0].answer, *others], evidence[0].score, evidence, reason, "model")
