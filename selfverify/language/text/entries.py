"""Tell the entries of a log apart, such as a changelog's releases or a file of advisories.

No layout is known in advance. In a log, headings of one shape recur, and most of them open a dated entry.
"""

import itertools
import re
from collections import defaultdict
from collections.abc import Sequence

HEADING_CHARACTERS = 160
SHORT_WORDS = 8  # as in "Released on 7 March 2021."
LONG_LINES = 300  # more than a log's usual entry has
HEAD_LINES, FOOT_LINES = 8, 3  # of an entry, in which its date may stand

_YEAR = re.compile(r"(?<![\d.#!])(?<![A-Z]-)(?:19|20)\d\d(?!\d)")


def entry_starts(lines: Sequence[str]) -> list[int]:
    """The numbers of the lines that open an entry. Empty if the text is no log."""
    numbers = [number for number, line in enumerate(lines) if line.strip()]
    return [numbers[at] for at in _starts([lines[number] for number in numbers])]


def _starts(lines: Sequence[str]) -> list[int]:
    """A log may change the shape of its headings, so a long stretch at either end is tried again on its own."""
    if not (starts := _of_one_shape(lines)):
        return []
    after = starts[-1] + 1
    head = _starts(lines[: starts[0]]) if starts[0] > LONG_LINES else []
    tail = _starts(lines[after:]) if len(lines) - after > LONG_LINES else []
    return [*head, *starts, *(after + at for at in tail)]


def _of_one_shape(lines: Sequence[str]) -> list[int]:
    by_shape: dict[str, list[int]] = defaultdict(list)
    for at, line in enumerate(lines):
        if shape := _shape(line):
            by_shape[shape].append(at)
    fitting = [starts for starts in by_shape.values() if len(starts) > 1 and _open_dated_entries(lines, starts)]
    # A line from the middle or the foot of each entry recurs as often as its heading, but comes later.
    most = max(map(len, fitting), default=0)
    return next((starts for starts in fitting if 2 * len(starts) >= most), [])


def edges(start: int, end: int) -> list[int]:
    """The numbers of the first and last lines of an entry."""
    return sorted({*range(start, min(end, start + HEAD_LINES)), *range(max(start, end - FOOT_LINES), end)})


def speaks_for_entry(line: str) -> bool:
    """Whether a line is about its whole entry, as a heading, a field or a signature is, and a sentence is not."""
    is_item = bool(re.match(r"[-*+•] ", line))
    return len(line.split()) <= SHORT_WORDS or not (is_item or line.endswith((".", "!", "?")))


def _shape(line: str) -> str | None:
    """The first word of what could be a heading, with its numbers made alike."""
    words = line.split()
    if line.startswith("#"):
        return words[0]
    if len(line) > HEADING_CHARACTERS or not re.search(r"\d", line) or line.endswith((".", ",", ";")):
        return None
    is_item = not words[0][-1].isalnum()
    return re.sub(r"\d[\w.]*", "0", " ".join(words[:2]) if is_item and len(words[0]) < 3 else words[0])


def _open_dated_entries(lines: Sequence[str], starts: list[int]) -> bool:
    entries = list(itertools.pairwise([*starts, len(lines)]))
    dated = [any(_is_dating(lines[at], is_heading=at == start) for at in edges(start, end)) for start, end in entries]
    of_fair_length = [1 < end - start <= LONG_LINES for start, end in entries]
    return min(sum(dated), sum(of_fair_length)) >= len(entries) * 2 / 3 and starts[0] <= len(lines) / 2


def _is_dating(line: str, *, is_heading: bool) -> bool:
    return bool(_YEAR.search(line)) and (is_heading or speaks_for_entry(line))
