"""Match: score the kept facts with each `match` spec, and put them in order."""

import json
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from typing import Any

from selfverify.language.period import PartialDate, Period
from selfverify.qaap.choose.checked import Checked
from selfverify.qaap.choose.wall import Constraint
from selfverify.qaap.facts import Fact, Query, fold
from selfverify.specs.fields import PeriodField


def match(query: Query, kept: Sequence[Checked], constraints: Sequence[Constraint]) -> list[Checked]:
    """Best first, in an order that does not depend on the order of the facts."""
    scores, ranks = [1.0] * len(kept), [1.0] * len(kept)
    for constraint in (constraint for constraint in constraints if constraint.spec.kind == "match"):
        stated = constraint.match(query, [checked.fact for checked in kept])
        claimed = _scores(constraint, query, {at: c.claimed for at, c in enumerate(kept) if c.claimed})
        settled = _scores(constraint, query, _handed_over(query, kept, constraint))
        for at, score in enumerate(stated):
            scores[at] *= score if claimed.get(at, 1) else 0  # blanking a date must not stretch a fact
            ranks[at] *= settled.get(at, score) if scores[at] else 0
    scored = (replace(c, score=score, rank=rank) for c, score, rank in zip(kept, scores, ranks, strict=True))
    return sorted(scored, key=_order)


def _scores(constraint: Constraint, query: Query, facts: Mapping[int, Fact]) -> dict[int, float]:
    return dict(zip(facts, constraint.match(query, list(facts.values())), strict=True))


def _order(checked: Checked) -> tuple[Any, ...]:
    passage = checked.fact.span.passage
    rank, score = (float(f"{value:.9e}") for value in (checked.rank, checked.score))  # floats agree within 1e-9
    written = json.dumps([checked.fact.written, passage.id, passage.meta], sort_keys=True, default=str)
    return -rank, -score, checked.doubt is not None, fold(checked.answer), checked.answer, passage.source, written


def _handed_over(query: Query, kept: Sequence[Checked], constraint: Constraint) -> dict[int, Fact]:
    """Where one fact ends in the year or month in which another begins, a question from then on is about the successor.

    Gives the earlier facts, cut short at the hand-over, by their index.
    """
    asked = next(query.asked(constraint.spec.name, Period), Period())
    names = [name for name, field in constraint.spec.fact.items() if isinstance(field, PeriodField)]
    cut = {}
    for name in names if asked.start else ():
        periods: list[Period] = [checked.fact.values[name] for checked in kept]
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
