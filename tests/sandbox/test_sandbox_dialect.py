"""Ordinary Python gives in the sandbox what it gives in plain Python."""

import builtins
import contextlib
import importlib
import json
import re
import sys
import warnings
from pathlib import Path
from types import ModuleType

import pytest

from selfverify_sandbox import library
from selfverify_sandbox.host import Sandbox

CASES = Path(__file__).with_name("dialect")
IMPORTS = f"import {', '.join(library.EXPORTS)}\n"
PARTLY_OFFERED = {"ast", "io", "json.decoder"}
# Calling these changes the process that runs the tests, or is refused for anything but the code's own objects.
NOT_SAMPLED = re.compile(
    r"setfirstweekday|setcontext|getcontext|localcontext|.*register_dialect|field_size_limit|abstractmethod|dataclass"
    r"|total_ordering|update_wrapper|wraps|runtime_checkable|attrgetter|methodcaller|no_type_check_decorator|Type"
)
CATCHING = """
def shown():
    try:
        return repr(({}))
    except Exception as error:
        return "raised " + repr(error)
"""


def read(name):
    return (CASES / name).read_text(encoding="utf-8")


PROGRAMS = dict(part.split("\n", 1) for part in read("programs.txt").split("### ")[1:])
PROGRAMS |= {row["name"]: row["code"] for row in map(json.loads, read("faults.jsonl").splitlines())}


@pytest.fixture(scope="module")
def sandbox():
    with Sandbox(IMPORTS) as sandbox:
        yield sandbox


@pytest.fixture
def compare(sandbox, monkeypatch):
    """Checks that a module's `shown` gives the same text both ways, also on a second call, and returns that text."""

    def without_addresses(text):
        return re.sub(r"0x[0-9a-f]+", "", str(text))

    def compare(source):
        module = ModuleType(library.MODULE_NAME)
        monkeypatch.setitem(sys.modules, library.MODULE_NAME, module)
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(None):
            exec(source, vars(module))
            expected = without_addresses(module.shown())
        sandbox.swap(source)
        results = sandbox.map("shown", [()] * 2) + sandbox.map("shown", [()], audit=True)
        assert list(map(without_addresses, results)) == [expected] * 3
        return expected

    return compare


@pytest.mark.parametrize("name", PROGRAMS)
def test_programs(compare, name):
    if (needs := re.search(r"\(3\.(\d+)\)", name)) and sys.version_info < (3, int(needs[1])):
        pytest.skip("syntax of a later Python")
    assert compare(PROGRAMS[name] + "\ndef shown():\n    return repr(f('a b'))") not in ("None", "False")


@pytest.mark.parametrize("expression", read("expressions.txt").splitlines(), ids=lambda text: ascii(text[:30]))
def test_expressions(compare, expression):
    """A line with several values gives them. A line with one value raises an error, which the code can catch."""
    shown = compare(IMPORTS + CATCHING.format(expression))
    assert not shown.startswith("raised") or "), " not in expression


SAMPLER = """
def shown():
    samples = [(), (2,), (0.5,), ("a b",), (b"YQ==",), ([3, 1, 2],), (2024, 2), ("a", "a b")]
    samples += [([1, 2], 1), ([1, 2], [2, 5])]
    found = []
    for name, value in VALUES:
        for arguments in samples if callable(value) else ():
            try:
                result = value(*copy.deepcopy(arguments))
                found.append((name, repr(list(itertools.islice(result, 5)) if hasattr(result, "__next__") else result)))
            except Exception as error:
                found.append((name, type(error).__name__))
        found.append((name, None if callable(value) else repr(sorted(value) if isinstance(value, set) else value)))
    return found
"""


@pytest.mark.parametrize("module", library.EXPORTS)
def test_every_offered_name_works_as_in_plain_python(compare, module):
    real = importlib.import_module(module)
    with warnings.catch_warnings(action="ignore"):
        names = [name for name in library.EXPORTS[module].split() if hasattr(real, name)]
    values = ", ".join(f"({name!r}, {module}.{name})" for name in names if not NOT_SAMPLED.fullmatch(name))
    compare(IMPORTS + SAMPLER.replace("VALUES", f"[{values}]"))


@pytest.mark.skipif(sys.version_info >= (3, 16), reason="the names were last read for Python 3.15")
@pytest.mark.parametrize("module", sorted(set(library.EXPORTS) - PARTLY_OFFERED))
def test_every_public_name_is_offered_or_has_an_alternative(module):
    real = importlib.import_module(module)
    public = getattr(real, "__all__", None) or [
        name for name, value in vars(real).items() if getattr(value, "__module__", module) == module
    ]
    public = [name for name in public if name[0] != "_" and not isinstance(getattr(real, name), ModuleType)]
    unlisted = {name for name in public if library.lacks(module, name) and f"{module}.{name}" not in library.WITHHELD}
    assert unlisted <= {"ZLIB_VERSION", "ZLIB_RUNTIME_VERSION", "ZLIBNG_VERSION", "bytes_", "int_", "main"}


@pytest.mark.skipif(sys.version_info >= (3, 16), reason="the names were last read for Python 3.15")
def test_every_builtin_is_offered_or_has_an_alternative(sandbox):
    names = [name for name in dir(builtins) if name.isidentifier() and name[0] != "_" and name not in library.WITHHELD]
    sandbox.swap(f"def f():\n    return len([{', '.join(names)}])")
    assert sandbox.map("f", [()]) == [len(names)]


@pytest.mark.parametrize(
    ("module", "expression"),
    [
        ("collections", "collections.Counter('aab').most_common(1)"),
        ("datetime", "datetime.datetime.strptime('2024', '%Y').strftime('%b')"),
        ("uuid", "uuid.uuid5(uuid.NAMESPACE_DNS, 'a')"),
        ("re", "'a'.encode('cp' + '1252')"),
    ],
)
def test_a_module_that_python_imports_late_is_there(module, expression):
    """Each has a worker of its own, which has imported only what the code names."""
    source = f"import {module}" + CATCHING.format(expression)
    exec(source, plain := {})
    with Sandbox(source) as sandbox:
        assert sandbox.map("shown", [()]) == [plain["shown"]()] and "raised" not in plain["shown"]()


def test_annotations_may_name_anything(sandbox):
    source = """import dataclasses
@dataclasses.dataclass
class C:
    a: Undefined[int]
    b: os._Environ = 2
def f(text: pathlib.Path) -> eval:
    total: Missing = C(1).b
    return total"""
    sandbox.swap(source)
    assert sandbox.map("f", [("",)]) == [2]
