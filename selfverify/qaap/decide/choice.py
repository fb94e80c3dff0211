"""From scored facts, and the model's direct answer, to answers and a status in the form that the question wants."""

import math
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from selfverify.language.dates.period import Period
from selfverify.language.text.asking import Wanted
from selfverify.qaap.decide.answer_kinds import is_measure
from selfverify.qaap.decide.check import sentence_of
from selfverify.qaap.decide.checked import Checked, distinct_answers
from selfverify.qaap.decide.names import is_alike, meant_by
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
    return next((f"{c.answer}: {c.doubt}" if len(facts) > 1 else c.doubt for c in facts if c.doubt), None)


def _doubt_about_any(facts: Sequence[Checked]) -> str | None:
    """Each answer needs one fact that is not in doubt."""
    sound = {fold(checked.answer) for checked in facts if not checked.doubt}
    return next((f"{c.answer}: {c.doubt}" for c in facts if fold(c.answer) not in sound), None)


def best_match(meeting: Sequence[Checked], kept: Sequence[Checked], asked: Period) -> Choice:
    """It rests on its best fact."""
    best = meeting[0]
    evidence = [checked for checked in meeting if fold(checked.answer) == fold(best.answer)]
    as_named = [checked for checked in meeting if (checked.position is None) == (best.position is None)]
    tied = [checked for checked in as_named if math.isclose(checked.score, best.score, rel_tol=1e-9)]
    if len(distinct_answers(tied)) > 1:
        return Choice("ambiguous", distinct_answers(meeting), best.score, evidence, "different answers tie")
    doubt = best.doubt or _may_have_ended(best, kept, asked)
    return _resting_on(distinct_answers(meeting), best.score, evidence, doubt, "best match")


def _may_have_ended(best: Checked, kept: Sequence[Checked], asked: Period) -> str | None:
    """A fact with no end is in doubt if another answer came after it, and perhaps before the period asked about."""
    for name, own in best.fact.periods.items():
        for other in kept if own.start and not own.end and asked else ():
            if other.position is None or fold(other.answer) == fold(best.answer):
                continue
            known = other.fact.periods[name].start or other.fact.periods[name].end
            if known and own.start and own.start.last < known.first and known.last < asked.first:
                return f"no end was extracted for it, and {other.answer} follows it, in {known}"
            if not known and other.fact.span.index == best.fact.span.index and other.position > (best.position or 0):
                return f"no end was extracted for it, and {other.answer}, undated, is told after it"
    return None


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
    unnamed = (f'"{c.answer}" is an amount, and names nothing to count' for c in meeting if is_measure(c.answer))
    doubt = _doubt_about_any([c for c in facts if not c.failed]) or next(uncounted, None) or next(unnamed, None)
    return _resting_on([count], 1.0, meeting, doubt if count else "nothing that was read meets the constraint", "count")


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


def with_direct_answer(choice: Choice, kept: Sequence[Checked], direct: str | None) -> Choice:
    """Stated dates overrule the model's direct answer, and its dissent bars `verified`.

    `kept` is best first. `direct` is None if the model was not asked, and empty if it found no answer.
    """
    if direct is None or choice.basis != "best match":
        return choice
    if not direct:
        return _without_an_answer(choice)
    names = meant_by(direct, (checked.answer for checked in kept))
    if choice.answers and fold(choice.answers[0]) in names and choice.status != "ambiguous":
        return _confirmed(choice)
    own = [checked for checked in kept if fold(checked.answer) in names]
    # An implied date is weaker than the model's reading, unless it makes way for a fact that is beyond doubt.
    ruling = ("stated", "implied") if choice.status == "verified" else ("stated",)
    if still_open := [checked for checked in own if checked.excluded_by not in ruling]:
        return with_tie_broken(choice, kept, still_open[0].answer)
    if choice.status != "verified" or (not own and is_alike(direct, choice.answers[0])):
        return choice
    if own and _stands_alone(choice.evidence[0]):
        return choice
    return choice._replace(status="unverified", reason=f'reading the text itself, the model answered "{direct}"')


def _confirmed(choice: Choice) -> Choice:
    """Two readings agree, so any one of the answer's facts that is beyond doubt will do, and not only its best."""
    sound = [checked for checked in choice.evidence if not checked.doubt]
    if not sound or not choice.evidence[0].doubt:
        return choice
    doubted = [checked for checked in choice.evidence if checked.doubt]
    return choice._replace(status="verified", reason=None, score=sound[0].score, evidence=sound + doubted)


def _without_an_answer(choice: Choice) -> Choice:
    if not choice.answers or _stands_alone(choice.evidence[0]):
        return choice
    reason = "reading the text itself, the model found no answer"
    if choice.status == "verified":
        return choice._replace(status="unverified", reason=reason)
    return Choice("none", reason=f"{reason}, and no fact shows one", basis="model")


def _stands_alone(checked: Checked) -> bool:
    """Whether it needs no second reading to agree. An open end does, since extraction may have missed what ended it."""
    return bool(checked.fact.span.passage.dated) or (checked.is_closed and not checked.doubt)
