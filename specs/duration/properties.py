"""Inputs and laws for `duration`."""

from collections.abc import Iterator
from itertools import combinations, product
from typing import TYPE_CHECKING, Any

from hypothesis import strategies as st

if TYPE_CHECKING:
    from specs.dated.properties import (
        SELECT_LAWS,
        check_corners_with,
        checks_with,
        event_corners,
        nothing_more,
        selections,
        told,
        with_events,
    )
    from specs.text.properties import sides
    from specs.time.properties import Inputs

UNITS = ["days", "any", "weeks", "months", "years"]


def _asking(unit: str, since: str | None = None, until: str | None = None) -> dict[str, Any]:
    return {"duration": {"unit": unit, "since": since, "until": until}}


def _corners() -> Iterator[Inputs]:
    """Spans around the ends of months and years, as one fact's own and between two facts."""
    dates = ["2020-01-31", "2020-02-28", "2020-02-29", "2020-03-01", "2020-03", "2020-12-31", "2021", "2021-02-28"]
    query = sides("object", None, "Borel Labs")
    for (start, end), unit in product(combinations(dates, 2), UNITS):
        yield query | _asking(unit), [told("Oslo", start, end)], "object"
        yield query | _asking(unit, "bergen", "Oslo"), [told("Oslo", start, start), told("Bergen", end, None)], "object"
    yield from event_corners(_asking("any", "Oslo", "Bergen"))


_names = st.sampled_from([None, "Oslo", "oslo ", "Bergen", "strasse"])
_lasting = selections(lambda _: st.builds(_asking, st.sampled_from(UNITS), _names, _names), nothing_more, undated=True)

INPUTS = {"check": checks_with(_asking("any"), {}), "select": _lasting | with_events(_lasting)}
CORNERS = {"check": check_corners_with(_asking("any"), {}), "select": _corners}
LAWS = SELECT_LAWS
