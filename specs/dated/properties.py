"""Strategies and laws that the specs about several dated facts share."""

from collections.abc import Callable, Iterator
from datetime import date
from itertools import combinations, product
from typing import TYPE_CHECKING, Any

from hypothesis import strategies as st

from selfverify.specs.periods import PRECISIONS, period

if TYPE_CHECKING:
    from specs.text.properties import sides
    from specs.time.properties import Inputs, anchors, dated_check_corners, dated_checks, span, spans

Values = Callable[[date], st.SearchStrategy[dict[str, Any]]]  # fields, given a day that the case's dates lie around

_answers = st.sampled_from(["Oslo", "Bergen", " OSLO", "Lena Voss", "Straße", "STRASSE"])
_event_days = st.sampled_from([date(2021, 3, 3), date(2021, 3, 31), date(2021, 1, 1), date(2020, 12, 31)])


def extended(inputs: Inputs, asked: dict[str, Any], stated: dict[str, Any]) -> Inputs:
    """An input of `time`'s check, with another spec's fields."""
    query, fact, *rest = inputs
    return sides(rest[0], None, query["subject"] or query["object"]) | asked, fact | stated, *rest


def checks_with(asked: dict[str, Any], stated: dict[str, Any]) -> st.SearchStrategy[Inputs]:
    return dated_checks().map(lambda inputs: extended(inputs, asked, stated))


def check_corners_with(asked: dict[str, Any], stated: dict[str, Any]) -> Callable[[], Iterator[Inputs]]:
    return lambda: (extended(inputs, asked, stated) for inputs in dated_check_corners())


@st.composite
def selections(draw: st.DrawFn, asked: Values, stated: Values, undated: bool) -> Inputs:
    """Facts that share a few periods and answers, so that ties and repeats are common."""
    anchor, key = draw(anchors), draw(st.sampled_from(["object", "subject"]))
    periods = spans(anchor).filter(lambda time: undated or time["start"] or time["end"])
    shared = st.sampled_from(draw(st.lists(periods, min_size=1, max_size=4)))
    facts = [
        sides(key, draw(_answers), "Borel Labs") | {"time": draw(shared)} | draw(stated(anchor))
        for _ in range(draw(st.sampled_from([3, 2, 4, 5, 1, 0])))
    ]
    return sides(key, None, "Borel Labs") | draw(asked(anchor)), facts, key


@st.composite
def with_events(draw: st.DrawFn, inputs: st.SearchStrategy[Inputs]) -> Inputs:
    """Many of the facts become events, on a few days told to any precision, so that dates often lie inside others."""
    query, facts, key = draw(inputs)
    events = st.builds(lambda day, precision: span(day, day, precision), _event_days, st.sampled_from(PRECISIONS))
    return query, [fact | {"time": draw(events)} if draw(st.integers(0, 3)) else fact for fact in facts], key


def told(answer: str, start: str | None, end: str | None) -> dict[str, Any]:
    return sides("object", answer, "Borel Labs") | {"time": period(start, end)}


def event_corners(*asked: dict[str, Any]) -> Iterator[Inputs]:
    """An event, with every pair of facts that tell it again, tell another, or only look like an event."""
    dates = ["2021-03-03", "2021-03", "2021", "2021-05-09", "2021-01-01", "2022"]
    times = [*zip(dates, dates, strict=True), ("2021-01", "2021"), ("2021", "2021-12"), ("2021-03-03", None)]
    others = [told(answer, *time) for answer in ("OSLO", "Bergen") for time in times]
    for values, pair in product(asked, combinations(others, 2)):
        yield sides("object", None, "Borel Labs") | values, [told("Oslo", dates[0], dates[0]), *pair], "object"


def nothing_more(anchor: date) -> st.SearchStrategy[dict[str, Any]]:
    return st.just({})


def order_is_irrelevant(select: Callable[..., Any], query: dict[str, Any], facts: list[Any], key: str) -> bool:
    """Reversing the facts changes neither the answer nor the facts used."""
    forward, backward = select(query, facts, key), select(query, facts[::-1], key)
    if not forward or not backward:
        return bool(forward == backward)
    mirrored = {len(facts) - 1 - index for index in backward["used"]}
    return forward["answer"] == backward["answer"] and set(forward["used"]) == mirrored


def repetition_is_irrelevant(select: Callable[..., Any], query: dict[str, Any], facts: list[Any], key: str) -> bool:
    """Telling every fact twice leaves the answer as it was."""
    once, twice = select(query, facts, key), select(query, facts * 2, key)
    return bool((once and once["answer"]) == (twice and twice["answer"]))


SELECT_LAWS = {"select": [order_is_irrelevant, repetition_is_irrelevant]}
