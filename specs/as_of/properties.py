"""Inputs and laws for `as_of`."""

from typing import TYPE_CHECKING

from selfverify.specs.periods import period

if TYPE_CHECKING:
    from specs.dated.properties import SELECT_LAWS, check_corners_with, checks_with, nothing_more, selections
    from specs.time.properties import spans

_day = {"as_of": period("1994-05-01", "1994-05-01")}

INPUTS = {
    "check": checks_with(_day, {}),
    "select": selections(lambda anchor: spans(anchor).map(lambda time: {"as_of": time}), nothing_more, undated=True),
}
CORNERS = {"check": check_corners_with(_day, {})}
LAWS = SELECT_LAWS
