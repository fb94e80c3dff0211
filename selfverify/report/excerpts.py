"""The parts of a passage that show where a fact comes from."""

import re
from collections.abc import Sequence

LONGEST = 320  # characters of a statement that are shown as one excerpt
AROUND = 50  # characters on each side of a year that is shown apart; an answer gets twice as many

Span = tuple[int, int]


def excerpts(text: str, statement: Span | None, answer: str, years: Sequence[str]) -> list[Span]:
    """The statement, and for each year that it lacks the nearest place that has it. In the order of the text."""
    spans = [statement] if statement else []
    if statement and statement[1] - statement[0] > LONGEST:
        named = _word(answer).search(text, *statement)
        spans = [_around(text, named.span() if named else (statement[0], statement[0]), 2 * AROUND)]
    origin = spans[0][0] if spans else 0
    for year in years:
        places = [found.span() for found in re.finditer(rf"(?<!\d){re.escape(year)}(?!\d)", text)]
        if places and not any(start <= at < end for at, _ in places for start, end in spans):
            spans.append(_around(text, min(places, key=lambda place: abs(place[0] - origin)), AROUND))
    return _joined(spans)


def quoted(text: str, span: Span, statement: Span | None) -> str:
    """With an ellipsis at each end that is not the statement's own, or the text's."""
    (start, end), (first, last) = span, statement or (0, 0)
    return f"{'…' * (start not in (0, first))}{text[start:end].strip()}{'…' * (end not in (len(text), last))}"


def _word(words: str) -> re.Pattern[str]:
    return re.compile(r"(?<!\w)" + r"\s+".join(map(re.escape, words.split())) + r"(?!\w)", re.IGNORECASE)


def _around(text: str, span: Span, reach: int) -> Span:
    """Cut between words, where there are any."""
    start, end = max(0, span[0] - reach), min(len(text), span[1] + reach)
    if start > 0:
        start = text.find(" ", start, span[0]) + 1 or start
    if end < len(text) and (space := text.rfind(" ", span[1], end)) >= 0:
        end = space
    return start, end


def _joined(spans: list[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined
