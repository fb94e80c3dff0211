"""What every kind of variation shares: a changed value, and paths into a record."""

import json
from collections.abc import Iterator, Sequence
from enum import Enum
from functools import reduce
from operator import getitem
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")

_CHARACTERS = 60  # cost as much to vary and run as one more value

Path = tuple[str | int, ...]
"""The way from a record to one of its values, such as `("order", "items", 0, "price")`."""


class Topic(Enum):
    """What a change is about. The value is how a person would name it."""

    CASE = "letter case"
    WHITESPACE = "whitespace"
    LINES = "line breaks"
    PUNCTUATION = "punctuation"
    QUOTES = "quotation marks"
    SPELLING = "the form of a word"
    NUMERALS = "the form of a number"
    CONTENT = "the content"
    POSITION = "position"
    ORDER = "order"
    REPEAT = "a repeat"
    EMPTY = "an empty value"
    MIXTURE = "a mixture of items"
    NO_ITEMS = "an empty list"
    SIZE = "size"
    LENGTH = "the length"
    BOUNDARY = "a boundary"
    CALENDAR = "the calendar"
    CHOICE = "the choice"
    NEW_CHOICE = "a choice that no record has"
    KEYS = "the set of keys"
    STRUCTURE = "the type of a value"
    FENCE = "what stands around the JSON"
    NAMED = "the rule's own example"


class Change(NamedTuple):
    value: Any
    topic: Topic
    kind: str  # what was done, without the particulars: "a word in capitals"
    phrase: str  # what was done, to follow the field's name: 'with "ROCK" in capitals'
    at: int | str | None = None  # the place in a text or list, the same for all the changes made there


def walk(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Every value inside, at any depth, each container before its content."""
    if path:
        yield path, value
    if isinstance(value, dict):
        for key, item in value.items():
            yield from walk(item, (*path, key))
    elif isinstance(value, list | tuple):
        for at, item in enumerate(value):
            yield from walk(item, (*path, at))


def replaced(whole: Any, path: Path, value: Any) -> Any:
    """A copy of `whole` with `value` at `path`."""
    if not path:
        return value
    step, inner = path[0], replaced(whole[path[0]], path[1:], value)
    if isinstance(whole, dict):
        return whole | {step: inner}
    return type(whole)(inner if at == step else item for at, item in enumerate(whole))


def value_at(whole: Any, path: Path) -> Any:
    return reduce(getitem, path, whole)


def column(path: Path) -> Path:
    """The path without its positions, so that all the items of a list share it."""
    return tuple(0 if isinstance(step, int) else step for step in path)


def name_of(path: Path) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).removeprefix(".")


def field_name(path: Path) -> str:
    """The same for every item of a list: "order.items.price"."""
    return ".".join(step for step in path if isinstance(step, str))


def quoted(text: str, width: int = 30) -> str:
    """On one line, with control characters spelt out."""
    return json.dumps(text if len(text) <= width else text[: width - 1] + "…", ensure_ascii=False)


def size_of(arguments: tuple[Any, ...]) -> float:
    """Roughly what an input costs to run, and to read."""
    return sum(1 + (len(value) / _CHARACTERS if isinstance(value, str) else 0) for _, value in walk(arguments))


def spread(items: Sequence[T], most: int) -> list[T]:
    """At most so many, evenly spaced, with the first and the last among them."""
    if len(items) <= most:
        return list(items)
    return [items[round(step * (len(items) - 1) / max(most - 1, 1))] for step in range(most)]


def is_number(value: Any) -> bool:
    return type(value) in (int, float)
