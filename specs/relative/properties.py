"""Inputs and laws for `relative`."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import TYPE_CHECKING, Any

from hypothesis import strategies as st

from selfverify.specs.periods import period

if TYPE_CHECKING:
    from specs.dated.properties import check_corners_with, checks_with
    from specs.text.properties import sides
    from specs.time.properties import Inputs, anchors, spans

SIGNALS = ["after", "before", "during", "overlap"]


def _asking(signal: str, anchor: dict[str, Any]) -> dict[str, Any]:
    return {"relative": {"signal": signal, "anchor": {"name": "Omar Haddad"} | anchor}}


def _pair(signal: str, anchor: dict[str, Any], time: dict[str, Any]) -> Inputs:
    query = sides("object", None, "Borel Labs") | _asking(signal, anchor)
    return query, sides("object", "Lena Voss", "Borel Labs") | {"time": time}


@st.composite
def _matches(draw: st.DrawFn) -> Inputs:
    """An anchor arrives with both its dates or with neither."""
    day = draw(anchors)
    anchor = draw(spans(day).filter(lambda time: bool(time["start"]) == bool(time["end"])))
    return _pair(draw(st.sampled_from(SIGNALS)), anchor, draw(spans(day)))


def _corners() -> Iterator[Inputs]:
    """All 13 of Allen's relations, with boundaries of each precision."""
    days = ["2000", None, "1995", "1988", "1990", "1990-03", "1992", "1995-06", "1995-06-15", "1995-07"]
    times = [period(start, end) for start, end in product(days, repeat=2)]
    ordered = [time for time in times if not (time["start"] and time["end"] and time["start"] > time["end"])]
    known = [period("1990", "1995"), period("1990-03", "1995-06"), period("1995-06-15", "1995-06-15"), period()]
    return (_pair(*parts) for parts in product(SIGNALS, known, ordered))


def some_relation_holds(match: Callable[..., float], query: dict[str, Any], fact: dict[str, Any]) -> bool:
    """A fact with both dates is before, after or during a dated anchor."""
    anchor = query["relative"]["anchor"]
    if not (anchor["start"] and fact["time"]["start"] and fact["time"]["end"]):
        return True
    return any(match(query | _asking(signal, anchor), fact) > 0 for signal in SIGNALS)


INPUTS = {"check": checks_with(_asking("after", period()), {}), "match": _matches()}
CORNERS = {"check": check_corners_with(_asking("after", period()), {}), "match": _corners}
LAWS = {"match": [some_relation_holds]}
