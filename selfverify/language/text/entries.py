"""Tell the entries of a log apart, such as a changelog's releases or a file of advisories.

No layout is known in advance. In a log, headings of one shape recur, and most of them open a dated entry.
"""

import itertools
import re
from collections import defaultdict
from collections.abc import Sequence

HEADING_CHARACTERS = 160
SHORT_WORDS = 8  # as in "Released on 7 March 2021."
SHAPES = 20  # that are tried, from the top of the text

_BULLET = re.compile(r"[-*+•>|]|\d+[.)]\s")
_YEAR = re.compile(r"(?<![\d.])(?:19|20)\d\d(?!\d)")


def entry_starts(lines: Sequence[str]) -> list[int]:
    """The numbers of the lines that open an entry. Empty if the text is no log."""
    by_shape: dict[str, list[int]] = defaultdict(list)
    for number, line in enumerate(lines):
        if shape := _shape(line):
            by_shape[shape].append(number)
    recurring = [starts for starts in by_shape.values() if len(starts) > 1]
    return next((starts for starts in recurring[:SHAPES] if _open_dated_entries(lines, starts)), [])


def speaks_for_entry(line: str) -> bool:
    """Whether a line is about its whole entry, as a heading, a field or a signature is, and a sentence is not."""
    is_item = bool(re.match(r"[-*+•] ", line))
    return len(line.split()) <= SHORT_WORDS or not (is_item or line.endswith((".", "!", "?")))


def _shape(line: str) -> str | None:
    """The first word of what could be a heading, with its numbers made alike."""
    if line.startswith("#"):
        return line.split()[0]
    is_heading = len(line) <= HEADING_CHARACTERS and re.search(r"\d", line) and not line.endswith((".", ",", ";"))
    return re.sub(r"\d[\w.]*", "0", line.split()[0]) if is_heading and not _BULLET.match(line) else None


def _open_dated_entries(lines: Sequence[str], starts: list[int]) -> bool:
    entries = [list(filter(None, lines[start:end])) for start, end in itertools.pairwise([*starts, len(lines)])]
    dated = sum(any(_YEAR.search(line) and speaks_for_entry(line) for line in entry) for entry in entries)
    with_a_body = sum(len(entry) > 1 for entry in entries)
    return min(dated, with_a_body) >= len(entries) * 2 / 3 and starts[0] <= len(lines) / 2
