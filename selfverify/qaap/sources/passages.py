"""Pack a text's sentences into passages that a model can read at once."""

from typing import Any

from selfverify.language.sentences import sentences
from selfverify.qaap.cases import Passage

PASSAGE_WORDS = 700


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
