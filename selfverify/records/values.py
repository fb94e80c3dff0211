"""Read a value of a declared type from a file's JSON, or from a table's cell."""

import ast
import contextlib
import json
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from types import NoneType
from typing import Any, Literal, get_args, get_origin

from selfverify._internal.iso_dates import widen
from selfverify._internal.syntax import parse_expression
from selfverify.records import spellings
from selfverify.records.types import choices, conforms, fields_of, may_be_missing, type_name, without_none


class BadValue(ValueError):
    """A value that its field cannot take. `where` is the path to it, such as `.start`."""

    def __init__(self, message: str, where: str = "") -> None:
        super().__init__(message)
        self.where = where


def read_plain(raw: Any, kind: Any) -> Any:
    """A JSON value as a value of `kind`: dates are spelt as text, tuples as lists, and choices in any letter case."""
    return Reader().read(raw, kind)


def nested_value(text: str) -> Any:
    """The list or object in a cell, as JSON or as pandas writes it. None if the cell holds neither."""
    if not text.lstrip().startswith(("[", "{")):
        return None
    with contextlib.suppress(ValueError, RecursionError):
        return json.loads(text)
    with contextlib.suppress(SyntaxError, ValueError, TypeError, RecursionError):
        return json.loads(json.dumps(ast.literal_eval(parse_expression(text))))
    return None


@dataclass(frozen=True)
class Reader:
    """`inferred` types only say what some records held, so another choice, or a fraction for an int, is let through.

    With `cells`, the value is the text of a table's cell.
    """

    inferred: bool = False
    cells: bool = False
    date_order: spellings.DateOrder | None = None

    def read(self, raw: Any, kind: Any) -> Any:
        if type(raw) is kind and kind is not float:
            return raw
        options = choices(kind)
        if self._is_empty(raw, options) and (NoneType in options or Any in options):
            return None
        if isinstance(raw, int | float) and len(options) > 1 and conforms(raw, kind):
            return raw  # 1990 is no date where it may be a number
        problems = []
        # Text may spell any other type, so it is tried last. In JSON it can only spell a date.
        for option in sorted(options, key=lambda option: option is str):
            if option is NoneType or (str in options and isinstance(raw, str) and not self._may_spell(raw, option)):
                continue
            try:
                return self._read_one(raw, option)
            except BadValue as problem:
                problems.append(problem)
        if len(problems) == 1 or (problems := [problem for problem in problems if problem.where]):
            raise problems[0]
        raise _unexpected(raw, kind)

    def _is_empty(self, raw: Any, options: tuple[Any, ...]) -> bool:
        """A table has no other way to say null than an empty cell."""
        if not isinstance(raw, str):
            return raw is None
        if str in options or Any in options:
            return self.cells and raw == ""
        return not raw.strip() or (self.cells and raw.strip().casefold() in spellings.NOTHING)

    def _may_spell(self, text: str, kind: Any) -> bool:
        return kind is str or self.cells or (kind in (date, datetime) and spellings.iso_moment(text) is not None)

    def _read_one(self, raw: Any, kind: Any) -> Any:
        if raw is None:
            raise _unexpected(raw, kind)
        if get_origin(kind) is Literal:
            return self._choice(raw, kind)
        if get_origin(kind) or fields_of(kind) is not None:
            if self.cells and isinstance(raw, str) and (nested := nested_value(raw)) is not None:
                raw = nested
            return replace(self, cells=False)._nested(raw, kind)
        try:
            value = self._scalar(raw, kind)
        except ValueError as error:
            raise BadValue(str(error)) from None
        if not conforms(value, float if kind is int and self.inferred else kind):
            raise _unexpected(raw, kind)
        return value

    def _scalar(self, raw: Any, kind: Any) -> Any:
        """The raw value if it spells none of this type."""
        value: Any = None
        if kind in (date, datetime):
            value = self._moment(raw, kind)
        elif kind is bool and isinstance(raw, str | int) and (self.cells or self.inferred):
            value = spellings.truth(str(raw))
        elif kind in (int, float) and isinstance(raw, str) and (self.cells or self.inferred):
            value = spellings.number(raw)
        value = raw if value is None else value
        return int(value) if kind is int and isinstance(value, float) and value.is_integer() else value

    def _moment(self, raw: Any, kind: Any) -> date | None:
        found = spellings.moment(raw, self.date_order) if isinstance(raw, str) else raw
        if isinstance(found, datetime):
            return found if kind is datetime else found.date() if found.time() == time() else None
        if isinstance(found, date):
            return found if kind is date else datetime.combine(found, time())
        if kind is date and isinstance(raw, str | int) and not self.inferred:
            return widen(raw, end=False)[0]  # a year or a month stands for its first day
        return None

    def _choice(self, raw: Any, kind: Any) -> Any:
        if conforms(raw, kind):
            return raw
        known = get_args(kind)
        if isinstance(raw, str):
            for choice in known:
                if str(choice).casefold() == raw.strip().casefold():
                    return choice
        if self.inferred and type(raw) in map(type, known):
            return raw
        raise _unexpected(raw, kind)

    def _nested(self, raw: Any, kind: Any) -> Any:
        origin, inside = get_origin(kind), get_args(kind)
        if origin is list and isinstance(raw, list):
            return [self.read_at(f"[{at}]", item, inside[0]) for at, item in enumerate(raw)]
        if origin is tuple and isinstance(raw, list | tuple) and len(raw) == len(inside):
            return tuple(self.read_at(f"[{at}]", item, inside[at]) for at, item in enumerate(raw))
        if origin is dict and isinstance(raw, dict):
            return {self.read(key, inside[0]): self.read_at(f".{key}", item, inside[1]) for key, item in raw.items()}
        if origin is None and isinstance(raw, dict):
            return self._record(raw, kind)
        raise _unexpected(raw, kind)

    def _record(self, raw: dict[str, Any], kind: Any) -> dict[str, Any]:
        """Extra keys stay as they are."""
        record = dict(raw)
        for name, field in (fields_of(kind) or {}).items():
            is_absent = name not in raw or (raw[name] is None and not conforms(None, field))
            if is_absent and may_be_missing(kind, name):
                record.pop(name, None)  # Arrow writes null for a key that an object lacks
            else:
                record[name] = self.read_at(f".{name}", raw.get(name), field)
        return record

    def read_at(self, where: str, raw: Any, kind: Any) -> Any:
        """As `read`, with `where` put before the path in an error."""
        try:
            return self.read(raw, kind)
        except BadValue as error:
            raise BadValue(str(error), where + error.where) from None


def _unexpected(raw: Any, kind: Any) -> BadValue:
    wanted = type_name(without_none(kind))
    return BadValue(f"missing; expected {wanted}" if raw is None else f"expected {wanted}, not {raw!r:.60}")
