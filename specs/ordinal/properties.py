"""Inputs and laws for `ordinal`."""

from typing import TYPE_CHECKING

from hypothesis import strategies as st

if TYPE_CHECKING:
    from specs.dated.properties import (
        SELECT_LAWS,
        check_corners_with,
        checks_with,
        event_corners,
        nothing_more,
        selections,
        with_events,
    )

_asked = [{"ordinal": {"position": position}} for position in (1, -1, 2, -2, 3, -3, 0, 9)]
_lasting = selections(lambda _: st.sampled_from(_asked), nothing_more, undated=False)

INPUTS = {"check": checks_with(_asked[0], {}), "select": _lasting | with_events(_lasting)}
CORNERS = {"check": check_corners_with(_asked[0], {}), "select": lambda: event_corners(*_asked[:3])}
LAWS = SELECT_LAWS
