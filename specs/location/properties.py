"""Inputs and laws for `location`."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from hypothesis import strategies as st

if TYPE_CHECKING:
    from specs.text.properties import answering, answering_corners, names, sides, spellings

Inputs = tuple[Any, ...]

_places = st.lists(names.map(str.strip), max_size=3)


def _at(places: list[str], beyond: list[str]) -> dict[str, Any]:
    return {"location": {"places": places, "enclosing": places + beyond}}


@st.composite
def _checks(draw: st.DrawFn) -> Inputs:
    query, fact, key, external = draw(answering())
    places = draw(_places)
    context = ", in ".join(draw(st.sampled_from([*spellings(place), place[:-1], ""])) for place in places)
    return (
        query | {"location": {"region": "Norway"}},
        fact | _at(places, ["Norway"]),
        key,
        f"It is in {context}.",
        external,
    )


def _check_corners() -> Iterator[Inputs]:
    for query, fact, key, external in answering_corners():
        yield (
            query | {"location": {"region": "Norway"}},
            fact | _at(["Skarvik"], ["Norway"]),
            key,
            "In Skarvik.",
            external,
        )


@st.composite
def _matches(draw: st.DrawFn) -> Inputs:
    places, beyond = draw(_places), draw(_places)
    region = draw(
        st.sampled_from([spelling for place in [*places, *beyond, "Oslo"] for spelling in spellings(place)]) | names
    )
    return sides("object", None, "mills") | {"location": {"region": region}}, sides(
        "object", "Old Mill", "mills"
    ) | _at(places, beyond)


def a_place_is_in_its_surroundings(match: Callable[..., float], query: dict[str, Any], fact: dict[str, Any]) -> bool:
    """A fact is inside each place that encloses it."""
    return all(match(query | {"location": {"region": place}}, fact) == 1 for place in fact["location"]["enclosing"])


INPUTS = {"check": _checks(), "match": _matches()}
CORNERS = {"check": _check_corners}
LAWS = {"match": [a_place_is_in_its_surroundings]}
