"""Cut text into sentences."""

import itertools
import re
import textwrap
from collections.abc import Iterator

import sentencex

from selfverify._internal.base import whole_characters
from selfverify.language.dates.words import MONTH

SENTENCE_CHARACTERS = 700
WRAPPED_CHARACTERS = 45  # a shorter line was ended on purpose
_WINDOW = 4000  # characters that sentencex gets at once, since its time grows with the square of a text's quotes

# sentencex takes every capital letter before a full stop for an initial. After these words it is a number or a label.
_AFTER_LABEL = re.compile(
    r"\b(?:War|Part|Phase|Act|Book|Volume|Chapter|Annex|Appendix|Division|Serie|Series|Group|Class|Type|Plan|Grade)"
    r" [A-Z] ?\.\s+(?=[A-Z])"
)
_OWN_LINE = re.compile(r"\s*(?:[-*+•#|>]|\d+[.)]\s|\d{4}\S*\s*[:–—-]|[^.:]{1,30}:\s)")
_UNFINISHED_DATE = re.compile(rf"\b(?:in|from|to|since|until|{MONTH}(?: \d\d?,)?)\n\d{{4}}\b", re.IGNORECASE)
_STOPS = (".", "!", "?")
_LINKING_WORDS = frozenset(
    {"a", "an", "the", "and", "or", "of", "in", "on", "at", "by", "for", "with", "from", "to", "since", "until"}
)


def unwrapped(text: str) -> str:
    """Join the lines of a hard-wrapped paragraph. Short lines, headings, list items and table rows keep their own."""
    lines = [line.strip() for line in text.splitlines()]
    joined = (line + (" " if wraps else "\n") for line, wraps in zip(lines, _wrapping(lines), strict=True))
    return "".join(joined).removesuffix("\n")


def without_wrapping(text: str) -> str:
    """As `unwrapped`, for a text in which positions matter: a break in mid-sentence becomes a space."""
    if not re.search(r"[^.!?:\s][ \t]*\r?\n", text):
        return text
    lines = text.splitlines(keepends=True)
    return "".join(
        line.rstrip().ljust(len(line)) if wraps and not line.rstrip().endswith((*_STOPS, ":")) else line
        for line, wraps in zip(lines, _wrapping([line.strip() for line in lines]), strict=True)
    )


def _wrapping(lines: list[str]) -> Iterator[bool]:
    """Whether each line runs on into the next."""
    padded = [*lines, "", ""]
    return (_runs_on(*padded[at : at + 3]) for at in range(len(lines)))


def _runs_on(line: str, following: str, after_that: str) -> bool:
    """Before a capital or a digit, only prose runs on. A list with a record on each line has long lines too."""
    if not line or not following or line.startswith(("#", "|")):
        return False
    if _OWN_LINE.match(following):  # the year of "in June\n1995. Then" only looks like the number of a list item
        return len(line) > WRAPPED_CHARACTERS and bool(_UNFINISHED_DATE.search(f"{line}\n{following}"))
    if following[0].islower():
        return True
    if len(line) <= WRAPPED_CHARACTERS:
        return False
    is_unfinished = line.endswith(",") or line.rpartition(" ")[2] in _LINKING_WORDS
    return is_unfinished or line[0].islower() or after_that[:1].islower() or _has_a_stop(line, following)


def _has_a_stop(*lines: str) -> bool:
    return any(line.endswith(_STOPS) for line in lines) or any(any(_sentence_starts(line)) for line in lines)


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
