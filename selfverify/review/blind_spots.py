"""Differences that a rule often means to ignore. Each is a rival reading: the same code, on a tidied input."""

import re
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from selfverify.validation.variations.change import Topic


class BlindSpot(NamedTuple):
    name: str  # continues "the answer depends on ..."
    topic: Topic
    kind: type
    tidy: Callable[[Any], Any]

    def tidied(self, value: Any, kept: Collection[object]) -> Any:
        """With every text or list inside it tidied, but those in `kept`."""
        if isinstance(value, dict):
            value = {key: self.tidied(item, kept) for key, item in value.items()}
        elif isinstance(value, list | tuple):
            value = type(value)(self.tidied(item, kept) for item in value)
        elif value in kept:
            return value
        return self.tidy(value) if isinstance(value, self.kind) else value


def _replacing(pattern: str, new: str) -> Callable[[str], str]:
    compiled = re.compile(pattern)
    return lambda text: compiled.sub(new, text)


BLIND_SPOTS = (
    BlindSpot("letter case", Topic.CASE, str, str.lower),
    BlindSpot("whitespace at the start", Topic.WHITESPACE, str, str.lstrip),
    BlindSpot("whitespace at the end", Topic.WHITESPACE, str, str.rstrip),
    BlindSpot("the spacing between words", Topic.WHITESPACE, str, _replacing(r"(?<=\S)(?:[ \t]{2,}|\t)(?=\S)", " ")),
    BlindSpot("spaces around a line", Topic.WHITESPACE, str, _replacing(r"[ \t\r]+(?=\n)|(?<=\n)[ \t]+", "")),
    BlindSpot("empty lines", Topic.LINES, str, _replacing(r"\n\s*\n", "\n")),
    BlindSpot("where lines break", Topic.LINES, str, _replacing(r"(?<=\S)\n+(?=\S)", " ")),
    BlindSpot("quotation marks around it", Topic.QUOTES, str, _replacing(r'(?s)^\s*"(.*)"\s*$', r"\1")),
    BlindSpot("a code fence around it", Topic.FENCE, str, _replacing(r"(?s)^\s*```\w*\n([^`]*)\n```\s*$", r"\1")),
    BlindSpot("a mark after a word", Topic.PUNCTUATION, str, _replacing(r"(?<=\w)[.,;:!?]+(?!\S)", "")),
    BlindSpot("marks around a word", Topic.PUNCTUATION, str, _replacing(r"(?<!\S)[(*\"“](\w+)[)*\"”]", r"\1")),
    BlindSpot("a mark that stands alone", Topic.PUNCTUATION, str, _replacing(r"(?<=\w) [^\w\s]+ (?=\w)", " ")),
    BlindSpot("a hyphen", Topic.SPELLING, str, _replacing(r"(?<=[^\W\d])-(?=[^\W\d])", " ")),
    BlindSpot("commas in a number", Topic.NUMERALS, str, _replacing(r"(?<=\d),(?=\d{3})", "")),
    BlindSpot("zeros after a decimal point", Topic.NUMERALS, str, _replacing(r"(?<=\d)\.0+\b", "")),
    BlindSpot("the order of a list", Topic.ORDER, list, lambda items: sorted(items, key=repr)),
    BlindSpot("a repeated item", Topic.REPEAT, list, lambda items: list({repr(item): item for item in items}.values())),
)
