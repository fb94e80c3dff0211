"""Read a value of a declared type from a file's JSON."""

from datetime import date
from typing import Any, Literal, get_args, get_origin

from selfverify.specs.periods import widen
from selfverify.specs.types import conforms, type_name, without_none


class BadValue(ValueError):
    """A value that its field cannot take. `where` is the path to it, such as `.start`."""

    def __init__(self, message: str, where: str = "") -> None:
        super().__init__(message)
        self.where = where


def read_plain(raw: Any, kind: Any) -> Any:
    """A JSON value as a value of `kind`: dates are spelt as text, tuples as lists, and choices in any letter case."""
    value = _converted(raw, without_none(kind))
    if not conforms(value, kind):
        raise BadValue(f"expected {type_name(without_none(kind))}, not {raw!r:.60}")
    return value


def _converted(raw: Any, kind: Any) -> Any:
    origin, inside = get_origin(kind), get_args(kind)
    if kind is date and isinstance(raw, str | int):
        try:
            return widen(raw, end=False)[0]
        except ValueError as error:
            raise BadValue(str(error)) from None
    if kind is int and isinstance(raw, float) and raw.is_integer():
        return int(raw)
    if origin is Literal and isinstance(raw, str):
        return next((choice for choice in inside if str(choice).casefold() == raw.strip().casefold()), raw)
    if origin is list and isinstance(raw, list):
        return [_converted(item, without_none(inside[0])) for item in raw]
    if origin is tuple and isinstance(raw, list | tuple) and len(raw) == len(inside):
        return tuple(_converted(item, without_none(part)) for item, part in zip(raw, inside, strict=True))
    if origin is dict and isinstance(raw, dict):
        return {key: _converted(item, without_none(inside[1])) for key, item in raw.items()}
    return raw
