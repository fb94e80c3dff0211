"""The types that a rule's signature may use, and values of those types."""

import ast
import math
from datetime import date
from functools import reduce
from operator import or_
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

_PLAIN: dict[str, Any] = {"str": str, "int": int, "float": float, "bool": bool, "date": date}
_GENERIC: dict[str, Any] = {"list": list, "tuple": tuple, "dict": dict}
_KNOWN = "str, int, float, bool, date, list[T], tuple[A, B], dict[str, T], Literal[...] and T | None"


def parse_type(node: ast.expr) -> Any:
    """The Python type that an annotation names. Nothing is evaluated."""
    match node:
        case ast.Constant(value=None):
            return NoneType
        case ast.Name(id=name) if name in _PLAIN:
            return _PLAIN[name]
        case ast.BinOp(left=left, op=ast.BitOr(), right=right):
            return parse_type(left) | parse_type(right)
        case ast.Subscript(value=ast.Name(id=name), slice=inside):
            items = inside.elts if isinstance(inside, ast.Tuple) else [inside]
            if name == "Literal" and all(isinstance(item, ast.Constant) for item in items):
                return Literal[tuple(ast.literal_eval(item) for item in items)]
            if name == "Optional":
                return parse_type(inside) | None
            if name in _GENERIC and len(items) == {"list": 1, "dict": 2}.get(name, len(items)):
                return _GENERIC[name][tuple(parse_type(item) for item in items)]
    raise ValueError(f'unknown type "{ast.unparse(node)}". Use {_KNOWN}')


def choices(kind: Any) -> tuple[Any, ...]:
    """The members of a union; any other type alone."""
    return get_args(kind) if get_origin(kind) in (Union, UnionType) else (kind,)


def without_none(kind: Any) -> Any:
    return reduce(or_, [choice for choice in choices(kind) if choice is not NoneType] or [NoneType])


def type_name(kind: Any) -> str:
    if len(choices(kind)) > 1:
        return " | ".join(map(type_name, choices(kind)))
    if get_origin(kind) is Literal:
        return f"Literal[{', '.join(map(show, get_args(kind)))}]"
    if get_origin(kind):
        return f"{get_origin(kind).__name__}[{', '.join(map(type_name, get_args(kind)))}]"
    return "None" if kind is NoneType else str(kind.__name__)


def conforms(value: Any, kind: Any) -> bool:
    """Strict: a bool is not an int and 1 is not True. A whole number may stand for a float; NaN may not."""
    origin, inside = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        return any(conforms(value, choice) for choice in inside)
    if origin is Literal:
        return any(type(value) is type(choice) and value == choice for choice in inside)
    if origin is None:
        return (type(value) in (int, float) and value == value) if kind is float else type(value) is kind
    if type(value) is not origin:
        return False
    if origin is dict:
        return all(conforms(key, inside[0]) and conforms(item, inside[1]) for key, item in value.items())
    if origin is tuple:
        return len(value) == len(inside) and all(map(conforms, value, inside))
    return all(conforms(item, inside[0]) for item in value)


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
