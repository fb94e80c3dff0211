"""Select: the specs that choose among all the facts at once, such as the last, or the count."""

import itertools
from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from selfverify.language.dates.period import SIDES, Period, Side
from selfverify.qaap.decide.checked import Checked, distinct_answers
from selfverify.qaap.decide.wall import Constraint, Selection
from selfverify.qaap.facts import Fact, Query, fold
from selfverify.specs.fields import PeriodField

AT_ONCE = 1000  # facts; up to this many, the code is simply given them all
SHORTLISTS = (16, 64, 256)  # facts from each end of the timeline
BATCH = 100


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
    if not (selection := _select_among(query, [checked.fact for checked in facts], constraint)):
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
    as_claimed = _select_among(query, [checked.claimed or checked.fact for checked in facts], constraint)
    used = set(as_claimed.used if as_claimed else ())
    return [checked for at, checked in enumerate(facts) if not checked.claimed or at in used]


def _select_among(query: Query, facts: Sequence[Fact], constraint: Constraint) -> Selection | None:
    """A verifier may compare every fact with every other, so among thousands each call is given only some.

    That is done only for a spec that has nothing to go by but the facts' dates, and asks about no period: an order in
    time, or a date. Every fact is still seen.
    """
    spec = constraint.spec
    by_dates_alone = [type(field) for field in spec.fact.values()] == [PeriodField]
    if len(facts) <= AT_ONCE or not by_dates_alone or any(query.asked(spec.name, Period)):
        return constraint.select(query, facts)
    many = _ManyFacts(query, facts, constraint)
    if spec.answer:
        return many.by_year() if many.give_own_answers() else many.all()
    has_place = any(query.asked(spec.name, int))
    return next(filter(None, map(many.by_shortlist, SHORTLISTS if has_place else ())), None) or many.all()


class _ManyFacts:
    def __init__(self, query: Query, facts: Sequence[Fact], constraint: Constraint) -> None:
        self._query, self._facts, self._constraint = query, facts, constraint
        (name,) = constraint.spec.fact
        self._periods = [fact.periods[name] for fact in facts]

    def all(self) -> Selection | None:
        return self._constraint.select(self._query, self._facts)

    def _among(self, indices: list[int]) -> Selection | None:
        found = self._constraint.select(self._query, [self._facts[at] for at in indices])
        return found and found._replace(used=[indices[at] for at in found.used])

    def by_shortlist(self, size: int) -> Selection | None:
        """The choice among the earliest and latest facts, if no batch of the others, added to those, changes it."""
        by_date = sorted(range(len(self._facts)), key=lambda at: _first_day(self._periods[at]))
        shortlist, others = by_date[:size] + by_date[-size:], by_date[size:-size]
        if not (chosen := self._among(shortlist)):
            return None
        used, step = set(chosen.used), max(BATCH, 2 * size)
        for at in range(0, len(others), step):
            challenged = self._among(shortlist + others[at : at + step])
            if not challenged or challenged.answers != chosen.answers:
                return None
            used.update(challenged.used)
        return chosen._replace(used=sorted(used))

    def by_year(self) -> Selection | None:
        """For code that gives each fact's own date, unless another fact tells the same year more exactly."""
        alike: dict[Period, list[int]] = {}
        for at, period in enumerate(self._periods):
            alike.setdefault(period, []).append(at)
        left = [indices[0] for indices in alike.values()]
        for side in SIDES:
            found = list(filter(None, map(self._among, self._whole_years(left, side))))
            left = [at for selection in found for at in selection.used]
        if not found:
            return None
        answers = sorted({answer for selection in found for answer in selection.answers})
        used = sorted(at for first in left for at in alike[self._periods[first]])
        return Selection(answers[0], answers, min(selection.score for selection in found), used)

    def give_own_answers(self) -> bool:
        """Whether a sample's answers are just those that its facts give when each is alone."""
        sample = self._among(list(range(0, len(self._facts), len(self._facts) // BATCH)))
        alone = [self._among([at]) for at in sample.used] if sample else []
        own = {str(answer) for selection in alone if selection for answer in selection.answers}
        return bool(sample and len(sample.used) > 1 and own == set(map(str, sample.answers)))

    def _whole_years(self, indices: list[int], side: Side) -> Iterator[list[int]]:
        """Batches that part no year. Facts without that date need not stay together."""

        def year(at: int) -> int:
            known = self._periods[at].dates.get(side)
            return known.year if known else -at

        batch: list[int] = []
        for _, same_year in itertools.groupby(sorted(indices, key=year), key=year):
            batch += same_year
            if len(batch) >= BATCH:
                yield batch
                batch = []
        if batch:
            yield batch


def _first_day(period: Period) -> date:
    return min((known.first for known in period.dates.values()), default=date.min)
