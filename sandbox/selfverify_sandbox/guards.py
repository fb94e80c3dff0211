"""Which attributes sandboxed code may read and write. The policy settles most by name; the rest are checked here."""

import _string  # type: ignore[import-not-found]
from collections.abc import Callable
from enum import Enum
from types import BuiltinMethodType, FunctionType
from typing import Any

from RestrictedPython.transformer import INSPECT_ATTRIBUTES

from selfverify_sandbox.incidents import incidents, refuse
from selfverify_sandbox.library import FILENAME, MODULE_NAME


def _special(names: str) -> frozenset[str]:
    return frozenset(f"__{name}__" for name in names.split())


_ARITHMETIC = "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and or xor"

# Calling one of these does no more than the syntax or the builtin that it stands for.
OPERATORS = _special(
    " ".join(prefix + name for name in _ARITHMETIC.split() for prefix in ("", "r", "i"))
    + " eq ne lt le gt ge hash bool len length_hint contains getitem setitem delitem missing iter next reversed call"
    " enter exit str repr format bytes int float complex index round trunc floor ceil abs neg pos invert"
)
# These write to the object that they are called on.
INITIALISERS = _special("init new post_init init_subclass setattr delattr")
DEFINABLE = OPERATORS | INITIALISERS | _special("getattr get set delete set_name copy deepcopy replace class_getitem")
DESCRIPTIONS = _special("name qualname doc")
NAMED_TUPLE_API = frozenset({"_asdict", "_field_defaults", "_fields", "_make", "_replace"})
ENUM_API = frozenset(
    "_generate_next_value_ _ignore_ _member_map_ _member_names_ _missing_ _name_ _order_ _value2member_map_ "  # noqa: SIM905
    "_value_".split()
)
CLOCK = frozenset({"today", "now", "utcnow"})
FORMATTERS = frozenset({"format", "format_map"})  # a template's fields can name attributes

_OPEN = OPERATORS | DESCRIPTIONS | NAMED_TUPLE_API | _special("members cause context notes")
_CHECKED = CLOCK | FORMATTERS | {"obj"}  # an AttributeError's `obj` can be anything that library code looked at
_CONFIGURABLE = frozenset(  # library classes whose instances are set up through attributes
    {"Calendar", "Context", "DictReader", "JSONDecoder", "JSONEncoder", "TextCalendar", "TextWrapper", "defaultdict"}
)


def is_open(name: str) -> bool:
    """Whether the attribute may be read from any object."""
    return name in _OPEN or not (name.startswith("_") or name in _CHECKED or name in INSPECT_ATTRIBUTES)


def is_closed(name: str) -> bool:
    """Whether the attribute may be read from no object."""
    is_pythons = name.startswith("_") and name.endswith("_")
    return name in INSPECT_ATTRIBUTES or (is_pythons and not (name in _OPEN or name in INITIALISERS | ENUM_API))


def needs_owner(name: str) -> bool:
    """Whether the attribute may be read only where the code itself has defined it."""
    return name in CLOCK or (name.startswith("_") and not name.endswith("_") and name not in _OPEN)


def why_not(name: str) -> str:
    if name in CLOCK:
        return f"{name} reads the clock. Compute the result from the arguments alone."
    alternatives = {"__dict__": "dataclasses.asdict or a dict", "__class__": "type(value)"}
    return f'the attribute "{name}" is private. Use {alternatives.get(name, "public attributes only")}.'


def is_own(value: Any) -> bool:
    """Whether this is a function or class that the sandboxed code defined, or an instance of such a class."""
    if type(value) is FunctionType:
        return value.__code__.co_filename == FILENAME
    return bool(_class_of(value).__module__ == MODULE_NAME)


def _class_of(value: Any) -> type:
    return value if isinstance(value, type) else type(value)


def readable(value: Any, name: str) -> Any:
    """`value` itself, if its attribute `name` may be read."""
    if is_closed(name):
        refuse(why_not(name))
    if name in ENUM_API or name == "obj" or needs_owner(name):
        owner = value.__self__ if isinstance(value, super) else value  # type: ignore[attr-defined]
        if not is_own(owner):
            if hasattr(value, name):  # otherwise reading it raises AttributeError, as it should
                refuse(why_not(name))
        elif name not in ENUM_API and _inherits_from_library(owner, name):
            refuse(why_not(name))
    return value


def _inherits_from_library(value: Any, name: str) -> bool:
    return any(name in vars(base) and base.__module__ != MODULE_NAME for base in _class_of(value).__mro__)


def writable(value: Any, name: str | None = None) -> Any:
    """`value` itself, if its attributes may be set."""
    is_configurable = type(value).__name__ in _CONFIGURABLE or isinstance(value, BaseException)
    if not (is_own(value) or is_configurable):
        refuse("attributes can be set only on your own classes, their instances and functions. Use a local variable.")
    if name is not None and not is_open(name):
        readable(value, name)
        if not is_own(value):
            refuse(why_not(name))
    # Enum members, and the strings of compiled patterns, are kept by the library even when a call made them.
    if id(value) in incidents.loaded_objects or isinstance(value, Enum | str | bytes):
        incidents.wrote_to_loaded_object = incidents.pending = True
    return value


def checked_getattr(value: Any, name: str, /, *default: Any) -> Any:
    name = str.__str__(name)  # a subclass of str could lie about its letters
    if is_open(name):
        return getattr(value, name, *default)
    found = getattr(readable(value, name), name, *default)
    if name in FORMATTERS:
        return _checked_formatter(found)
    if name in INITIALISERS and hasattr(value, name):
        return _checked_initialiser(found, name)
    return found


def checked_hasattr(value: Any, name: str, /) -> bool:
    absent = object()
    return checked_getattr(value, name, absent) is not absent


def checked_setattr(value: Any, name: str, item: Any, /) -> None:
    name = str.__str__(name)
    setattr(writable(value, name), name, item)


def checked_delattr(value: Any, name: str, /) -> None:
    name = str.__str__(name)
    delattr(writable(value, name), name)


def _checked_initialiser(method: Any, name: str) -> Callable[..., Any]:
    """For `super().__init__(...)`, `object.__setattr__(self, ...)` and their like."""

    def call(*arguments: Any, **keywords: Any) -> Any:
        is_bound = hasattr(method, "__self__") and name != "__new__"
        target, *rest = (method.__self__, *arguments) if is_bound else arguments
        if not is_own(target):
            refuse(f"{name} can be called only for your own classes. Call the class itself.")
        if name in ("__setattr__", "__delattr__"):
            writable(target, str.__str__(rest[0]))
        elif name != "__new__":
            writable(target)
        return method(*arguments, **keywords)

    return call


def _checked_formatter(method: Any) -> Any:
    def unbound(template: str, /, *arguments: Any, **keywords: Any) -> Any:
        return method(checked_template(template), *arguments, **keywords)

    if method is str.format or method is str.format_map:
        return unbound
    if isinstance(method, BuiltinMethodType) and isinstance(method.__self__, str):
        checked_template(method.__self__)
    return method


def checked_template(template: str) -> str:
    if problem := template_problem(template):
        refuse(problem)
    return template


def template_problem(template: str) -> str | None:
    """Why a format string is refused, if it is."""
    try:
        for _, field, specification, _ in _string.formatter_parser(template):
            for is_attribute, name in _string.formatter_field_name_split(field or "")[1]:
                if is_attribute and not is_open(name):
                    return f'a format field cannot read "{name}". Use an f-string.'
            if specification and (problem := template_problem(specification)):
                return problem
    except ValueError:
        pass  # formatting will stop at the same place, with Python's own message
    return None
