"""Bound the open ends of periods by what the text implies. Each such date is marked implied, with its reason."""

import functools
import itertools
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from selfverify.language.dates.period import PartialDate, Period
from selfverify.language.dates.story import lifetime, looks_back
from selfverify.language.text.statements import PassageText
from selfverify.qaap.decide.checked import Checked
from selfverify.qaap.decide.versions import BY_DOCUMENT
from selfverify.qaap.facts import Query, fold

NEIGHBOURS = 50  # facts with the same answer that are passed over in the search for a successor


class _Dated(NamedTuple):
    """A fact that may bound others. With one date, `earliest` and `latest` are both that date."""

    earliest: PartialDate
    latest: PartialDate
    answer: str
    period: Period


def with_implied_bounds(
    query: Query, facts: Sequence[Checked], texts: Sequence[PassageText], name: str, *, one_at_a_time: bool
) -> list[Checked]:
    """For the period field `name`. A question that wants all answers does not take them to hold `one_at_a_time`."""
    if all(checked.fact.values[name].start and checked.fact.values[name].end for checked in facts):
        return list(facts)
    timeline = _Timeline(facts, name, one_at_a_time)
    windows = dict(_story_windows(facts, name)) if one_at_a_time else {}
    life_of = functools.cache(lambda index, who: lifetime(texts[index], who))
    bounded = []
    for at, checked in enumerate(facts):
        own: Period = checked.fact.values[name]
        period = windows.get(at) or timeline.bounded(own, checked.answer)
        for who in (query.given, checked.answer) if not (own.start and own.end) else ():
            period = _within_life(period, own, life_of(checked.fact.span.index, who), who)
        bounded.append(checked if period == own or not period.is_ordered else _bounded(checked, name, period))
    return bounded


def _bounded(checked: Checked, name: str, period: Period) -> Checked:
    """An implied end does not rank a fact that has a start, or it would always beat its open-ended successor."""
    own = checked.fact.values[name]
    ranked = Period(period.start, own.end) if own else period
    return checked._replace(
        fact=checked.fact.with_value(name, ranked), bounded=checked.fact.with_value(name, period), placed=not own
    )


def _dated(checked: Checked, name: str) -> _Dated | None:
    period = checked.fact.values[name]
    if not period or checked.position is None:  # what the passage never names bounds nothing
        return None
    return _Dated(period.start or period.end, period.end or period.start, checked.answer, period)


class _Timeline:
    def __init__(self, facts: Sequence[Checked], name: str, one_at_a_time: bool) -> None:
        dated = [found for checked in facts if (found := _dated(checked, name))]
        self._by_earliest = sorted(dated, key=lambda found: (found.earliest.first, found.answer))
        self._by_latest = sorted(dated, key=lambda found: (found.latest.last, found.answer))
        self._exclusive = one_at_a_time and not _any_overlap(self._by_earliest)
        versions = {checked.fact.span.passage.dated for checked in facts if checked.position is not None}
        self._versions = sorted(filter(None, versions), key=lambda version: (version.first, version.last))

    def bounded(self, own: Period, answer: str) -> Period:
        if own.start and not own.end:
            ends = filter(None, [self._superseded(own.start), self._succeeded(own.start, answer)])
            return Period(own.start, min(ends, key=lambda end: end.last, default=None))
        if own.end and not own.start:
            return Period(self._preceded(own.end, answer), own.end)
        return own

    def _superseded(self, start: PartialDate) -> PartialDate | None:
        at = bisect_right(self._versions, start.first, key=lambda version: version.first)
        if start.implied_by != BY_DOCUMENT or at == len(self._versions):
            return None
        return _day_before(self._versions[at]).implied(f"a later document, of {self._versions[at]}, supersedes it")

    def _succeeded(self, start: PartialDate, answer: str) -> PartialDate | None:
        at = bisect_right(self._by_earliest, start.last, key=lambda found: found.earliest.first)
        for other in self._by_earliest[at : at + NEIGHBOURS] if self._exclusive else ():
            if fold(other.answer) != fold(answer):
                is_exact = other.period.start and other.earliest.precision == "day"  # a year may be shared by both
                end = _day_before(other.earliest) if is_exact else other.earliest
                return end.implied(f"{other.answer} follows, in {other.earliest}")
        return None

    def _preceded(self, end: PartialDate, answer: str) -> PartialDate | None:
        at = bisect_left(self._by_latest, end.first, key=lambda found: found.latest.last)
        for other in reversed(self._by_latest[max(0, at - NEIGHBOURS) : at]) if self._exclusive else ():
            if fold(other.answer) != fold(answer):
                return other.latest.implied(f"{other.answer} comes before it, in {other.latest}")
        return None


def _any_overlap(by_earliest: Sequence[_Dated]) -> bool:
    """Whether the text shows two answers at once. Sharing the year or month of a hand-over is no overlap."""
    until, holder = date.min, ""
    for found in by_earliest:
        if found.earliest.last < until and fold(found.answer) != holder:
            return True
        if found.period.start and found.period.end and found.period.end.first > until:
            until, holder = found.period.end.first, fold(found.answer)
    return False


def _day_before(known: PartialDate) -> PartialDate:
    day = known.first - timedelta(days=1)
    return PartialDate(day, day, "day")


def _story_windows(facts: Sequence[Checked], name: str) -> Iterator[tuple[int, Period]]:
    """By index: an undated fact lies between the dated ones that its passage tells before and after it."""
    located = [(c.fact.span.index, c.position, at) for at, c in enumerate(facts) if c.position is not None]
    for _, group in itertools.groupby(sorted(located), key=lambda place: place[0]):
        story = [(position, at, _dated(facts[at], name)) for _, position, at in group]
        told = sorted(((position, found) for position, _, found in story if found), key=_story_order)
        in_order = all(a.earliest.first <= b.earliest.last for (_, a), (_, b) in itertools.pairwise(told))
        for position, at, _ in (entry for entry in story if not entry[2]):
            low, high = (bisect(told, position, key=lambda pair: pair[0]) for bisect in (bisect_left, bisect_right))
            before, after = told[low - 1][1] if low else None, told[high][1] if high < len(told) else None
            # One neighbour alone is trusted only in a story that keeps to order. Within a sentence, order says nothing.
            if low == high and (in_order or (before and after)) and (window := _window(facts[at], before, after)):
                yield at, window


def _story_order(told: tuple[int, _Dated]) -> tuple[int, date, str]:
    return told[0], told[1].earliest.first, told[1].answer


def _window(checked: Checked, before: _Dated | None, after: _Dated | None) -> Period:
    if looks_back(checked.evidence):
        return Period(None, before and before.earliest.implied(f"it is told as coming before {before.answer}"))
    start = before and before.latest.implied(f"it is told after {before.answer} ({before.latest})")
    end = after and after.earliest.implied(f"it is told before {after.answer} ({after.earliest})")
    return Period(start, end) if Period(start, end).is_ordered else Period()


def _within_life(period: Period, own: Period, life: Period, who: str) -> Period:
    """Only the ends that the fact leaves open are moved."""
    if life.start and not own.start and period.first < life.first <= period.last:
        period = Period(life.start.implied(f"{who} was born in {life.start}"), period.end)
    if life.end and not own.end and period.first <= life.last < period.last:
        period = Period(period.start, life.end.implied(f"{who} died in {life.end}"))
    return period
