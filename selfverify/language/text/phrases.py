"""Find a phrase in a text, as whole words, whatever its letter case and spacing."""

import functools
import re
from collections.abc import Iterator, Sequence

LONG = 20_000  # characters; a longer text is indexed, so that a search does not read all of it
REACH = 700  # how far from a phrase the words that are `near` it may stand

_UNSPACED = "\u0e00-\u0e7f\u3040-\u9fff"  # Thai, Japanese and Chinese, in which a word may start anywhere
_WORD = re.compile(rf"[^\W{_UNSPACED}]+")
_PIECE = re.compile(rf"{_WORD.pattern}|\S")
_INSIDE_WORD = re.compile(rf"(?<=[^\W_{_UNSPACED}])[^\W_{_UNSPACED}]")


def _lowered(text: str) -> str:
    """Every character keeps its position."""
    return text.lower() if text.isascii() else text.replace("İ", "i").lower().replace("ς", "σ").replace("’", "'")


class SearchableText:
    def __init__(self, text: str) -> None:
        self.text = text

    @functools.cached_property
    def _lowered(self) -> str:
        return _lowered(self.text)

    def first(self, phrase: str) -> tuple[int, int] | None:
        """The first occurrence that is spelt exactly so, which is the quickest to find; or else the first of any."""
        at = self.text.find(phrase) if len(self.text) <= LONG and phrase and phrase == phrase.strip() else -1
        if at >= 0 and not _INSIDE_WORD.match(self.text, at) and not _INSIDE_WORD.match(self.text, at + len(phrase)):
            return at, at + len(phrase)
        return next(self.find(phrase), None)

    def find(self, phrase: str, near: Sequence[str] = ()) -> Iterator[tuple[int, int]]:
        """Where each occurrence starts and ends. A long text may leave out those that lack the words `near`."""
        phrase = _lowered(phrase).strip()
        if not (opening := _PIECE.match(phrase)):
            return
        text = self._lowered
        for low, high in self._stretches(phrase, near) if len(text) > LONG else [(0, len(text))]:
            at = text.find(opening[0], low, high)
            while at >= 0:
                end = at + len(phrase) if text.startswith(phrase, at) else self._end_with_other_spacing(phrase, at)
                if end and not _INSIDE_WORD.match(text, at) and not _INSIDE_WORD.match(text, end):
                    yield at, end
                at = text.find(opening[0], at + 1, high)

    def _end_with_other_spacing(self, phrase: str, at: int) -> int | None:
        text = self._lowered
        if not "".join(text[at : at + 2 * len(phrase) + 20].split()).startswith("".join(phrase.split())):
            return None
        for piece in _PIECE.findall(phrase):
            while text[at : at + 1].isspace():
                at += 1
            if not text.startswith(piece, at):
                return None
            at += len(piece)
        return at

    def _stretches(self, phrase: str, near: Sequence[str]) -> Iterator[tuple[int, int]]:
        """What surrounds the rarest of the words."""
        words = _WORD.findall(_lowered(" ".join([phrase, *near])))
        if not words:
            yield 0, len(self.text)
            return
        reach = 2 * len(phrase) + (REACH if near else 0)
        for at in min((self._positions.get(word, []) for word in words), key=len):
            yield max(0, at - reach), at + reach

    @functools.cached_property
    def _positions(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for word in _WORD.finditer(self._lowered):
            positions.setdefault(word[0], []).append(word.start())
        return positions


def holds(text: str, phrase: str) -> bool:
    return SearchableText(text).first(phrase) is not None
