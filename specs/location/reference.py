"""Reference semantics of `location`."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from specs.dated.reference import Record
    from specs.text.reference import is_listed


def match(query: Record, fact: Record) -> float:
    return float(is_listed(query["location"]["region"], fact["location"]["enclosing"]))
