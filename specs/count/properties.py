"""Inputs and laws for `count`."""

from collections.abc import Iterator
from itertools import product
from typing import TYPE_CHECKING

from hypothesis import strategies as st

from selfverify.specs.periods import period

if TYPE_CHECKING:
    from specs.dated.properties import SELECT_LAWS, check_corners_with, checks_with, selections
    from specs.text.properties import sides
    from specs.time.properties import Inputs, spans

_year, _total = {"count": period("1994", "1994")}, {"kind": "total", "quantity": 12}
_amounts = st.fixed_dictionaries(
    {"kind": st.sampled_from(["total", "added", "removed"]), "quantity": st.sampled_from([8, 8, -6, 93, 1, 0])}
)


def _corners() -> Iterator[Inputs]:
    """A total, a change, and a third fact that is the same change or differs from it in one way."""
    times = [period("2021"), period("2021-06"), period("2022"), period("2022", "2022"), period("2021", "2022")]
    total = sides("object", "stations", "Metro") | {"kind": "total", "quantity": 93, "time": times[0]}
    change = total | {"kind": "added", "quantity": 8, "time": times[2]}
    for asked, time, kind, quantity, item in product(
        ["2022", "2021", "2020"], times, ["added", "removed", "total"], [8, -6], ["stations", "STATIONS", "halts"]
    ):
        third = {"object": item, "kind": kind, "quantity": quantity, "time": time}
        yield (
            sides("object", None, "Metro") | {"count": period(asked, asked)},
            [total, change, change | third],
            "object",
        )


INPUTS = {
    "check": checks_with(_year, _total),
    "select": selections(lambda day: spans(day).map(lambda time: {"count": time}), lambda _: _amounts, undated=False),
}
CORNERS = {"check": check_corners_with(_year, _total), "select": _corners}
LAWS = SELECT_LAWS
