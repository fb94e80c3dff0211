"""Cut text into sentences."""

import itertools
import re
import textwrap
from collections.abc import Iterator

import sentencex

SENTENCE_CHARACTERS = 700
WRAPPED_CHARACTERS = 45  # a shorter line was ended on purpose
_WINDOW = 4000  # characters that sentencex gets at once, since its time grows with the square of a text's quotes

# sentencex takes every capital letter before a full stop for an initial. After these words it is a number or a label.
_AFTER_LABEL = re.compile(
    r"\b(?:War|Part|Phase|Act|Book|Volume|Chapter|Annex|Appendix|Division|Serie|Series|Group|Class|Type|Plan|Grade)"
    r" [A-Z] ?\.\s+(?=[A-Z])"
)
_OWN_LINE = re.compile(r"\s*(?:[-*+•#|>]|\d+[.)]\s|\d{4}\S*\s*[:–—-]|[^.:]{1,30}:\s)")


def whole_characters(text: str) -> str:
    """JSON can hold half of an emoji, which libraries refuse. Each half becomes U+FFFD, so that positions stay."""
    return re.sub("[\ud800-\udfff]", "\ufffd", text)


def unwrapped(text: str) -> str:
    """Join the lines of a hard-wrapped paragraph. Short lines, headings, list items and table rows keep their own."""
    lines: list[list[str]] = []
    previous = ""
    for line in text.splitlines():
        wraps = len(previous) > WRAPPED_CHARACTERS or line.lstrip()[:1].islower()
        if previous and line.strip() and wraps and not previous.startswith(("#", "|")) and not _OWN_LINE.match(line):
            lines[-1].append(line.strip())
        else:
            lines.append([line.strip()])
        previous = line.strip()
    return "\n".join(map(" ".join, lines))


def without_wrapping(text: str) -> str:
    """As `unwrapped`, for a text in which positions matter: a break in mid-sentence becomes a space."""

    if not re.search(r"[^.!?:\s]\r?\n", text):
        return text

    def joined(found: re.Match[str]) -> str:
        wraps = len(found[1]) > WRAPPED_CHARACTERS or text[found.end() : found.end() + 1].islower()
        return found[1] + " " * len(found[2]) if wraps and not _OWN_LINE.match(text, found.end()) else found[0]

    return re.sub(r"^(?![#|])([^\r\n]*[^.!?:\s])(\r?\n)(?=\S)", joined, text, flags=re.MULTILINE)


def sentences(text: str) -> Iterator[str]:
    """Each with single spaces. A line break ends a sentence, and a very long one comes in pieces."""
    for start, end in sentence_spans(text):
        if len(sentence := " ".join(text[start:end].split())) > SENTENCE_CHARACTERS:
            yield from textwrap.wrap(sentence, SENTENCE_CHARACTERS, break_on_hyphens=False)
        elif sentence:
            yield sentence


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each sentence starts and ends, with the white space after it. Together they cover the text."""
    offset = 0
    for line in text.splitlines(keepends=True):
        starts = {0, *_sentence_starts(line.rstrip()), *(found.end() for found in _AFTER_LABEL.finditer(line))}
        yield from itertools.pairwise(offset + at for at in [*sorted(starts), len(line)])
        offset += len(line)


def _sentence_starts(line: str) -> Iterator[int]:
    at = 0
    while at < len(line):
        window = whole_characters(line[at : at + _WINDOW])
        starts: list[int] = []
        end = 0
        for sentence in (sentence.strip() for sentence in sentencex.segment("en", window)):
            if sentence and (start := window.find(sentence, end)) >= 0:
                starts += [at + start] if end else []
                end = start + len(sentence)
        yield from starts
        at = starts[-1] if starts and at + _WINDOW < len(line) else at + _WINDOW
