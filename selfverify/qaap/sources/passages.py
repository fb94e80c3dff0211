"""Pack a text's sentences into passages that a model can read at once, and search among passages."""

from collections.abc import Callable, Iterable, Sequence
from datetime import date
from typing import Any

from selfverify._internal.base import whole_characters
from selfverify.language.dates.period import Period
from selfverify.language.text.sentences import sentences
from selfverify.qaap.cases import Passage
from selfverify.qaap.sources.index import Index

PASSAGE_WORDS = 700
PASSAGES = 5  # that are read for one question

_SMALL_WORDS = frozenset({"a", "an", "the", "of", "for", "in", "at", "on", "to", "by", "with", "and"})


def passages(text: str, meta: dict[str, Any] | None = None) -> list[Passage]:
    """Each has a line for each sentence."""
    packed: list[list[str]] = []
    words = 0
    for sentence in sentences(whole_characters(text)):
        length = len(sentence.split())
        if not packed or words + length > PASSAGE_WORDS:
            packed.append([])
            words = 0
        packed[-1].append(sentence)
        words += length
    return [Passage(text="\n".join(group), meta=meta) for group in packed]


def is_long(found: Sequence[Passage]) -> bool:
    """Whether they hold more than one passage's worth of words."""
    return sum(len(passage.text.split()) for passage in found) > PASSAGE_WORDS


class PassageIndex:
    """Passages, searchable by their text and by their file's name or page's title."""

    def __init__(self, found: Sequence[Passage], indexed: Callable[[Iterable[str]], Index] = Index) -> None:
        self._found = found
        self._index = indexed(f"{origin(passage)} {passage.text}" for passage in found)

    def best(self, entity: str, words: str, period: Period | None = None) -> list[Passage]:
        """In their own order. The versions in force at the end of `period` are among them, however they rank."""
        ranked = self._about(entity, [*self._index.search(f"{entity} {words}"), *range(len(self._found))])
        closely, loosely = (self._versions(entity, words, period, every=every) for every in (True, False))
        chosen = list(dict.fromkeys([*closely[:2], *loosely[:1], *ranked]))[:PASSAGES]
        return [self._found[at] for at in sorted(chosen)]

    def versions(self, entity: str, words: str, period: Period | None) -> list[Passage]:
        """The best passage of each dated document that bears on the words and had begun by the end of `period`."""
        return [self._found[at] for at in self._versions(entity, words, period, every=False)]

    def _versions(self, entity: str, words: str, period: Period | None, *, every: bool) -> list[int]:
        """The newest first."""
        telling = " ".join(word for word in words.split() if word.lower() not in _SMALL_WORDS)
        best: dict[tuple[date, str], int] = {}
        for at in self._about(entity, self._index.search(telling, every=every)):
            if (dated := self._found[at].dated) and dated.first <= (period or Period()).last:
                best.setdefault((dated.first, origin(self._found[at])), at)
        return [best[version] for version in sorted(best, reverse=True)]

    def _about(self, entity: str, indices: list[int]) -> list[int]:
        """Documents that never name the entity are left out, unless none names it."""
        naming = {origin(self._found[at]) for at in self._index.search(entity, every=True)}
        return [at for at in indices if not naming or origin(self._found[at]) in naming]


def origin(passage: Passage) -> str:
    """The document that it was cut from."""
    meta = passage.meta or {}
    return str(meta.get("file") or meta.get("title") or "")
