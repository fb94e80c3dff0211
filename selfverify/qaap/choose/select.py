"""Select: the specs that choose among all the facts at once, such as the last, or the count."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from selfverify.errors import VerifierError
from selfverify.language.period import Period
from selfverify.qaap.choose.checked import Checked, distinct_answers
from selfverify.qaap.choose.wall import Constraint, Selection
from selfverify.qaap.facts import Fact, Query, fold

SHORTLISTS = (16, 64, 256)  # facts from each end of the timeline
CHALLENGERS = 100  # other facts that are set against a shortlist at once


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
    if not (selection := _selection(query, [checked.fact for checked in facts], constraint)):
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
    as_claimed = _selection(query, [checked.claimed or checked.fact for checked in facts], constraint)
    used = set(as_claimed.used if as_claimed else ())
    return [checked for at, checked in enumerate(facts) if not checked.claimed or at in used]


def _selection(query: Query, facts: Sequence[Fact], constraint: Constraint) -> Selection | None:
    try:
        return constraint.select(query, facts)
    except VerifierError as error:
        if "time limit" in str(error):
            for size in (size for size in SHORTLISTS if 4 * size < len(facts)):
                if selection := _by_shortlist(query, facts, constraint, size):
                    return selection
        raise


def _by_shortlist(query: Query, facts: Sequence[Fact], constraint: Constraint, size: int) -> Selection | None:
    """For code that compares every fact with every other, and so cannot take thousands at once.

    It chooses among the earliest and the latest facts. That choice stands if no batch of the others, added to those,
    changes the answer. So every fact is seen, in a time that grows only with their number.
    """

    def among(indices: list[int]) -> Selection | None:
        found = constraint.select(query, [facts[at] for at in indices])
        return found and found._replace(used=[indices[at] for at in found.used])

    by_date = sorted(range(len(facts)), key=lambda at: _first_day(facts[at]))
    shortlist, others = by_date[:size] + by_date[-size:], by_date[size:-size]
    if not (chosen := among(shortlist)):
        return None
    used = set(chosen.used)
    for at in range(0, len(others), CHALLENGERS):
        challenged = among(shortlist + others[at : at + CHALLENGERS])
        if not challenged or challenged.answers != chosen.answers:
            return None
        used.update(challenged.used)
    return chosen._replace(used=sorted(used))


def _first_day(fact: Fact) -> date:
    return min((known.first for period in fact.periods.values() for known in period.dates.values()), default=date.min)
