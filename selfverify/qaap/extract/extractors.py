"""The ways to extract. To add one, write a class with `extract`, and list it in `Unit` and `EXTRACTORS`."""

from collections.abc import Callable, Sequence
from typing import Literal, Protocol

from selfverify.qaap.cases import Passage
from selfverify.qaap.extract.by_passage import PassageExtractor
from selfverify.qaap.extract.by_sentence import SentenceExtractor
from selfverify.qaap.extract.task import Extraction, ExtractionTask


class Extractor(Protocol):
    def extract(self, passages: Sequence[Passage], *, in_full: bool) -> Extraction:
        """Every fact that gives the wanted thing, each with its quote. Unless `in_full`, the likeliest will do."""


Unit = Literal["sentence", "passage"]  # what the model reads at once
EXTRACTORS: dict[Unit, Callable[[ExtractionTask], Extractor]] = {
    "sentence": SentenceExtractor,
    "passage": PassageExtractor,
}
