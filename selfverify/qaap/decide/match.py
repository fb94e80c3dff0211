"""Match: score the kept facts with each `match` spec, and put them in order."""

import itertools
import json
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from operator import itemgetter
from typing import Any

from selfverify.language.dates.period import PartialDate, Period
from selfverify.qaap.decide.checked import Checked
from selfverify.qaap.decide.wall import Constraint
from selfverify.qaap.facts import Fact, Query, fold
from selfverify.specs.fields import PeriodField


def match(query: Query, kept: Sequence[Checked], constraints: Sequence[Constraint]) -> list[Checked]:
    """Each with its score: the product of what the `match` specs give it."""
    for constraint in constraints:
        if constraint.spec.kind == "match":
            kept = _scored(query, kept, constraint)
    return list(kept)


def best_first(scored: Sequence[Checked]) -> list[Checked]:
    """In an order that does not depend on the order of the facts."""
    keyed = sorted(((_order(checked), checked) for checked in scored), key=itemgetter(0))
    ties = itertools.groupby(keyed, key=itemgetter(0))
    return [checked for _, tied in ties for checked in _in_fixed_order([checked for _, checked in tied])]


def _scored(query: Query, kept: Sequence[Checked], constraint: Constraint) -> list[Checked]:
    def scores(facts: Mapping[int, Fact]) -> dict[int, float]:
        return dict(zip(facts, constraint.match(query, list(facts.values())), strict=True)) if facts else {}

    own = constraint.match(query, [checked.fact for checked in kept])
    meeting = {at: checked for at, checked in enumerate(kept) if own[at]}
    claimed = scores({at: c.claimed for at, c in meeting.items() if c.claimed})  # blanking must not stretch a fact
    bounded = scores({at: c.bounded for at, c in meeting.items() if c.bounded})
    stated = scores({at: _as_stated(c.fact) for at, c in enumerate(kept) if c.bounded and not own[at]})
    settled = scores(_handed_over(query, kept, constraint))
    scored = []
    for at, checked in enumerate(kept):
        if not stated.get(at, own[at]) or not claimed.get(at, 1):
            checked = checked._replace(score=0.0, rank=0.0, excluded_by="stated", lacks=_lacks(checked, constraint))
        elif not own[at] or not bounded.get(at, 1):
            checked = checked._replace(score=0.0, rank=0.0, excluded_by=checked.excluded_by or "implied")
        else:
            checked = checked._replace(score=checked.score * own[at], rank=checked.rank * settled.get(at, own[at]))
            checked = checked.doubted(_reaches_back(query, checked, constraint))
        scored.append(checked)
    return scored


def _lacks(checked: Checked, constraint: Constraint) -> str | None:
    """None if a value that the fact does state rules it out, under this constraint or an earlier one."""
    if checked.excluded_by == "stated" and not checked.lacks:
        return None
    return next((name for name in constraint.spec.fact if checked.fact.values[name] in (None, Period())), None)


def _as_stated(fact: Fact) -> Fact:
    for name, period in fact.periods.items():
        fact = fact.with_value(name, Period(**{side: d for side, d in period.dates.items() if not d.implied_by}))
    return fact


def _reaches_back(query: Query, checked: Checked, constraint: Constraint) -> str | None:
    """That something ended in 1995 does not show that it held in 1950."""
    asked = next(query.asked(constraint.spec.name, Period), Period())
    for period in checked.fact.periods.values() if asked.end else ():
        if period.end and not period.start and asked.last < period.end.first:
            return "no start was extracted for it"
    return None


def _order(checked: Checked) -> tuple[Any, ...]:
    rank, score = checked.rank, checked.score
    if score:  # floats agree within 1e-9
        rank, score = float(f"{rank:.9e}"), float(f"{score:.9e}")
    is_unnamed = checked.position is None  # whatever its score, a fact that its passage never names comes last
    is_undated = bool(checked.fact.periods) and not any(checked.fact.periods.values())
    story = (checked.fact.span.index, checked.position or 0) if is_undated else ()
    return not score, is_unnamed, -rank, -score, checked.doubt is not None, story, fold(checked.answer)


def _in_fixed_order(tied: list[Checked]) -> list[Checked]:
    def as_text(checked: Checked) -> tuple[str, str, str]:
        passage = checked.fact.span.passage
        written = json.dumps([checked.fact.written, passage.id, passage.meta], sort_keys=True, default=str)
        return checked.answer, passage.source, written

    return sorted(tied, key=as_text) if len(tied) > 1 else tied


def _handed_over(query: Query, kept: Sequence[Checked], constraint: Constraint) -> dict[int, Fact]:
    """Where one fact ends in the year or month in which another begins, a question from then on is about the successor.

    Gives the earlier facts, cut short at the hand-over, by their index.
    """
    asked = next(query.asked(constraint.spec.name, Period), Period())
    names = [name for name, field in constraint.spec.fact.items() if isinstance(field, PeriodField)]
    cut = {}
    for name in names if asked.start else ():
        periods: list[Period] = [checked.fact.values[name] for checked in kept]
        if not any(period.end and period.end.first <= asked.first <= period.end.last for period in periods):
            continue
        starts = sorted({(p.first, fold(c.answer)) for p, c in zip(periods, kept, strict=True) if p.start})
        for at, (own, checked) in enumerate(zip(periods, kept, strict=True)):
            if day := _hand_over(own, fold(checked.answer), starts, asked.first):
                cut[at] = checked.fact.with_value(name, Period(own.start, PartialDate.read(day - timedelta(days=1))))
    return cut


def _hand_over(own: Period, answer: str, starts: list[tuple[date, str]], asked: date) -> date | None:
    """The day on which another answer starts, within the year or month in which this one ends, and by the day asked."""
    if not own.end or not own.end.first <= asked <= own.end.last or own.first == date.max:
        return None
    for at in range(bisect_left(starts, (max(own.end.first, own.first + timedelta(days=1)),)), len(starts)):
        day, other = starts[at]
        if other != answer or day > asked:
            return day if day <= asked else None
    return None
