"""The types that a rule's signature may use, and values of those types."""

import ast
import functools
import math
from collections.abc import Callable, Iterator, Mapping
from datetime import date, datetime
from functools import reduce
from operator import call, or_
from types import MappingProxyType, NoneType, UnionType
from typing import Any, Literal, NotRequired, TypedDict, Union, get_args, get_origin, get_type_hints, is_typeddict

_PLAIN: dict[str, Any] = {
    "str": str,
    "int": int,
    "float": float,
    "bool": bool,
    "date": date,
    "datetime": datetime,
    "Any": Any,
}
_GENERIC: dict[str, Any] = {"list": list, "tuple": tuple, "dict": dict}
_KNOWN = "str, int, float, bool, date, datetime, list[T], tuple[A, B], dict[str, T], Literal[...], Any and T | None"
BUILT_IN_NAMES = (*_PLAIN, *_GENERIC, "Literal", "Optional", "None")


def parse_type(node: ast.expr, records: Mapping[str, Any] = MappingProxyType({})) -> Any:
    """The Python type that an annotation names. `records` holds the spec's record types. Nothing is evaluated."""
    match node:
        case ast.Constant(value=None):
            return NoneType
        case ast.Name(id=name) if name in _PLAIN:
            return _PLAIN[name]
        case ast.Name(id=name) if name in records:
            return records[name]
        case ast.BinOp(left=left, op=ast.BitOr(), right=right):
            return parse_type(left, records) | parse_type(right, records)
        case ast.Subscript(value=ast.Name(id=name), slice=inside):
            items = inside.elts if isinstance(inside, ast.Tuple) else [inside]
            if name == "Literal" and all(isinstance(item, ast.Constant) for item in items):
                return Literal[tuple(ast.literal_eval(item) for item in items)]
            if name == "Optional":
                return parse_type(inside, records) | None
            if name in _GENERIC and len(items) == {"list": 1, "dict": 2}.get(name, len(items)):
                return _GENERIC[name][tuple(parse_type(item, records) for item in items)]
    declared = f", or a type declared above it: {', '.join(records)}" if records else ""
    raise ValueError(f'unknown type "{ast.unparse(node)}". Use {_KNOWN}{declared}')


def record_type(name: str, fields: dict[str, Any], optional: frozenset[str] = frozenset()) -> Any:
    """The type of a dict with named fields, of which those in `optional` may be missing."""
    declared = {key: NotRequired[kind] if key in optional else kind for key, kind in fields.items()}
    make: Any = TypedDict
    return make(name, declared)


@functools.lru_cache(1024)
def fields_of(kind: Any) -> dict[str, Any] | None:
    """The fields of a record type, with their types; None for any other type."""
    return get_type_hints(kind) if is_typeddict(kind) else None


def may_be_missing(record: Any, key: str) -> bool:
    return key in record.__optional_keys__


def records_in(*kinds: Any) -> list[Any]:
    """The record types that these types mention, each after those that it mentions."""
    found = []
    for kind in kinds:
        if (fields := fields_of(kind)) is not None:
            found += [*records_in(*fields.values()), kind]
        elif get_origin(kind) is not Literal:
            found += records_in(*get_args(kind))
    return list(dict.fromkeys(found))


def field_names(record: Any) -> dict[str, str]:
    """A record type as a spec declares it: a key that may be missing ends in a question mark."""
    fields = fields_of(record) or {}
    return {f"{key}?" if may_be_missing(record, key) else key: type_name(kind) for key, kind in fields.items()}


def choices(kind: Any) -> tuple[Any, ...]:
    """The members of a union; any other type alone."""
    return get_args(kind) if get_origin(kind) in (Union, UnionType) else (kind,)


def without_none(kind: Any) -> Any:
    return reduce(or_, [choice for choice in choices(kind) if choice is not NoneType] or [NoneType])


def is_text(kind: Any) -> bool:
    return without_none(kind) is str


def type_name(kind: Any) -> str:
    if len(choices(kind)) > 1:
        return " | ".join(map(type_name, choices(kind)))
    if get_origin(kind) is Literal:
        return f"Literal[{', '.join(map(show, get_args(kind)))}]"
    if get_origin(kind):
        return f"{get_origin(kind).__name__}[{', '.join(map(type_name, get_args(kind)))}]"
    return "None" if kind is NoneType else str(kind.__name__)


def conforms(value: Any, kind: Any) -> bool:
    """Strict: a bool is not an int. A whole number may stand for a float; NaN may not. A record may have extra keys."""
    return (type(value) is kind and kind is not float) or _test_for(kind)(value)


@functools.lru_cache(1024)
def _test_for(kind: Any) -> Callable[[Any], bool]:
    """Made once for each type, since taking a type apart costs more than testing a value."""
    origin, inside = get_origin(kind), get_args(kind)
    if origin is Literal:
        return lambda value: any(type(value) is type(choice) and value == choice for choice in inside)
    tests = [_test_for(inner) for inner in inside]
    if origin is list:
        return lambda value: isinstance(value, list) and all(map(tests[0], value))
    if origin is dict:
        return lambda value: (
            isinstance(value, dict) and all(map(tests[0], value)) and all(map(tests[1], value.values()))
        )
    if origin is tuple:
        return lambda value: isinstance(value, tuple) and len(value) == len(tests) and all(map(call, tests, value))
    if origin:
        return lambda value: any(test(value) for test in tests)
    if (fields := fields_of(kind)) is not None:
        keys = [(key, _test_for(field), may_be_missing(kind, key)) for key, field in fields.items()]
        return lambda value: (
            isinstance(value, dict)
            and all(test(value[key]) if key in value else optional for key, test, optional in keys)
        )
    if kind is Any:
        return lambda value: all(leaf == leaf for leaf in leaves(value))
    wanted = (int, float) if kind is float else kind
    refused = {int: bool, float: bool, date: datetime}.get(kind, ())
    return lambda value: isinstance(value, wanted) and not isinstance(value, refused) and value == value


def leaves(value: Any) -> Iterator[Any]:
    """Every value inside nested lists and dicts, but None."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            yield from leaves(item)
    elif value is not None:
        yield value


def fits(given: Any, wanted: Any) -> bool:
    """Whether a value of one type can be passed for another. None is not judged, since Check may exclude it."""
    given, wanted = without_none(given), without_none(wanted)
    if get_origin(given) is Literal:
        return all(conforms(choice, wanted) for choice in get_args(given))
    if get_origin(given) is list and get_origin(wanted) is list:
        return fits(get_args(given)[0], get_args(wanted)[0])
    return given == wanted or given in choices(wanted) or (given, wanted) == (int, float)


def same(actual: Any, expected: Any) -> bool:
    """Equality as specs mean it: floats agree within a relative 1e-9, and True is not 1."""
    if type(actual) in (int, float) and type(expected) in (int, float):
        if actual == expected or float not in (type(actual), type(expected)):
            return bool(actual == expected)
        return max(abs(actual), abs(expected)) < 1e308 and math.isclose(actual, expected, rel_tol=1e-9)
    if type(actual) is not type(expected):
        return False
    if isinstance(expected, list | tuple):
        return len(actual) == len(expected) and all(map(same, actual, expected))
    if isinstance(expected, dict):
        return actual.keys() == expected.keys() and all(same(actual[key], expected[key]) for key in expected)
    return bool(actual == expected)


def show(value: Any) -> str:
    """A value as it is written in a spec's example."""
    if isinstance(value, datetime):
        return f'datetime.fromisoformat("{value.isoformat()}")'
    if isinstance(value, date):
        return f"date({value.year}, {value.month}, {value.day})"
    if isinstance(value, str):
        return f'"{repr(value)[1:-1]}"' if '"' not in value else repr(value)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{show(key)}: {show(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(show, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(show, value))}{',' * (len(value) == 1)})"
    return repr(value)


def show_call(name: str, arguments: tuple[Any, ...]) -> str:
    return f"{name}({', '.join(map(show, arguments))})"


def parse_value(node: ast.expr) -> Any:
    """The value that an example spells: a literal, `date(2024, 3, 1)`, or a fraction such as `1 / 3`."""
    match node:
        case ast.Call(func=ast.Name(id="date"), args=[_, _, _] as parts, keywords=[]):
            return date(*map(parse_value, parts))
        case ast.Call(func=ast.Name(id="datetime"), args=parts, keywords=[]):
            return datetime(*map(parse_value, parts))
        case ast.Call(func=ast.Attribute(ast.Name(id="datetime"), "fromisoformat"), args=[text], keywords=[]):
            return datetime.fromisoformat(parse_value(text))
        case ast.BinOp(left=left, op=ast.Div(), right=right):
            return parse_value(left) / parse_value(right)
        case ast.List(elts=items):
            return [parse_value(item) for item in items]
        case ast.Tuple(elts=items):
            return tuple(parse_value(item) for item in items)
        case ast.Dict(keys=keys, values=values):
            return {parse_value(key): parse_value(item) for key, item in zip(keys, values, strict=True) if key}
        case ast.Name(id=name) if name.lower() in ("true", "false", "none", "null"):
            return {"true": True, "false": False}.get(name.lower())
    try:
        return ast.literal_eval(node)
    except ValueError:
        raise ValueError(f'{ast.unparse(node)} is not a value. Write "text", 1.5, True or date(2024, 3, 1)') from None
