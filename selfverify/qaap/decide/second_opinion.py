"""Set code's choice beside the model's direct answer. Stated dates overrule it; its dissent bars `verified`."""

from collections.abc import Sequence

from selfverify.qaap.decide.checked import Checked
from selfverify.qaap.decide.choice import Choice, with_tie_broken
from selfverify.qaap.decide.names import is_alike, meant_by
from selfverify.qaap.facts import fold


def with_direct_answer(choice: Choice, kept: Sequence[Checked], direct: str | None) -> Choice:
    """`kept` is best first. `direct` is None if the model was not asked, and empty if it found no answer."""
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
    is_closed = all(period.is_closed for period in checked.fact.periods.values())
    return bool(checked.fact.span.passage.dated) or (is_closed and not checked.doubt)
