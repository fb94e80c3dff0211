"""The builtins and modules that sandboxed code sees. Real modules stay out, since their attributes lead everywhere."""

import builtins
import contextlib
import copy
import encodings
import functools
import importlib
import os
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from RestrictedPython.Guards import safe_builtins

from selfverify_sandbox import guards, library, standins
from selfverify_sandbox.incidents import before_handling, incidents, refuse

_MORE_BUILTINS = (
    "NotImplemented all any ascii bin bytearray bytes classmethod dict enumerate filter format frozenset iter list map "
    "max memoryview min next object property reversed set sorted staticmethod sum super tuple zip frozendict sentinel"
)
WITHHELD_BUILTINS = frozenset(
    "aiter anext breakpoint compile copyright credits dir eval exec exit globals hash help id input license locals "  # noqa: SIM905
    "open quit vars".split()
)

# Tables that every user of a module shares. Sandboxed code gets copies.
_TABLES = {
    "calendar": "mdays",
    "decimal": "BasicContext ExtendedContext",
    "hashlib": "algorithms_available algorithms_guaranteed",
    "html.entities": "codepoint2name entitydefs html5 name2codepoint",
    "keyword": "kwlist softkwlist",
}
# The names through which a module's own state can be changed or seen.
_SETTINGS = {
    "calendar": "setfirstweekday",
    "csv": "field_size_limit register_dialect unregister_dialect",
    "decimal": "getcontext localcontext setcontext",
    "typing": "get_args",
    "urllib.parse": "cache_info",
}
STATEFUL_NAMES = {
    module: frozenset(f"{_TABLES.get(module, '')} {_SETTINGS.get(module, '')}".split())
    for module in _TABLES | _SETTINGS
}

_views: dict[str, ModuleType] = {}
offered_objects: set[int] = set()  # the ids of the shared functions, classes and constants, which code cannot change


def preload(modules: Iterable[str]) -> None:
    for module in modules:
        with contextlib.suppress(ImportError):  # such as an encoding that only Windows has
            importlib.import_module(module)


def prepare(modules: Iterable[str]) -> None:
    """Make the library ready for restricted code, while files can still be opened."""
    os.environ["TZ"] = "UTC"  # so that `astimezone` and `timestamp` give one result on every machine
    if hasattr(time, "tzset"):
        time.tzset()
    preload(modules)
    standins.patch_library_classes()
    sys.modules[library.MODULE_NAME] = ModuleType(library.MODULE_NAME)


class LateImports:
    """Takes the place of Python's module finders once files are out of reach."""

    def __init__(self, tried: Iterable[str]) -> None:
        self._tried = set(tried)
        self._encodings = {f"encodings.{file.stem}" for file in Path(encodings.__file__).parent.iterdir()}

    def find_spec(self, name: str, *_: Any) -> None:
        if name in self._tried or (name.startswith("encodings.") and name not in self._encodings):
            return  # plain Python would not find it either
        if not incidents.failure:
            incidents.missing_module = name
        refuse(f"it needs the module {name}, which the sandbox lacks. Use simpler library calls.")


def fresh_globals() -> dict[str, Any]:
    return {"__builtins__": _builtins(), "__name__": library.MODULE_NAME, "__doc__": None}


@functools.cache
def _builtins() -> dict[str, Any]:
    names: dict[str, Any] = dict(safe_builtins)
    names |= {name: getattr(builtins, name) for name in _MORE_BUILTINS.split() if hasattr(builtins, name)}
    names |= {
        name: value
        for name, value in vars(builtins).items()
        if isinstance(value, type) and issubclass(value, BaseException)
    }
    names |= {name: _refusal(name) for name in WITHHELD_BUILTINS}
    names |= {
        "delattr": guards.checked_delattr,
        "getattr": guards.checked_getattr,
        "hasattr": guards.checked_hasattr,
        "print": standins.quiet_print,
        "setattr": guards.checked_setattr,
        "type": standins.checked_type,
        # The policy writes calls of these into the code, which cannot name them itself.
        "__import__": _import,
        "_annotation_": _annotation,
        "_before_handling_": before_handling,
        "_getattr_": guards.checked_getattr,
        "_hash_": hash,
        "_readable_": guards.readable,
        "_type_": standins.checked_type,
        "_writable_": guards.writable,
    }
    offered_objects.update(map(id, names.values()))
    return names


def why_no_builtin(name: str) -> str:
    return f"{name} is not available. {library.WITHHELD[name]}."


def _refusal(name: str) -> Callable[..., NoReturn]:
    return lambda *_, **__: refuse(why_no_builtin(name))


def _annotation(evaluate: Callable[[], Any], text: str) -> Any:
    """A field's annotation may name what is not defined yet, or only for a type checker."""
    try:
        return evaluate()
    except Exception:
        return text


def _import(name: str, _globals: Any = None, _locals: Any = None, fromlist: Any = (), _level: int = 0) -> Any:
    if name in library.MODULES:
        view = _view(name)
        return view if fromlist else _view(name.partition(".")[0])
    # The policy has checked the code's own imports. This is a C function's, which takes the module from sys.modules.
    importlib.import_module(name)
    return None


def _view(name: str) -> ModuleType:
    """A module that holds only the offered names of the real one."""
    if name not in _views:
        real, view = importlib.import_module(name), ModuleType(name)
        offered = {
            item: standins.STAND_INS.get(f"{name}.{item}", getattr(real, item))
            for item in library.EXPORTS.get(name, "").split()
            if item not in _TABLES.get(name, "").split() and hasattr(real, item)
        }
        offered_objects.update(map(id, [view, *offered.values()]))
        offered |= _copied_tables(name)
        vars(view).update(offered, __all__=list(offered), __getattr__=functools.partial(_unlisted, name))
        _views[name] = view
    return _views[name]


def _unlisted(module: str, name: str) -> ModuleType:
    if f"{module}.{name}" in library.MODULES:
        return _view(f"{module}.{name}")
    if not name.startswith("_") and hasattr(sys.modules[module], name):
        refuse(library.lacks(module, name) or "")
    raise AttributeError(f"module {module!r} has no attribute {name!r}")


def _copied_tables(module: str) -> dict[str, Any]:
    return {name: copy.copy(getattr(sys.modules[module], name)) for name in _TABLES.get(module, "").split()}


def reset_library() -> None:
    """Undo all that code can do through STATEFUL_NAMES."""
    for name in _views.keys() & STATEFUL_NAMES.keys():
        module = sys.modules[name]
        vars(_views[name]).update(_copied_tables(name))
        match name:
            case "calendar":
                module.setfirstweekday(module.MONDAY)
            case "csv":
                _reset_csv(module)
            case "decimal":
                module.setcontext(module.DefaultContext)  # this installs a copy
            case "typing":
                for clear_cache in module._cleanups:
                    clear_cache()
            case "urllib.parse":
                module.clear_cache()


def _reset_csv(csv: ModuleType) -> None:
    csv.field_size_limit(128 << 10)
    for name in csv.list_dialects():
        csv.unregister_dialect(name)
    for name, dialect in {"excel": csv.excel, "excel-tab": csv.excel_tab, "unix": csv.unix_dialect}.items():
        csv.register_dialect(name, dialect)
