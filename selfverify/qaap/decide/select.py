"""Select: the specs that choose among all the facts at once, such as the last, or the count."""

from collections.abc import Sequence
from typing import NamedTuple

from selfverify.language.dates.period import Period
from selfverify.qaap.decide.checked import Checked, distinct_answers
from selfverify.qaap.decide.many import select_among
from selfverify.qaap.decide.wall import Constraint
from selfverify.qaap.facts import Query, fold


class Selected(NamedTuple):
    answers: list[object]
    score: float
    used: list[Checked]
    doubt: str | None = None


def select(query: Query, facts: Sequence[Checked], constraints: Sequence[Constraint]) -> Selected | None:
    """Each spec chooses among what the one before it used."""
    selected = _chained(query, facts, constraints)
    sound = [checked for checked in facts if not checked.doubt]
    if selected and len(sound) < len(facts) and not any(checked.doubt for checked in selected.used):
        without = _chained(query, sound, constraints)  # the second depends on the first, which it does not use
        if not without or without.answers != selected.answers:
            return selected._replace(doubt="the answer would differ without the facts that are in doubt")
    return selected


def _chained(query: Query, facts: Sequence[Checked], constraints: Sequence[Constraint]) -> Selected | None:
    constraint, *later = constraints
    facts = _unstretched(query, facts, constraint)
    if not (selection := select_among(query, [checked.fact for checked in facts], constraint)):
        return None
    facts = [facts[at] for at in selection.used]
    if later:
        return _chained(query, facts, later)
    if constraint.spec.answer:
        return Selected(selection.answers, selection.score, list(facts))
    first = str(selection.answer).strip()  # the answer is a fact's own, and other chosen facts may give other ones
    others = [answer for answer in distinct_answers(facts) if fold(answer) != fold(first)]
    return Selected([first, *others], selection.score, list(facts))


def _unstretched(query: Query, facts: Sequence[Checked], constraint: Constraint) -> Sequence[Checked]:
    """A fact with a blanked date must not reach a period that the dates it claimed would not."""
    if not any(query.asked(constraint.spec.name, Period)) or not any(checked.claimed for checked in facts):
        return facts
    as_claimed = select_among(query, [checked.claimed or checked.fact for checked in facts], constraint)
    used = set(as_claimed.used if as_claimed else ())
    return [checked for at, checked in enumerate(facts) if not checked.claimed or at in used]
