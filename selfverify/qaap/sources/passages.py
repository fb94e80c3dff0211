"""Pack a text's sentences into passages that a model can read at once, and search among passages."""

from collections.abc import Sequence
from typing import Any

from selfverify.language.sentences import sentences
from selfverify.qaap.cases import Passage
from selfverify.qaap.sources.index import Index

PASSAGE_WORDS = 700
PASSAGES = 5  # that are read for one question


def passages(text: str, meta: dict[str, Any] | None = None) -> list[Passage]:
    """Each has a line for each sentence."""
    packed: list[list[str]] = []
    words = 0
    for sentence in sentences(text):
        length = len(sentence.split())
        if not packed or words + length > PASSAGE_WORDS:
            packed.append([])
            words = 0
        packed[-1].append(sentence)
        words += length
    return [Passage(text="\n".join(group), meta=meta) for group in packed]


class PassageIndex:
    """Passages, searchable by their text and by their file's name or page's title."""

    def __init__(self, found: Sequence[Passage]) -> None:
        self._found = found
        self._index = Index(f"{origin(passage)} {passage.text}" for passage in found)

    def best(self, entity: str, words: str, limit: int = PASSAGES) -> list[Passage]:
        """In their own order. Documents that never name the entity are left out, unless none names it."""
        naming = {origin(self._found[at]) for at in self._index.search(entity, every=True)}
        ranked = dict.fromkeys([*self._index.search(f"{entity} {words}"), *range(len(self._found))])
        chosen = [at for at in ranked if not naming or origin(self._found[at]) in naming][:limit]
        return [self._found[at] for at in sorted(chosen)]


def origin(passage: Passage) -> str:
    """The document that it was cut from."""
    meta = passage.meta or {}
    return str(meta.get("file") or meta.get("title") or "")
