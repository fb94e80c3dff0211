"""A snapshot of everything that sandboxed code could remember from one call to the next."""

from collections import deque
from collections.abc import Iterator
from functools import partial
from types import BuiltinMethodType, FunctionType, MethodType, MethodWrapperType
from typing import Any

from selfverify_sandbox.library import MODULE_NAME


def holders(namespace: dict[str, Any]) -> dict[str, Any]:
    """The top-level values that could hold state. The policy keeps functions from binding top-level names anew."""
    return {
        name: value
        for name, value in namespace.items()
        if not name.startswith("__")
        and (
            isinstance(value, Iterator)
            or (_parts(value) not in (None, [None, None]) if callable(value) else _parts(value) is not None)
        )
    }


def snapshot(values: dict[str, Any]) -> dict[str, Any]:
    """Two snapshots differ at a name if anything that it leads to was changed."""
    return {name: _contents(value, set()) for name, value in values.items()}


def _contents(value: Any, seen: set[int]) -> Any:
    if isinstance(value, Iterator):
        return object()  # it may have advanced, and nothing shows whether it did
    if isinstance(value, str | int | float | bytes):
        return repr(value)
    if id(value) in seen:
        return None
    seen = seen | {id(value)}
    parts = _parts(value)
    return value if parts is None else [_contents(part, seen) for part in parts]


def _parts(value: Any) -> list[Any] | None:
    if isinstance(value, dict):
        return [*value, *value.values()]
    if isinstance(value, list | tuple | set | frozenset | deque):
        return list(value)
    if isinstance(value, FunctionType) and value.__module__ == MODULE_NAME:
        return [value.__defaults__, value.__kwdefaults__, *(_held(cell) for cell in value.__closure__ or ())]
    if isinstance(value, MethodType | BuiltinMethodType | MethodWrapperType):
        return [value.__self__]
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, staticmethod | classmethod):
        return [value.__func__]
    if isinstance(value, type) and value.__module__ == MODULE_NAME:
        return [part for name, part in vars(value).items() if not name.startswith("__") or name == "__init__"]
    if type(value).__module__ == MODULE_NAME:
        return [type(value), getattr(value, "__dict__", None)]
    return None


def _held(cell: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return None
