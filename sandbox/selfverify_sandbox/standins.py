"""Checked versions of the library functions that would read any attribute, write to any object or run text as code."""

import abc
import collections
import enum
import functools
import operator
import string
import sys
import typing
from collections.abc import Callable, Mapping
from types import FunctionType, GenericAlias, MappingProxyType, ModuleType
from typing import Any

from selfverify_sandbox import guards
from selfverify_sandbox.incidents import refuse
from selfverify_sandbox.library import FILENAME, MODULE_NAME, MODULES


class _Type:
    """`type`, without its power to build a class past the policy."""

    def __call__(self, value: Any, /, *more: Any) -> type:
        if more or isinstance(value, type):
            refuse("type() takes one value, not a class. Use a class statement, or isinstance(value, type).")
        if isinstance(value, GenericAlias) or type(value).__module__ == "typing":  # their classes forward attributes
            refuse("type() takes a value, not an annotation. Use typing.get_origin.")
        return type(value)

    def __instancecheck__(self, value: Any) -> bool:
        return isinstance(value, type)

    def __getitem__(self, _parameter: Any) -> "_Type":
        return self

    def __or__(self, other: Any) -> Any:
        return typing.Union[self, other]  # noqa: UP007

    __ror__ = __or__


checked_type = _Type()


def quiet_print(*values: Any, sep: str | None = " ", end: str | None = "\n", file: Any = None, **_: Any) -> None:
    if file is not None:
        print(*values, sep=sep, end=end, file=file)


def _attrgetter(*paths: str) -> Callable[[Any], Any]:
    if all(guards.is_open(name) for path in paths for name in str.split(path, ".")):
        return operator.attrgetter(*paths)

    def get(value: Any) -> Any:
        found = tuple(functools.reduce(guards.checked_getattr, path.split("."), value) for path in paths)
        return found if len(found) > 1 else found[0]

    return get


def _methodcaller(name: str, /, *arguments: Any, **keywords: Any) -> Callable[[Any], Any]:
    return lambda value: guards.checked_getattr(value, name)(*arguments, **keywords)


def _update_wrapper(wrapper: Any, wrapped: Any) -> Any:
    updated = ("__dict__",) if type(wrapped) is FunctionType and guards.is_own(wrapped) else ()
    return functools.update_wrapper(guards.writable(wrapper), wrapped, tuple(guards.DESCRIPTIONS), updated)


def _wraps(wrapped: Any) -> Callable[[Any], Any]:
    return lambda wrapper: _update_wrapper(wrapper, wrapped)


def _for_own_objects(decorator: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda target: decorator(guards.writable(target))


def _dataclass(cls: Any = None, /, **options: Any) -> Any:
    import dataclasses

    if cls is None:
        return lambda cls: _dataclass(cls, **options)
    # Field names are pasted into generated code, and class patterns read them from whatever passes for an instance.
    names = guards.writable(cls).__annotations__
    if getattr(cls, "_is_protocol", False) or not all(map(_is_field_name, names)):
        refuse("a dataclass needs a plain class with ordinary field names. Write a class statement.")
    _publish_callers_names()
    return dataclasses.dataclass(cls, **options)


def _is_field_name(name: Any) -> bool:
    return type(name) is str and name.isidentifier() and (name == "_" or not guards.is_closed(name))


def _publish_callers_names() -> None:
    """To tell whether the text "t.ClassVar[int]" is a ClassVar, dataclasses looks `t` up in the class's module."""
    frame = sys._getframe()
    while frame.f_back and frame.f_code.co_filename != FILENAME:
        frame = frame.f_back
    published = vars(sys.modules[MODULE_NAME])
    published.clear()
    for name, value in frame.f_globals.items():
        if type(value) is ModuleType and value.__name__ in MODULES:
            published[name] = sys.modules[value.__name__]
        elif type(value).__module__ in ("typing", "dataclasses") or value is sys.modules["dataclasses"].InitVar:
            published[name] = value


STAND_INS: dict[str, Any] = {
    "abc.abstractmethod": _for_own_objects(abc.abstractmethod),
    "dataclasses.dataclass": _dataclass,
    "functools.total_ordering": _for_own_objects(functools.total_ordering),
    "functools.update_wrapper": _update_wrapper,
    "functools.wraps": _wraps,
    "operator.attrgetter": _attrgetter,
    "operator.methodcaller": _methodcaller,
    "typing.Type": checked_type,
    "typing.runtime_checkable": _for_own_objects(typing.runtime_checkable),
}


def patch_library_classes() -> None:
    """A class cannot have a stand-in, so its unsafe members are replaced in this process, after all imports."""
    _check_first(abc.ABCMeta, "register", lambda cls, subclass: guards.writable(cls))
    _check_first(string.Formatter, "get_field", lambda self, field, *_: guards.checked_template(f"{{{field}}}"))
    for name in guards.FORMATTERS:
        _check_first(collections.UserString, name, lambda *_, **__: refuse("UserString cannot format. Use str."))
    for name in {"evaluate", "_evaluate"} & set(vars(typing.ForwardRef)):
        _check_first(typing.ForwardRef, name, lambda *_, **__: refuse("a quoted type is never run. Drop the quotes."))
    enum.EnumType._create_ = _checked_enum_maker(enum.EnumType._create_)  # type: ignore[attr-defined]
    if statistics := sys.modules.get("statistics"):
        _check_first(statistics.NormalDist, "samples", lambda *_, **__: refuse("samples are random. Use quantiles."))
    if textwrap := sys.modules.get("textwrap"):
        textwrap.TextWrapper.unicode_whitespace_trans = MappingProxyType(textwrap.TextWrapper.unicode_whitespace_trans)


def _check_first(cls: type, name: str, check: Callable[..., object]) -> None:
    method = getattr(cls, name)

    def checked(*arguments: Any, **keywords: Any) -> Any:
        check(*arguments, **keywords)
        return method(*arguments, **keywords)

    setattr(cls, name, checked)


def _checked_enum_maker(create: Callable[..., Any]) -> Callable[..., Any]:
    """`Enum("Name", members)` would take a member called `__del__` for a method."""

    def checked(cls: type, class_name: str, names: Any, **options: Any) -> Any:
        members: list[Any] = names.replace(",", " ").split() if isinstance(names, str) else list(names)
        if isinstance(names, Mapping):
            members = [(name, names[name]) for name in members]
        members = [member if isinstance(member, str) else tuple(member) for member in members]
        for member in members:
            name = member if isinstance(member, str) else member[0]
            if type(name) is not str or name.startswith("_"):
                refuse("an enum member needs a public name. Write a class statement.")
        return create(cls, class_name, members, **options | {"module": MODULE_NAME})

    return checked
