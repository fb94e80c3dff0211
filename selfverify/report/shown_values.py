"""A record's values, as a page shows them."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

VALUE_CHARACTERS = 10_000


def shown_fields(record: Mapping[str, Any] | Sequence[Any]) -> list[tuple[str, str]]:
    """Text stands as it is, and any other value as JSON."""
    named = record.items() if isinstance(record, Mapping) else enumerate(record, 1)
    return [(str(name), shortened(value if isinstance(value, str) else as_json(value))) for name, value in named]


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def unwrapped(prose: str) -> str:
    """Only the line breaks that start a paragraph or an item of a list are kept."""
    return re.sub(r"(?<!\n)\n(?!\n|\s*(?:[-*+]|\d+[.)])\s)\s*", " ", prose.strip())


def shortened(text: str) -> str:
    """A rule may be about how a text ends, so the middle goes."""
    if (extra := len(text) - VALUE_CHARACTERS) <= 0:
        return text
    half = VALUE_CHARACTERS // 2
    return f"{text[:half]} [… {extra:,} characters are left out …] {text[-half:]}"
