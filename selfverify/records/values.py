"""Read raw values as values of a declared type.

Values are read a column at a time, because a column that already has its type then costs one pass in C. A single value
is a column of one.
"""

import ast
import contextlib
import functools
import itertools
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from operator import itemgetter
from types import NoneType
from typing import Any, Literal, get_args, get_origin

from selfverify._internal.iso_dates import widen
from selfverify._internal.syntax import parse_expression
from selfverify.records import chat, spellings
from selfverify.records.spellings import DateOrder, DecimalMark, folded
from selfverify.records.types import choices, conforms, fields_of, may_be_missing, type_name, without_none

Column = list[Any]
_ABSENT = object()


class BadValue(ValueError):
    """A value that its field cannot take. `where` is the path to it, such as `.start`."""

    def __init__(self, message: str, where: str = "", field: str | None = None) -> None:
        super().__init__(message)
        self.where = where
        self.field = field  # of the record, once that is known

    def under(self, step: str, field: str | None = None) -> "BadValue":
        return type(self)(str(self), step + self.where, field)

    @property
    def described(self) -> str:
        """Such as `items[0].kg: expected float, not 'heavy'`."""
        return f"{self.where.lstrip('.')}: {self}" if self.where else str(self)


class CutOff(BadValue):
    """A reply that ends inside its reasoning, so that a user would see nothing."""


def read_plain(raw: Any, kind: Any) -> Any:
    """A JSON value as a value of `kind`: dates are spelt as text, tuples as lists, and choices in any letter case."""
    return raw if type(raw) is kind and kind is not float else ValueReader(strict=True).value(raw, kind)


def is_blank(raw: Any) -> bool:
    return raw is None or (isinstance(raw, str) and not raw.strip())


def as_json(value: Any) -> Any:
    """The value as a record's file would hold it."""
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, dict):
        return {key: as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    return value


def nested_value(text: str) -> Any:
    """The list or object in a cell, as JSON or as pandas writes it. None if the cell holds neither."""
    if not text.lstrip().startswith(("[", "{")):
        return None
    with contextlib.suppress(ValueError, RecursionError):
        return json.loads(text, parse_float=spellings.finite)
    with contextlib.suppress(SyntaxError, ValueError, TypeError, RecursionError):
        return json.loads(json.dumps(ast.literal_eval(parse_expression(text)), allow_nan=False))
    return None


def built_in(value: Any) -> Any:
    """NumPy's, pandas' and Arrow's values as Python's own, with None for their NaN, NaT and NA."""
    if value is None or type(value) in (str, int, bool):
        return value
    if isinstance(value, Mapping):
        return {key: built_in(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return [built_in(item) for item in value]
    if isinstance(value, Decimal):
        return int(value) if value.is_finite() and value.as_tuple().exponent == 0 else built_in(float(value))
    if (isinstance(value, float | date) and value != value) or type(value).__name__ == "NAType":
        return None
    if hasattr(value, "to_pydatetime"):
        return value.to_pydatetime()
    dtype = str(getattr(value, "dtype", ""))
    if dtype == "datetime64[ns]":  # whose tolist() gives a count of nanoseconds
        value = value.astype("datetime64[us]")
    elif dtype in ("float16", "float32"):  # whose 0.1 would become 0.10000000149
        value = value.astype(str).astype(float)
    return built_in(value.tolist()) if hasattr(value, "tolist") else value


def key_for(name: str, keys: tuple[Any, ...], others: frozenset[str] = frozenset()) -> Any:
    """The key that is `name`, or differs from it only in letter case, spaces and marks. None if there is none.

    `others` are names that belong to other fields. Raises BadValue if two keys could be the one.
    """
    found = _keys_like(name, keys, others)
    if len(found) > 1:
        raise BadValue(f'both "{found[0]}" and "{found[1]}" could be this field')
    return found[0] if found else None


@functools.lru_cache(1024)
def _keys_like(name: str, keys: tuple[Any, ...], others: frozenset[str]) -> list[Any]:
    """Rows mostly have the same keys, so names are compared once."""
    if name in keys:
        return [name]
    free = [key for key in keys if key not in others]
    return [key for key in free if folded(key) == folded(name)] or [key for key in free if key == f"_{name}"]


@dataclass
class ValueReader:
    """One reading of some columns. A value that cannot be read becomes a BadValue in its place."""

    strict: bool = False  # a number is never read as text, nor text as a number, a truth value or a list
    inferred: bool = False  # the types only say what some records held, so a new choice, or a fraction, is let through
    date_order: DateOrder | None = None
    decimal_mark: DecimalMark | None = None
    may_be_bad: bool = False  # whether any BadValue was given
    has_zones: bool = False  # whether any time had a zone

    def value(self, raw: Any, kind: Any, *, cells: bool = False) -> Any:
        """Raises BadValue."""
        (value,) = self.column([raw], kind, cells=cells)
        if isinstance(value, BadValue):
            raise value
        return value

    def column(self, column: Column, kind: Any, *, cells: bool = False) -> Column:
        """With `cells`, the values are a table's text. If no value has to change, the result is `column` itself."""
        types = set(map(type, column))
        if not column or (types == {kind} and kind in (str, int, bool, date)):
            return column
        if not self.strict and (not types <= _JSON_TYPES or kind is Any or (float in types and _has_nan(column))):
            column = self._each(column, built_in)
            types = set(map(type, column))
        if BadValue in types or CutOff in types:
            self.may_be_bad = True
            is_bad = [isinstance(raw, BadValue) for raw in column]
            return self._apart_from(is_bad, column, column, kind, cells)
        options = choices(kind)
        if Any in options:
            return [None if raw == "" else raw for raw in column] if cells else column
        if NoneType in options:
            is_null = [raw is None or (type(raw) is str and self._spells_null(raw, options, cells)) for raw in column]
            if all(is_null) or kind is not NoneType:
                nulls = [None] * len(column) if str in types else column
                return self._apart_from(is_null, nulls, column, without_none(kind), cells)
        if len(options) > 1:
            return self._each(column, lambda raw: self._one_of(raw, kind, cells))
        return self._of_one_type(column, types, kind)

    def _of_one_type(self, column: Column, types: set[type], kind: Any) -> Column:
        if kind in (int, float):
            return self._numbers(column, types, kind)
        if kind in (date, datetime):
            return self._moments(column, types, kind)
        if (origin := get_origin(kind)) is Literal:
            if types == {str} and set(column) <= set(get_args(kind)):
                return column
            return self._each(column, lambda raw: self._choice(raw, kind))
        if origin is None and fields_of(kind) is None:
            return self._each(column, lambda raw: self._text_or_truth(raw, kind))
        container = list if origin in (list, tuple) else dict
        if types != {container}:
            column = self._each(column, lambda raw: self._container(raw, container, kind))
            return self._apart_from([type(raw) is not container for raw in column], column, column, kind, False)
        if origin is list:
            return self._lists(column, get_args(kind)[0])
        if origin is None:
            return self._records(column, kind)
        return self._each(column, lambda raw: self._tuple(raw, kind) if origin is tuple else self._map(raw, kind))

    def _each(self, column: Column, read: Callable[[Any], Any]) -> Column:
        values = []
        for raw in column:
            try:
                values.append(read(raw))
            except (ValueError, RecursionError) as error:
                self.may_be_bad = True
                message = "is nested too deeply" if isinstance(error, RecursionError) else str(error)
                values.append(error if isinstance(error, BadValue) else BadValue(message))
        return values

    def _apart_from(self, is_settled: list[bool], settled: Column, column: Column, kind: Any, cells: bool) -> Column:
        """Takes the value from `settled` where it `is_settled`, and reads the rest of the column."""
        if not any(is_settled):
            return self.column(column, kind, cells=cells)
        rest = [raw for raw, skipped in zip(column, is_settled, strict=True) if not skipped]
        read = self.column(rest, kind, cells=cells)
        if read is rest and settled is column:
            return column
        remaining = iter(read)
        return [value if skipped else next(remaining) for value, skipped in zip(settled, is_settled, strict=True)]

    def _spells_null(self, text: str, options: tuple[Any, ...], cells: bool) -> bool:
        """A table has no other way to say null than an empty cell."""
        if str in options:
            return cells and text == ""
        word = text.strip().casefold()
        listed = [choice for option in options if get_origin(option) is Literal for choice in get_args(option)]
        if word in (str(choice).casefold() for choice in listed):
            return False
        return not word or (word in spellings.NOTHING and (cells or not (listed or self.strict)))

    def _one_of(self, raw: Any, kind: Any, cells: bool) -> Any:
        if isinstance(raw, int | float) and conforms(raw, kind):
            return raw  # 1990 is no date where it may be a number
        options, problems = choices(kind), []
        if isinstance(raw, str) and str in options:
            if not cells:  # in JSON, text can only spell a date
                is_moment = spellings.iso_moment(raw) is not None
                options = tuple(option for option in options if option is str or (is_moment and option in _MOMENTS))
            elif spellings.is_code(raw):
                return raw
        for option in sorted(options, key=lambda option: option is str):  # text may spell any other type
            try:
                return self.value(raw, option, cells=cells)
            except BadValue as problem:
                problems.append(problem)
        raise next((problem for problem in problems if problem.where), _unexpected(raw, kind))

    def _text_or_truth(self, raw: Any, kind: Any) -> Any:
        if type(raw) is kind or (kind is str and isinstance(raw, str)):
            return raw
        if kind is bool and not self.strict and (truth := spellings.truth(str(raw))) is not None:
            return truth
        if kind is str and not self.strict:
            if type(raw) is int or (type(raw) is float and not raw.is_integer()):  # 4.0 may stand for "4" or "4.0"
                return str(raw)
            if isinstance(raw, date):
                return raw.isoformat()
        raise _unexpected(raw, kind)

    def _numbers(self, column: Column, types: set[type], kind: Any) -> Column:
        if types == {int} or (kind is float and types <= {int, float} and not _has_nan(column)):
            return column
        mark = self.decimal_mark
        if mark in (None, "both"):  # the column may show what the whole file does not
            mark = spellings.evident_mark(raw for raw in column if isinstance(raw, str)) or mark
        return self._each(column, lambda raw: self._number(raw, kind, mark))

    def _number(self, raw: Any, kind: Any, mark: DecimalMark | None) -> int | float:
        is_spelt = isinstance(raw, str) and not self.strict
        value: Any = spellings.number(raw, mark, whole=kind is int) if is_spelt else raw
        if kind is int and isinstance(value, float) and value.is_integer():
            return int(value)
        if not conforms(value, float if self.inferred and type(value) is float else kind):
            raise _unexpected(raw, kind)
        return value  # type: ignore[no-any-return]

    def _moments(self, column: Column, types: set[type], kind: Any) -> Column:
        read = None
        if types == {str} and all(map((spellings.ISO_DATE if kind is date else spellings.ISO_TIME).fullmatch, column)):
            with contextlib.suppress(ValueError):
                read = list(map(kind.fromisoformat, column))
        read = read or self._each(column, lambda raw: self._moment(raw, kind))
        if kind is datetime and not self.has_zones:
            self.has_zones = any(getattr(moment, "tzinfo", None) for moment in read)
        return read

    def _moment(self, raw: Any, kind: Any) -> date:
        found = spellings.moment(raw, self.date_order) if isinstance(raw, str) else raw
        if isinstance(found, datetime):
            if kind is datetime or found.time() == time():
                return found if kind is datetime else found.date()
        elif isinstance(found, date):
            return found if kind is date else datetime.combine(found, time())
        elif kind is date and isinstance(raw, str | int) and not self.inferred and (day := widen(raw, end=False)[0]):
            return day  # a year or a month stands for its first day
        raise _unexpected(raw, kind)

    def _choice(self, raw: Any, kind: Any) -> Any:
        if conforms(raw, kind):
            return raw
        known = get_args(kind)
        if isinstance(raw, str) or (type(raw) is int and not self.strict):
            for choice in known:
                if str(choice).casefold() == str(raw).strip().casefold():
                    return choice
        by_truth = {spellings.truth(str(choice)): choice for choice in known}
        are_truths = None not in by_truth and len(by_truth) == len(known)
        if are_truths and not self.strict and (truth := spellings.truth(str(raw))) in by_truth:
            return by_truth[truth]  # TRUE, Y or 1, in a column of yes and no
        if self.inferred and type(raw) in map(type, known):
            by_role = {chat.usual_role(str(choice)): choice for choice in known if choice}
            are_roles = raw and {"user", "assistant"} <= by_role.keys()
            return by_role.get(chat.usual_role(str(raw)), raw) if are_roles else raw
        raise _unexpected(raw, kind)

    def _container(self, raw: Any, container: type, kind: Any) -> Any:
        """Data sets often store a list or an object as its JSON."""
        value = nested_value(raw) if isinstance(raw, str) and not self.strict else raw
        if isinstance(value, container) or (isinstance(value, tuple) and get_origin(kind) is tuple):
            return container(value)
        raise _unexpected(raw, kind)

    def _lists(self, column: list[list[Any]], kind: Any) -> Column:
        if _is_plain_message(kind):
            column = list(map(chat.without_blocks, column))
        items = list(itertools.chain.from_iterable(column))
        if (read := self.column(items, kind)) is items:
            return column
        remaining = iter(read)
        lists = [list(itertools.islice(remaining, len(value))) for value in column]
        return list(map(_first_bad_item, lists)) if self.may_be_bad else lists

    def _tuple(self, raw: list[Any], kind: Any) -> Any:
        if len(raw) != len(get_args(kind)):
            raise _unexpected(raw, kind)
        items = [self.column([item], inner)[0] for item, inner in zip(raw, get_args(kind), strict=True)]
        return _first_bad_item(tuple(items))

    def _map(self, raw: dict[Any, Any], kind: Any) -> Any:
        key_kind, item_kind = get_args(kind)
        keys = [self.value(key, key_kind) for key in raw]
        read = dict(zip(keys, self.column(list(raw.values()), item_kind), strict=True))
        return next((item.under(f".{key}") for key, item in read.items() if isinstance(item, BadValue)), read)

    def _records(self, column: list[dict[str, Any]], kind: Any) -> Column:
        """Extra keys stay as they are, and so do the caller's dicts."""
        fields = fields_of(kind) or {}
        records: Column = column
        problems: dict[int, BadValue] = {}
        for name, field in fields.items():
            try:
                given = list(map(itemgetter(name), records))
            except KeyError:
                records = list(map(dict, column)) if records is column else records
                given = self._each(records, functools.partial(_respelt, name, frozenset(fields)))
            read = self._field(given, name, field, optional=may_be_missing(kind, name))
            if read is given and records is column:
                continue
            records = list(map(dict, column)) if records is column else records
            for at, (record, value) in enumerate(zip(records, read, strict=True)):
                if value is _ABSENT:
                    record.pop(name, None)
                elif type(value) is BadValue:
                    problems.setdefault(at, value.under(f".{name}"))
                else:
                    record[name] = value
        return [problems.get(at, record) for at, record in enumerate(records)] if problems else records

    def _field(self, given: Column, name: str, kind: Any, *, optional: bool) -> Column:
        """The values of one key of some records. `_ABSENT` marks a key that is left out, and stays so."""
        types = set(map(type, given))
        if name == "arguments" and dict in types and without_none(kind) is str:  # of a tool call
            given = [chat.arguments_text(raw) if isinstance(raw, dict) else raw for raw in given]
        if not optional:
            return self.column([None if raw is _ABSENT else raw for raw in given] if object in types else given, kind)
        takes_null = conforms(None, kind)  # if not, null is what Arrow writes for a key that an object lacks
        is_absent = [raw is _ABSENT or (raw is None and not takes_null) for raw in given]
        absent = [_ABSENT] * len(given) if NoneType in types and not takes_null else given
        return self._apart_from(is_absent, absent, given, kind, False)


_JSON_TYPES = {str, int, float, bool, list, dict, NoneType, BadValue, CutOff}
_MOMENTS = (date, datetime)


def _is_plain_message(kind: Any) -> bool:
    """A rule over such messages can read any layout of a conversation. A rule over another layout gets it as it is."""
    fields = fields_of(kind) or {}
    has_role = "role" in fields and not may_be_missing(kind, "role") and not conforms(None, fields["role"])
    return has_role and without_none(fields.get("content", Any)) is str


def _respelt(name: str, fields: frozenset[str], record: dict[str, Any]) -> Any:
    """Takes the field out of the record if its key is spelt otherwise, as `holdReason` for `hold_reason`."""
    if name in record:
        return record[name]
    key = key_for(name, tuple(record), fields)
    return _ABSENT if key is None else record.pop(key)


def _has_nan(column: Column) -> bool:
    return any(number != number for number in column)


def _first_bad_item(items: list[Any] | tuple[Any, ...]) -> Any:
    """The items, unless one of them is a BadValue."""
    return next((item.under(f"[{at}]") for at, item in enumerate(items) if isinstance(item, BadValue)), items)


def _unexpected(raw: Any, kind: Any) -> BadValue:
    wanted = type_name(without_none(kind))
    return BadValue(f"missing; expected {wanted}" if raw is None else f"expected {wanted}, not {raw!r:.60}")
