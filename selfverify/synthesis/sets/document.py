"""A document's sentences, each under its heading."""

import re

from selfverify.language.text.sentences import sentences, unwrapped
from selfverify.specs.sets import Quote

LONG_WORDS, SECTIONED_SENTENCES = 250, 8
_HEADING = re.compile(r"#{1,6}\s+(.*?)[\s#]*")
_MARKER = re.compile(r"\s*([-*+•]|\d+[.)])\s+")
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)


def quotes_in(document: str) -> list[Quote]:
    """In order. A sentence that a section repeats is listed once."""
    found, section = [], ""
    for line in unwrapped(_COMMENT.sub("", document)).splitlines():
        if heading := _HEADING.fullmatch(line):
            section = heading[1]
            continue
        text = line[marker.end() :] if (marker := _MARKER.match(line)) else line
        texts = (" ".join(sentence.split()) for sentence in sentences(text))
        found += [Quote(section=section, text=text) for text in texts if re.search(r"\w", text)]
    return list(dict.fromkeys(found))


def is_long(document: str) -> bool:
    """Whether it is too much for one verifier."""
    quotes = quotes_in(document)
    has_sections = len({quote.section for quote in quotes}) > 1 and len(quotes) >= SECTIONED_SENTENCES
    return has_sections or len(document.split()) > LONG_WORDS
