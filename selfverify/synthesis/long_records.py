"""Cut a long record, such as an agent's transcript, down to the parts that a prompt has room for.

Items of a list are told apart by their kind: the names that they hold, such as a role and a tool. A model must see
each kind once, and most of all the kinds that the rule speaks of.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

Arguments = tuple[Any, ...]
Kind = frozenset[str]

PROSE, DATA = 300, 1200  # characters that are kept of a text in a list, and of one that holds JSON
SPOKEN_OF = 4  # how much more a kind is worth for each word that it shares with the rule
_NAME = re.compile(r"[A-Za-z_]{2,40}")


class Excerpts:
    """Of the records of one rule. Each prefers the kinds of item that no earlier one showed."""

    def __init__(self, english: str) -> None:
        self._stems = _stems(english)
        self._shown: set[Kind] = set()

    def news(self, record: Arguments) -> int:
        """How much an excerpt of this record would add."""
        kinds = {_kind(item) for value in record if isinstance(value, list) for item in value}
        return sum(map(self._worth, kinds - self._shown))

    def of(self, record: Arguments, room: int) -> Arguments:
        """The record itself, if it takes no more than `room` characters. Each cut is marked."""
        if len(repr(record)) <= room:
            return record
        long_fields = sum(len(repr(value)) > room // len(record) for value in record)
        return tuple(self._cut(value, room // max(long_fields, 1)) for value in record)

    def _cut(self, value: Any, room: int) -> Any:
        if len(repr(value)) <= room:
            return value
        if isinstance(value, dict):
            return dict(zip(value, self.of(tuple(value.values()), room), strict=True))
        if isinstance(value, list):
            return self._items([_with_short_texts(item) for item in value], room)
        return _ends(value, room) if isinstance(value, str) else value

    def _items(self, items: Sequence[Any], room: int) -> list[Any]:
        kinds, kept = [_kind(item) for item in items], set()
        firsts = sorted({kinds.index(kind) for kind in kinds}, key=lambda at: (-self._worth(kinds[at]), at))
        new = [at for at in firsts if kinds[at] not in self._shown]
        around = [near for at in firsts[:2] for near in (at, at + 1, at - 1, at - 2) if 0 <= near < len(items)]
        for at in dict.fromkeys([*new[:2], *around, *new, *range(len(items))]):
            if (size := len(repr(items[at]))) <= room:
                room -= size
                kept.add(at)
        self._shown |= {kinds[at] for at in kept}
        return list(_with_gaps(items, kept))

    def _worth(self, kind: Kind) -> int:
        return 1 + SPOKEN_OF * len(_stems(" ".join(kind)) & self._stems)


def _kind(value: Any) -> Kind:
    if isinstance(value, dict | list):
        return frozenset().union(*map(_kind, value.values() if isinstance(value, dict) else value))
    return frozenset([value] if isinstance(value, str) and _NAME.fullmatch(value) else [])


def _stems(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"[a-z]{4,}", text.lower())}


def _with_short_texts(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_short_texts(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_short_texts(item) for item in value]
    return _ends(value, DATA if value.startswith(("{", "[")) else PROSE) if isinstance(value, str) else value


def _ends(text: str, room: int) -> str:
    half = room // 2
    return text if len(text) <= room else f"{text[:half]}[... {len(text) - 2 * half} characters cut ...]{text[-half:]}"


def _with_gaps(items: Sequence[Any], kept: set[int]) -> Iterator[Any]:
    start = 0
    for at in [*sorted(kept), len(items)]:
        if at > start:
            yield f"[... items {start} to {at - 1} cut ...]"
        yield from items[at : at + 1]
        start = at + 1
