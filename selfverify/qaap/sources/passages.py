"""Pack a text's sentences, or a log's entries, into passages that a model can read at once."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from selfverify._internal.base import whole_characters
from selfverify.language.text.entries import entry_starts, speaks_for_entry
from selfverify.language.text.sentences import sentences
from selfverify.qaap.cases import Passage

PASSAGE_WORDS = 700
ENTRY_WORDS = 5000  # an entry is kept whole up to this length


def passages(text: str, meta: dict[str, Any] | None = None) -> list[Passage]:
    """Each has a line for each sentence."""
    lines = whole_characters(text).splitlines()
    starts = entry_starts(lines)
    bounds = itertools.pairwise([0, *starts, len(lines)])
    prose, *entries = (list(sentences("\n".join(lines[start:end]))) for start, end in bounds)
    parts = [part for entry in entries for part in _parts(entry)]
    found = []
    before = len(prose)  # how many of the pieces that are left are no entries
    for group in _packed([*prose, *parts]):
        offsets = list(itertools.accumulate((len(piece) + 1 for piece in group[:-1]), initial=0))
        found.append(Passage(text="\n".join(group), meta=meta, entries=tuple(offsets[before:])))
        before = max(0, before - len(group))
    return found


def _parts(entry: list[str]) -> list[str]:
    """The entry whole. Each part of a very long one gets its first and last lines, which name and date it."""
    if sum(len(line.split()) for line in entry) <= ENTRY_WORDS:
        return ["\n".join(entry)]
    head = [entry[0], *itertools.takewhile(speaks_for_entry, entry[1:3])]
    foot = list(filter(speaks_for_entry, entry[-1:]))
    return ["\n".join([*head, *group, *foot]) for group in _packed(entry[len(head) : len(entry) - len(foot)])]


def _packed(pieces: Sequence[str]) -> Iterator[list[str]]:
    group: list[str] = []
    words = 0
    for piece in pieces:
        length = len(piece.split())
        if group and words + length > PASSAGE_WORDS:
            yield group
            group, words = [], 0
        group.append(piece)
        words += length
    if group:
        yield group


def is_long(found: Sequence[Passage]) -> bool:
    """Whether they hold more than one passage's worth of words."""
    return sum(len(passage.text.split()) for passage in found) > PASSAGE_WORDS


def origin(passage: Passage) -> str:
    """The document that it was cut from."""
    meta = passage.meta or {}
    return str(meta.get("file") or meta.get("title") or "")
