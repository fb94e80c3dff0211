"""What a spec declares about the real values of a parameter, under `inputs`."""

import re
from datetime import date
from typing import Any

from selfverify._internal.base import Frozen
from selfverify.records.types import type_name, without_none
from selfverify.records.values import read_plain


class Domain(Frozen):
    low: Any = None
    high: Any = None
    pattern: str | None = None
    file: str | None = None  # of real values, beside spec.md
    spec: str

    def allows(self, value: Any) -> bool:
        if isinstance(value, list):
            return all(map(self.allows, value))
        if value is None:
            return True
        if self.pattern and not re.fullmatch(self.pattern, value):
            return False
        return (self.low is None or value >= self.low) and (self.high is None or value <= self.high)


def item_type(kind: Any) -> Any:
    """A list's domain is that of its items."""
    kind = without_none(kind)
    return item_type(kind.__args__[0]) if getattr(kind, "__origin__", None) is list else kind


def read_domain(declared: Any, kind: Any, spec: str) -> Domain:
    """Raises ValueError. The front matter gives every value as text."""
    kind = item_type(kind)
    allowed = {"values"} | ({"pattern"} if kind is str else {"min", "max"} if kind in (int, float, date) else set())
    if (
        not isinstance(declared, dict)
        or set(declared) - allowed
        or not all(isinstance(v, str) for v in declared.values())
    ):
        raise ValueError(f"a {type_name(kind)} takes {', '.join(sorted(allowed))}, each with one value")
    try:
        re.compile(declared.get("pattern", ""))
    except re.error as error:
        raise ValueError(f"the pattern is not a regular expression: {error}") from None
    low, high = (read_text_value(declared[key], kind) if key in declared else None for key in ("min", "max"))
    if low is not None and high is not None and low > high:
        raise ValueError("min is above max")
    return Domain(low=low, high=high, pattern=declared.get("pattern"), file=declared.get("values"), spec=spec)


def read_text_value(text: str, kind: Any) -> Any:
    return read_plain(float(text) if kind in (int, float) else text, kind)
