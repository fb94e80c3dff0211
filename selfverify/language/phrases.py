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
    return text.replace("İ", "i").lower().replace("ς", "σ").replace("’", "'")


class SearchableText:
    def __init__(self, text: str) -> None:
        self.text, self._lowered = text, _lowered(text)

    def first(self, phrase: str) -> tuple[int, int] | None:
        return next(self.find(phrase), None)

    def find(self, phrase: str, near: Sequence[str] = ()) -> Iterator[tuple[int, int]]:
        """Where each occurrence starts and ends. A long text may leave out those that lack the words `near`."""
        pieces = _PIECE.findall(_lowered(phrase))
        for low, high in self._stretches(phrase, near) if pieces else ():
            at = self._lowered.find(pieces[0], low, high)
            while at >= 0:
                if end := self._end_of(pieces, at):
                    yield at, end
                at = self._lowered.find(pieces[0], at + 1, high)

    def _end_of(self, pieces: list[str], start: int) -> int | None:
        text, at = self._lowered, start
        for piece in pieces:
            while text[at : at + 1].isspace():
                at += 1
            if not text.startswith(piece, at):
                return None
            at += len(piece)
        return None if _INSIDE_WORD.match(text, start) or _INSIDE_WORD.match(text, at) else at

    def _stretches(self, phrase: str, near: Sequence[str]) -> Iterator[tuple[int, int]]:
        """The whole of a short text; of a long one, what surrounds the rarest of the words."""
        words = _WORD.findall(_lowered(" ".join([phrase, *near]))) if len(self.text) > LONG else []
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
