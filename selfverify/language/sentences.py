"""Cut text into sentences, and pack sentences into passages."""

import re
import textwrap
from collections.abc import Iterator
from typing import Any

from selfverify.qaap.cases import Passage

PASSAGE_WORDS = 700
SENTENCE_CHARACTERS = 700

_BREAK = re.compile(r"[.!?][\"”’)]?(?:\s+(?=[\"“(]?[^\W\da-z])|(?<=[a-z)][.!?])(?=[A-Z][a-z]))")
_SHORT_FORM = re.compile(
    r"\b(?:[A-Z]|\d|Mrs?|Ms|Dr|St|Jr|Sr|No|Prof|Gen|Lt|Col|Rev|Mt|vs?|c|Jan|Feb|Aug|Sept?|Oct|Nov|Dec) ?$"
)
_OWN_LINE = re.compile(r"\s*(?:[-*+•#|>]|\d+[.)]\s|\d{4}\S*\s*[:–—-]|[^.:]{1,30}:\s)")


def unwrapped(text: str) -> str:
    """Join the lines of a hard-wrapped paragraph. Short lines, headings, list items and table rows keep their own."""
    lines: list[list[str]] = []
    previous = ""
    for line in text.splitlines():
        wraps = len(previous) > 45 or line.lstrip()[:1].islower()
        if previous and line.strip() and wraps and not previous.startswith(("#", "|")) and not _OWN_LINE.match(line):
            lines[-1].append(line.strip())
        else:
            lines.append([line.strip()])
        previous = line.strip()
    return "\n".join(map(" ".join, lines))


def sentences(text: str) -> Iterator[str]:
    for line in text.splitlines():
        breaks = [
            found.end()
            for found in _BREAK.finditer(line)
            if not _SHORT_FORM.search(line[max(0, found.start() - 8) : found.start()])
        ]
        for at, until in zip([0, *breaks], [*breaks, len(line)], strict=True):
            if len(sentence := " ".join(line[at:until].split())) > SENTENCE_CHARACTERS:
                yield from textwrap.wrap(sentence, SENTENCE_CHARACTERS, break_on_hyphens=False)
            elif sentence:
                yield sentence


def passages(text: str, meta: dict[str, Any] | None = None) -> list[Passage]:
    packed: list[list[str]] = []
    words = PASSAGE_WORDS
    for sentence in sentences(text):
        if (words := words + len(sentence.split())) > PASSAGE_WORDS:
            packed.append([])
            words = len(sentence.split())
        packed[-1].append(sentence)
    return [Passage(text="\n".join(group), meta=meta) for group in packed]
