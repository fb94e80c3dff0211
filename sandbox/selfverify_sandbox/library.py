"""The names that sandboxed code can reach. Modules are never handed out, since their attributes lead everywhere."""

import builtins
import functools
import importlib
import math
import string
import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from RestrictedPython.Guards import safe_builtins, safer_getattr_raise

MODULE_NAME = "verifier"
CLOCK = frozenset({"today", "now", "utcnow"})

EXPORTS = {
    "bisect": "bisect bisect_left bisect_right insort",
    "calendar": "isleap leapdays monthrange weekday",
    "collections": "Counter OrderedDict defaultdict deque namedtuple",
    "collections.abc": "Callable Collection Iterable Iterator Mapping MutableMapping Sequence Set",
    "copy": "copy deepcopy",
    "dataclasses": "dataclass field",
    "datetime": "MAXYEAR MINYEAR UTC date datetime time timedelta timezone",
    "decimal": "Decimal InvalidOperation ROUND_CEILING ROUND_DOWN ROUND_FLOOR ROUND_HALF_EVEN ROUND_HALF_UP ROUND_UP",
    "fractions": "Fraction",
    "functools": "cache cmp_to_key lru_cache partial reduce",
    "heapq": "heapify heappop heappush nlargest nsmallest",
    "itertools": "accumulate chain combinations compress count cycle dropwhile filterfalse groupby islice pairwise "
    "permutations product repeat starmap takewhile zip_longest",
    "json": "JSONDecodeError dumps loads",
    "math": " ".join(name for name in dir(math) if not name.startswith("_")),
    "operator": "add and_ contains eq ge gt itemgetter le lt mul ne neg not_ or_ sub truediv",
    "re": "A ASCII DOTALL I IGNORECASE M MULTILINE Match Pattern S U UNICODE VERBOSE X compile error escape findall "
    "finditer fullmatch match search split sub subn",
    "statistics": "fmean mean median mode pstdev stdev",
    "string": "ascii_letters ascii_lowercase ascii_uppercase digits hexdigits printable punctuation whitespace",
    "typing": "Any Callable Collection Dict Final FrozenSet Iterable Iterator List Literal Mapping Match NamedTuple "
    "Optional Pattern Sequence Set TYPE_CHECKING Tuple TypeAlias TypeVar TypedDict Union cast",
    "unicodedata": "category combining decimal digit normalize numeric",
}

_MORE_BUILTINS = (
    "all any ascii bin bytes classmethod dict enumerate filter format frozenset iter list map max min next object "
    "property reversed set sorted staticmethod sum tuple zip NotImplemented RecursionError"
)
_NOT_PURE = ("id", "hash", "setattr", "delattr")


def preload(source: str) -> None:
    """Import what `source` might need while files can still be opened."""
    wanted = [module for module in EXPORTS if module.partition(".")[0] in source]
    wanted += ["_strptime"] if "strptime" in source else []
    for module in [*wanted, "heapq", "time", "unicodedata", "encodings.ascii", "encodings.latin_1"]:
        importlib.import_module(module)


def namespace() -> dict[str, Any]:
    """Fresh globals for one piece of code."""
    names = {name: value for name, value in safe_builtins.items() if name not in _NOT_PURE}
    names |= {name: getattr(builtins, name) for name in _MORE_BUILTINS.split()}
    names |= {
        "__import__": _import,
        "_getattr_": _getattr,
        "_write_": _writable,
        "getattr": _getattr,
        "hasattr": lambda value, name: _getattr(value, name, _import) is not _import,
        "print": lambda *values, **options: None,
        "type": _type,
    }
    sys.modules[MODULE_NAME] = type(sys)(MODULE_NAME)  # dataclasses looks up a class's module
    return {"__builtins__": names, "__name__": MODULE_NAME}


def _import(name: str, _globals: Any = None, _locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
    if name in ("time", "_strptime"):
        return None  # strftime and strptime ask for these from C, then take them from sys.modules
    if name not in EXPORTS or level:
        raise ImportError(f"{name} cannot be imported")
    return _exposed(name if fromlist else name.partition(".")[0])


@functools.cache
def _exposed(name: str) -> SimpleNamespace:
    module = importlib.import_module(name)
    exposed = SimpleNamespace(**{item: getattr(module, item) for item in EXPORTS[name].split()})
    if name == "functools":
        exposed.cache = exposed.lru_cache = _no_cache
    if name == "collections":
        exposed.abc = _exposed("collections.abc")
    return exposed


def _no_cache(maxsize: Any = None, typed: bool = False) -> Any:
    """A cache changes nothing for a pure function, and would hide an impure one."""
    return maxsize if callable(maxsize) else lambda function: function


class _PlainFormatter(string.Formatter):
    def get_field(self, field_name: str, args: Any, kwargs: Any) -> Any:
        if "." in field_name or "[" in field_name:
            raise ValueError("a format field cannot look inside a value; use an f-string")
        return super().get_field(field_name, args, kwargs)


def _getattr(value: Any, name: str, *default: Any) -> Any:
    if name in CLOCK:
        raise AttributeError(f"{name} reads the clock; use only the arguments")
    if name == "format" and type(value) is str:
        plain: Callable[..., str] = lambda *args, **kwargs: _PlainFormatter().vformat(value, args, kwargs)  # noqa: E731
        return plain
    return safer_getattr_raise(value, name, *default)  # type: ignore[no-untyped-call]


def _type(value: Any) -> type:
    if isinstance(value, type):  # its type would be the real `type`, which builds classes past the policy
        raise TypeError("type() takes a value, not a class")
    return type(value)


def _writable(value: Any) -> Any:
    if type(value).__module__ != MODULE_NAME:
        raise TypeError("attributes can be set only on instances of your own classes; use a local variable")
    return value
