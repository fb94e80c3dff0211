"""Inputs and laws for `number`."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import TYPE_CHECKING, Any

from hypothesis import strategies as st

if TYPE_CHECKING:
    from specs.text.properties import answering, answering_corners, sides

Inputs = tuple[Any, ...]

LIMITS = ("over", "at_least", "under", "at_most", "near")
FORMS = ["It is {} km.", "{}", "({})", "{}km", "${}", "{}.", "1{}", "{}5", "{}.5", "0.{}", "{}..5", "{} 000", ""]


def _quantity(amount: float | None, written: str = "") -> dict[str, Any]:
    return {"amount": amount, "unit": "km", "written": written or ("" if amount is None else f"{abs(amount):g}")}


def _asking(**limits: float | None) -> dict[str, Any]:
    return {"number": {name: _quantity(limits.get(name)) for name in LIMITS}}


def _pair(amount: float, **limits: float | None) -> Inputs:
    return sides("object", None, "Skarvik") | _asking(**limits), sides("object", "Fell Path", "Skarvik") | {
        "number": _quantity(amount)
    }


@st.composite
def _checks(draw: st.DrawFn) -> Inputs:
    query, fact, key, external = draw(answering())
    numeral = draw(st.sampled_from(["5", "4.5", "0", "1,200", "0.25", "12,345.60", "1,000,000", ""]))
    written = numeral.replace(",", "")
    context = draw(st.sampled_from(FORMS[:6] + FORMS)).format(numeral)
    stated = {"number": _quantity(float(written) if written else None, written)}
    return query | _asking(under=5.0), fact | stated, key, context, external


def _check_corners() -> Iterator[Inputs]:
    for query, fact, key, external in answering_corners():
        yield query | _asking(under=5.0), fact | {"number": _quantity(4.5)}, key, "It is 4.5 km long.", external
    for (numeral, amount), form in product([("5", 5.0), ("4.25", 4.25), ("1,200", 1200.0), ("0", 0.0)], FORMS):
        yield *_pair(amount, under=5.0), "object", form.format(numeral), None


@st.composite
def _matches(draw: st.DrawFn) -> Inputs:
    amount = draw(st.sampled_from([5.0, 0.0, -3.5, 1e9]) | st.floats(-1e4, 1e4))
    near = st.sampled_from([amount, amount + 1, amount - 1, amount + 1e-6, amount - 1e-6, 0.0])
    return _pair(amount, **{name: draw(near) for name in draw(st.lists(st.sampled_from(LIMITS), max_size=3))})


def _match_corners() -> Iterator[Inputs]:
    yield _pair(4.5, under=5.0)
    for limits in product([None, -1.0, 0.0, 2.5], repeat=len(LIMITS)):
        yield _pair(0.0, **dict(zip(LIMITS, limits, strict=True)))


def limits_only_exclude(match: Callable[..., float], query: dict[str, Any], fact: dict[str, Any]) -> bool:
    """Without its limits, a query scores a fact at least as high."""
    return match(query | _asking(near=query["number"]["near"]["amount"]), fact) >= match(query, fact)


INPUTS = {"check": _checks(), "match": _matches()}
CORNERS = {"check": _check_corners, "match": _match_corners}
LAWS = {"match": [limits_only_exclude]}
