"""Cut a long record down to one that a person can read at a glance, and that the code still treats alike."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import Any, NamedTuple

from selfverify.records.reader import Arguments
from selfverify.validation.variations.change import Path, replaced, spread, value_at, walk
from selfverify.validation.variations.json_text import find_json
from selfverify.validation.variations.texts import occurrences

_SHORT = 48  # characters; a text this short is left alone
_SHORT_JSON = 160
_SHORTEST = 16  # nor are words dropped below this: what is left should still read as language
_ITEMS = 2
_TRIES = 400  # shorter forms of one record
_PLACES = 24  # at which pieces are dropped, in one round
_WITH_COUNTS = 3  # of those, that are also tried with lower counts
_LINES, _SENTENCES, _WORDS = r"[^\n]*\n+|[^\n]+", r"(?s).+?(?:[.!?,;:]\s+|\n+|$)", r"\s*\S+\s*"

Keeps = Callable[[list[Arguments]], list[bool]]
"""Whether each of some records is as good as the original. It may stop at the first that is."""


class _Pieces(NamedTuple):
    """A value, cut into parts of which any may be dropped."""

    parts: list[Any]
    join: Callable[[list[Any]], Any]


def shortened(arguments: Arguments, keeps: Keeps, *, fixed: Collection[int] = ()) -> Arguments:
    """Drops list items, then parts of JSON, lines, sentences and words: many at a time, then fewer.

    JSON in a text loses only whole items and keys. The arguments at the positions in `fixed` stay as they are.
    """
    tries = 0
    for cut in (_items, _json_parts, partial(_prose, _LINES), partial(_prose, _SENTENCES), partial(_prose, _WORDS)):
        for path in [path for path, value in walk(arguments) if isinstance(value, str | list) and path[0] not in fixed]:
            share = 2  # of the pieces, one in so many is dropped
            while tries < _TRIES and (pieces := cut(_still_at(arguments, path))) and len(pieces.parts) > 1:
                size = max(len(pieces.parts) // share, 1)
                forms = _without_some(arguments, path, pieces, size)
                smaller = [form for form in forms if all(form[at] == arguments[at] for at in fixed)]
                at = next((at for at, is_kept in enumerate(keeps(smaller)) if is_kept), None) if smaller else None
                tries += len(smaller) if at is None else at + 1
                if at is not None:
                    arguments = smaller[at]
                elif size == 1:
                    break
                else:
                    share *= 2
    return arguments


def _still_at(arguments: Arguments, path: Path) -> Any:
    """None if the item that held it has been dropped."""
    try:
        return value_at(arguments, path)
    except (LookupError, TypeError):
        return None


def _items(value: Any) -> _Pieces | None:
    return _Pieces(value, list) if isinstance(value, list) and len(value) > _ITEMS else None


def _json_parts(value: Any) -> _Pieces | None:
    if not (isinstance(value, str) and len(value) > _SHORT_JSON and (found := find_json(value))):
        return None
    if isinstance(found.value, dict):
        return _Pieces(list(found.value.items()), lambda pairs: found.holding(dict(pairs)))
    return _Pieces(found.value, found.holding)


def _prose(unit: str, value: Any) -> _Pieces | None:
    if not isinstance(value, str) or len(value) <= _SHORT:
        return None
    parts = re.findall(unit, value)
    if found := find_json(value):
        whole = value[len(found.before) : len(value) - len(found.after)]
        parts = [*re.findall(unit, found.before), whole, *re.findall(unit, found.after)]
    return _Pieces(parts, lambda rest: "".join(rest) if rest[-1] is parts[-1] else "".join(rest).rstrip())


def _without_some(arguments: Arguments, path: Path, pieces: _Pieces, size: int) -> Iterator[Arguments]:
    starts = spread(range(0, len(pieces.parts), size), _PLACES)
    for turn, start in enumerate([starts[-1], *starts[:-1]]):  # the ends first, which keeps the rest in one piece
        rest = pieces.join(pieces.parts[:start] + pieces.parts[start + size :])
        if not isinstance(rest, str):
            yield replaced(arguments, path, rest)
        elif len(rest) >= _SHORTEST:
            changed = _in_every_field(arguments, path, value_at(arguments, path), rest)
            yield changed
            yield from _with_lower_counts(changed) if turn < _WITH_COUNTS else ()


def _in_every_field(arguments: Arguments, path: Path, old: str, new: str) -> Arguments:
    """A field that another quotes is cut there too."""
    for at, text in enumerate(arguments):
        if (
            at != path[0]
            and isinstance(text, str)
            and len(text) >= len(old.strip())
            and (pattern := occurrences(text, old))
        ):
            arguments = replaced(arguments, (at,), new.strip().join(pattern.split(text)))
    changed: Arguments = replaced(arguments, path, new)
    return changed


def _with_lower_counts(arguments: Arguments) -> Iterator[Arguments]:
    """A text with exactly n of something gets shorter only if n falls with it."""
    for at, value in enumerate(arguments):
        if type(value) is int and value > 2:
            for lower in dict.fromkeys([2, 3, value // 2, value - 2, value - 1]):
                if 2 <= lower < value:
                    yield replaced(arguments, (at,), lower)
