"""Reference semantics of `location`."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from specs.text.reference import fold, is_listed


def name_mentioned(name: str, context: str) -> bool:
    return fold(name) in fold(context)


def places_mentioned(places: list[str], context: str) -> bool:
    return all(name_mentioned(place, context) for place in places)


def is_inside(query_region: str, enclosing: list[str]) -> bool:
    return is_listed(query_region, enclosing)
