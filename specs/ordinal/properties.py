"""Inputs and laws for `ordinal`."""

from typing import TYPE_CHECKING

from hypothesis import strategies as st

if TYPE_CHECKING:
    from specs.dated.properties import SELECT_LAWS, check_corners_with, checks_with, nothing_more, selections

_first = {"ordinal": {"position": 1}}
_positions = st.sampled_from([1, -1, 2, -2, 3, -3, 0, 9]).map(lambda position: {"ordinal": {"position": position}})

INPUTS = {"check": checks_with(_first, {}), "select": selections(lambda _: _positions, nothing_more, undated=False)}
CORNERS = {"check": check_corners_with(_first, {})}
LAWS = SELECT_LAWS
