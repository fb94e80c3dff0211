"""Inputs and laws for `when`."""

from typing import TYPE_CHECKING

from hypothesis import strategies as st

from selfverify.specs.periods import PRECISIONS

if TYPE_CHECKING:
    from specs.dated.properties import SELECT_LAWS, check_corners_with, extended, nothing_more, selections
    from specs.text.properties import spellings
    from specs.time.properties import Inputs, dated_checks, span

_sides = st.sampled_from([{"when": {"side": side, "about": None}} for side in ("start", "end")])


@st.composite
def _checks(draw: st.DrawFn) -> Inputs:
    inputs = draw(dated_checks())
    about = draw(st.sampled_from([None, None, "Bergen", *spellings(inputs[1][inputs[2]] or "Oslo")]))
    return extended(inputs, {"when": {"side": "start", "about": about}}, {})


@st.composite
def _selections(draw: st.DrawFn) -> Inputs:
    """Some facts are told again less precisely."""
    query, facts, key = draw(selections(lambda _: _sides, nothing_more, undated=True))
    for fact in facts[: draw(st.integers(0, 1))]:
        precision = draw(st.sampled_from(PRECISIONS))
        facts.append(fact | {"time": span(fact["time"]["start"], fact["time"]["end"], precision)})
    return query, facts, key


INPUTS = {"check": _checks(), "select": _selections()}
CORNERS = {"check": check_corners_with({"when": {"side": "start", "about": None}}, {})}
LAWS = SELECT_LAWS
