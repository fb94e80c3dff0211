"""Inputs and laws for `tally`."""

from collections.abc import Iterator
from itertools import product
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
        told,
        with_events,
    )
    from specs.text.properties import sides
    from specs.time.properties import Inputs

_asked = [{"tally": {"of": counted}} for counted in ("events", "answers")]
_lasting = selections(lambda _: st.sampled_from(_asked), nothing_more, undated=True)


def _corners() -> Iterator[Inputs]:
    yield from event_corners(_asked[0])
    times = [(None, None), (None, "2019"), ("2019", None), ("2018", "2019"), ("2019", "2019")]
    for one, other in product(times, repeat=2):
        yield sides("object", None, "Borel Labs") | _asked[0], [told("Oslo", *one), told("OSLO", *other)], "object"


INPUTS = {"check": checks_with(_asked[0], {}), "select": _lasting | with_events(_lasting)}
CORNERS = {"check": check_corners_with(_asked[0], {}), "select": _corners}
LAWS = SELECT_LAWS
