"""The fast way to read a column: all at once, when every value is already spelt as its type is in JSON.

`specs.values.Reader` defines what a value means, and reads any column that is not clean. A test holds the two equal.
"""

import itertools
import json
from datetime import date, datetime
from operator import itemgetter
from types import NoneType
from typing import Any, Literal, get_args, get_origin

from selfverify.records.spellings import ISO_DATE, ISO_TIME
from selfverify.records.types import choices, fields_of, without_none


class NotClean(Exception):
    """Some value needs the full reader."""


def read_clean(column: list[Any], kind: Any) -> list[Any]:
    """The values as `kind`. If none has to change, this is `column` itself."""
    types = set(map(type, column))
    options = choices(kind)
    if not column or (types == {kind} and kind is not float):
        return column
    if len(options) == 2 and NoneType in options:
        return _optional(column, next(option for option in options if option is not NoneType))
    if float in options and types == {int}:
        return column
    if kind is float and types <= {int, float} and all(number == number for number in column):  # NaN is not
        return column
    if kind in (date, datetime) and types == {str}:
        return _moments(column, kind)
    if get_origin(kind) is Literal and types == {str} and set(column) <= set(get_args(kind)):
        return column
    if get_origin(kind) is list and types == {list}:
        return _lists(column, get_args(kind)[0])
    if types == {dict} and (fields := fields_of(kind)) is not None:
        return _records(column, fields)
    raise NotClean


def read_clean_cells(column: list[Any], kind: Any) -> list[Any]:
    """As `read_clean`, for a table's text: an empty cell is null, and a whole number, list or record is JSON."""
    if NoneType in choices(kind):
        column = [None if cell == "" else cell for cell in column]
    inner = without_none(kind)
    if inner in (int, bool) or get_origin(inner) is list or fields_of(inner) is not None:
        try:
            column = [None if cell is None else json.loads(cell) for cell in column]
        except (ValueError, TypeError, RecursionError):
            raise NotClean from None
    return read_clean(column, kind)


def _optional(column: list[Any], kind: Any) -> list[Any]:
    given = [value for value in column if value is not None]
    if (read := read_clean(given, kind)) is given:
        return column
    remaining = iter(read)
    return [None if value is None else next(remaining) for value in column]


def _moments(column: list[str], kind: type[date]) -> list[Any]:
    if not all(map((ISO_DATE if kind is date else ISO_TIME).fullmatch, column)):
        raise NotClean
    try:
        return list(map(kind.fromisoformat, column))
    except ValueError:
        raise NotClean from None


def _lists(column: list[list[Any]], kind: Any) -> list[Any]:
    items = list(itertools.chain.from_iterable(column))
    if (read := read_clean(items, kind)) is items:
        return column
    remaining = iter(read)
    return [list(itertools.islice(remaining, len(value))) for value in column]


def _records(column: list[dict[str, Any]], fields: dict[str, Any]) -> list[Any]:
    records = column
    for name, kind in fields.items():
        try:
            given = list(map(itemgetter(name), column))
        except KeyError:
            raise NotClean from None
        if (read := read_clean(given, kind)) is given:
            continue
        if records is column:  # the caller's dicts are left as they are
            records = list(map(dict, column))
        for record, value in zip(records, read, strict=True):
            record[name] = value
    return records
