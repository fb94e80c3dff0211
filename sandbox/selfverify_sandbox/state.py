"""What a module holds once its top level has run, and so what one call could leave for the next."""

import functools
import operator
import re
import types
from collections import deque
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta, timezone
from enum import Enum
from typing import Any

from selfverify_sandbox import guards, standins
from selfverify_sandbox.effects import Effects
from selfverify_sandbox.environment import offered_objects

_SCALARS = frozenset({type(None), bool, int, float, complex, str, bytes, date, timedelta, timezone, range, object})
_CONTAINERS = frozenset({dict, list, set})
_ENUM_INDEX = "_value2member_map_"  # a Flag adds to it by itself, which is no state to report
_CACHE = type(functools.cache(print))
# Types that cannot change and lead to nothing that can. They are named, since most are not imported or not public.
_CONSTANTS = frozenset(
    "decimal.Decimal fractions.Fraction re.RegexFlag enum.property collections._tuplegetter "  # noqa: SIM905
    "_collections._tuplegetter builtins.method_descriptor builtins.wrapper_descriptor builtins.member_descriptor "
    "builtins.getset_descriptor builtins.ellipsis operator.attrgetter".split()
)
# An instance of a class with no other library bases holds nothing but its attributes and its items.
_PLAIN_BASES = frozenset("object tuple str int float ABC Generic Enum ReprEnum IntEnum StrEnum Flag IntFlag".split())  # noqa: SIM905


class State:
    """Everything that can be reached from the top-level names."""

    def __init__(self, namespace: dict[str, Any], effects: Effects) -> None:
        self._namespace, self._effects = namespace, effects
        self._held: dict[int, tuple[str, Any, list[Any]]] = {}  # by id: the top-level name, the object, its parts
        self.caches: list[Any] = []
        self.can_change = False  # other than through `caches`, or by an attribute write, which a guard reports
        for name, top in namespace.items():
            waiting = [] if name == "__builtins__" else [top]
            while waiting:
                value = waiting.pop()
                if type(value) in _SCALARS or id(value) in offered_objects or id(value) in self._held:
                    continue
                parts, can_change = self._open(value)
                self._held[id(value)] = name, value, parts
                self.can_change |= can_change
                waiting += parts
                if type(value) is _CACHE:
                    self.caches.append(value)
        self.objects = frozenset(self._held)

    def changed_name(self) -> str | None:
        """A top-level name that leads to something which has changed since."""
        for name, value, parts in self._held.values():
            if isinstance(value, Iterator) and (self._effects.may_use(name) or value is not self._namespace[name]):
                return name  # it may have advanced, and nothing shows whether it did
            if self._open(value)[0] != parts:
                return name
        return None

    def _open(self, value: Any) -> tuple[list[Any], bool]:
        """What `value` holds, and whether a call could change it. A kind that is not known here could."""
        kind = type(value)
        if kind in _CONTAINERS:
            return _items(value), self._effects.changes_containers
        if kind is types.CellType:
            return _contents(value), self._effects.rebinds_closures
        if guards.is_own(value):
            return self._open_own(value)
        parts = _fixed_parts(value)
        return (_items(value), True) if parts is None else (parts, False)

    def _open_own(self, value: Any) -> tuple[list[Any], bool]:
        parts = self._attributes(value)
        if isinstance(value, types.FunctionType):
            parts += [*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values(), *(value.__closure__ or ())]
            return [*parts, value.__doc__, getattr(value, "__wrapped__", None)], False
        if isinstance(value, type):
            parts += filter(guards.is_own, value.__mro__[1:])
            parts += getattr(value, "__members__", {}).values() if issubclass(value, Enum) else ()
            parts += vars(value).get("_field_defaults", {}).values()
            for field in vars(value).get("__dataclass_fields__", {}).values():
                given = [field.default, field.default_factory, field.type, *field.metadata.values()]
                parts += [part for part in given if type(part).__module__ != "dataclasses"]
            reaches_index = _ENUM_INDEX in vars(value) and self._effects.may_name(_ENUM_INDEX)
            return parts, reaches_index and self._effects.changes_containers
        bases = type(value).__mro__
        is_plain = all(
            not vars(base).get("__slots__") if guards.is_own(base) else base.__name__ in _PLAIN_BASES for base in bases
        )
        parts += [type(value), *_items(value), *([value._value_] if isinstance(value, Enum) else [])]
        return parts, not is_plain

    def _attributes(self, value: Any) -> list[Any]:
        """The values of the attributes, without the private ones that Python adds and the code cannot read."""
        return [
            part
            for name, part in getattr(value, "__dict__", {}).items()
            if name != _ENUM_INDEX and (not name.startswith("_") or self._effects.may_name(name))
        ]


def _items(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return [*dict.keys(value), *dict.values(value)]
    for kind in (list, tuple, set, frozenset, deque, bytearray):
        if isinstance(value, kind):
            return list(kind.__iter__(value))  # type: ignore[arg-type]
    return []


def _contents(cell: types.CellType) -> list[Any]:
    try:
        return [cell.cell_contents]
    except ValueError:  # the variable is not bound
        return []


def _fixed_parts(value: Any) -> list[Any] | None:
    """What a library object holds, if it is of a kind that cannot itself change."""
    kind = type(value)
    if value is type(None):
        return []
    if kind in (tuple, frozenset):
        return list(value)
    if kind in (datetime, time):
        return [value.tzinfo]
    if kind is re.Pattern:
        return [value.pattern]
    if isinstance(value, types.BuiltinMethodType | types.MethodWrapperType):
        return [value.__self__]
    if kind is types.FunctionType and value.__module__ not in (guards.__name__, standins.__name__):
        return list(vars(value).values())  # such as a method that dataclass wrote; a stand-in can hold arguments
    if kind is types.MethodType:
        return [value.__self__, value.__func__]
    if kind in (staticmethod, classmethod, _CACHE):
        return [value.__wrapped__]
    if kind is property:
        return [value.fget, value.fset, value.fdel]
    if kind is functools.partial:
        return [value.func, value.args, value.keywords]
    if kind is operator.itemgetter:
        return list(value.__reduce__()[1])
    if kind in (types.GenericAlias, types.UnionType) or (kind.__module__ == "typing" and not isinstance(value, type)):
        return [
            getattr(value, "__origin__", None),
            *getattr(value, "__args__", ()),
            *getattr(value, "__metadata__", ()),
        ]
    return [] if f"{kind.__module__}.{kind.__name__}" in _CONSTANTS else None
