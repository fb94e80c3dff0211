"""What every plain-text view shares."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from selfverify.llm import Usage


def printable(text: str) -> str:
    """Users' and models' text must not steer a terminal, so control characters are spelt out."""
    return re.sub("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", lambda found: ascii(found[0])[1:-1], text)


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def table(rows: Sequence[Sequence[Any]]) -> str:
    cells = [["-" if cell is None else " ".join(str(cell).split()) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def usage(used: Usage) -> str:
    return (
        f"Model: {used.calls} calls, {used.prompt_tokens:,} prompt tokens, {used.completion_tokens:,} generated; "
        f"{used.cached} replies from the cache."
    )
