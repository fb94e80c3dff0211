"""Cut a long record down to one that a person can read at a glance, and that the code still treats alike."""

import re
from collections.abc import Callable, Collection, Iterator
from typing import Any

from selfverify.records.reader import Arguments
from selfverify.validation.variations.change import Path, replaced, spread, walk
from selfverify.validation.variations.texts import occurrences

_SHORT = 48  # characters; a text this short is left alone
_SHORTEST = 16  # nor are words dropped below this: what is left should still read as language
_ITEMS = 2
_TRIES = 400  # shorter forms of one record
_PLACES = 24  # at which pieces are dropped, in one round
_WITH_COUNTS = 3  # of those, that are also tried with lower counts
_LINES, _SENTENCES, _WORDS = r"[^\n]*\n+|[^\n]+", r"(?s).+?(?:[.!?,;:]\s+|\n+|$)", r"\s*\S+\s*"

Keeps = Callable[[list[Arguments]], list[bool]]
"""Whether each of some records is as good as the original. It may stop at the first that is."""


def shortened(arguments: Arguments, keeps: Keeps, *, fixed: Collection[int] = ()) -> Arguments:
    """Drops list items, then lines, sentences and words: many at a time, then fewer.

    The arguments at the positions in `fixed` stay as they are.
    """
    tries = 0
    for unit in (None, _LINES, _SENTENCES, _WORDS):
        for path in [path for path, value in walk(arguments) if isinstance(value, str if unit else list)]:
            if path[0] in fixed:
                continue
            share = 2  # of the pieces, one in so many is dropped
            while tries < _TRIES and len(pieces := _pieces(dict(walk(arguments)).get(path), unit)) > 1:
                size = max(len(pieces) // share, 1)
                forms = _without_some(arguments, path, pieces, size, unit)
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


def _pieces(value: Any, unit: str | None) -> list[Any]:
    if isinstance(value, str) and unit:
        return re.findall(unit, value) if len(value) > _SHORT else []
    return value if isinstance(value, list) and len(value) > _ITEMS else []


def _without_some(
    arguments: Arguments, path: Path, pieces: list[Any], size: int, unit: str | None
) -> Iterator[Arguments]:
    starts = spread(range(0, len(pieces), size), _PLACES)
    for turn, start in enumerate([starts[-1], *starts[:-1]]):  # the ends first, which keeps the rest in one piece
        rest = pieces[:start] + pieces[start + size :]
        if not unit:
            yield replaced(arguments, path, rest)
            continue
        text = "".join(rest).rstrip() if start + size >= len(pieces) else "".join(rest)
        if len(text) >= _SHORTEST:
            changed = _in_every_field(arguments, path, "".join(pieces), text)
            yield changed
            yield from _with_lower_counts(changed) if turn < _WITH_COUNTS else ()


def _in_every_field(arguments: Arguments, path: Path, old: str, new: str) -> Arguments:
    """A field that another quotes is cut there too."""
    for other, text in walk(arguments):
        if other != path and isinstance(text, str) and (pattern := occurrences(text, old)):
            arguments = replaced(arguments, other, new.strip().join(pattern.split(text)))
    changed: Arguments = replaced(arguments, path, new)
    return changed


def _with_lower_counts(arguments: Arguments) -> Iterator[Arguments]:
    """A text with exactly n of something gets shorter only if n falls with it."""
    for at, value in enumerate(arguments):
        if type(value) is int and value > 2:
            for lower in dict.fromkeys([2, 3, value // 2, value - 2, value - 1]):
                if 2 <= lower < value:
                    yield replaced(arguments, (at,), lower)
