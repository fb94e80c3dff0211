"""No call sees what an earlier one did. Each case is first shown to leak in plain Python."""

import subprocess
import sys
from pathlib import Path

import pytest

from selfverify_sandbox.host import Sandbox

IMPORTS = """import abc, bisect, calendar, collections, copy, csv, dataclasses, decimal, difflib, enum, functools, heapq
import html.entities, io, itertools, json, operator, re, textwrap, typing, urllib.parse
"""

# The top level, and the body of f(items). Plain Python gives a second call another result than the first.
KEPT = {
    "list": ("seen = []", "seen.append(1); return len(seen)"),
    "nested": ("seen = ({'a': [0]},)", "seen[0]['a'][0] += 1; return seen[0]['a'][0]"),
    "alias": ("seen = []", "mine = seen; mine += [1]; return len(seen)"),
    "new then alias": ("seen = []", "mine = []; mine = seen; mine.append(1); return len(seen)"),
    "inside a new list": ("seen = []", "mine = [seen]; mine[0].append(1); return len(seen)"),
    "times": ("seen = [1]", "mine = seen; mine *= 2; return len(seen)"),
    "bound method": ("seen = []; add = seen.append", "add(1); return len(seen)"),
    "unbound method": ("seen = []", "list.append(seen, 1); return len(seen)"),
    "computed method": ("seen = []", "getattr(seen, 'app' + 'end')(1); return len(seen)"),
    "operator method": ("seen = {}", "seen.__setitem__(len(seen), 1); return len(seen)"),
    "heapq": ("seen = []", "heapq.heappush(seen, 1); return len(seen)"),
    "bisect": ("seen = []; from bisect import insort as put", "put(seen, 1); return len(seen)"),
    "default": ("def g(seen={}):\n    seen[len(seen)] = 1\n    return len(seen)", "return g()"),
    "keyword default": ("g = lambda *, seen=[]: seen.append(1) or len(seen)", "return g()"),
    "closure": ("def make(n=0):\n    def g():\n        nonlocal n\n        n += 1\n        return n\n    return g\ng = make()", "return g()"),  # noqa: E501
    "closed list": ("def make():\n    seen = []\n    return lambda: seen.append(1) or len(seen)\ng = make()", "return g()"),  # noqa: E501
    "partial": ("g = functools.partial(lambda seen: seen.append(1) or len(seen), [])", "return g()"),
    "function attribute": ("", "f.n = (f.n if hasattr(f, 'n') else 0) + 1; return f.n"),
    "class attribute": ("class C: n = 0", "C.n += 1; return C.n"),
    "private class list": ("class C: _seen = []", "C._seen.append(1); return len(C._seen)"),
    "inherited list": ("class C: seen = []\nclass D(C): pass\ndel C", "D.seen.append(1); return len(D.seen)"),
    "instance": ("class C: n = 0\nc = C()", "c.n += 1; return c.n"),
    "slots": ("class C: __slots__ = ('n',)\nc = C(); c.n = 0", "c.n += 1; return c.n"),
    "frozen": ("@dataclasses.dataclass(frozen=True)\nclass C: n: int\nc = C(0)", "object.__setattr__(c, 'n', c.n + 1); return c.n"),  # noqa: E501
    "factory": ("@dataclasses.dataclass\nclass C: n: int = dataclasses.field(default_factory=itertools.count().__next__)", "return C().n"),  # noqa: E501
    "named tuple default": ("class C(typing.NamedTuple): seen: list = []", "C().seen.append(1); return len(C().seen)"),
    "enum value": ("class E(enum.Enum): A = []", "E.A.value.append(1); return len(E.A.value)"),
    "enum member": ("class E(enum.Flag): A = 1; B = 2", "e = E.A | E.B; had = hasattr(e, 'n'); e.n = 1; return had"),
    "abc": ("class C(abc.ABC): pass", "had = isinstance(1, C); C.register(int); return had"),
    "iterator": ("ticks = iter(range(9))", "return next(ticks)"),
    "generator": ("ticks = (n for n in range(9))", "return next(ticks)"),
    "defaultdict": ("seen = collections.defaultdict(int)", "seen[len(seen)]; return len(seen)"),
    "deque": ("ring = collections.deque([1, 2])", "ring.rotate(); return ring[0]"),
    "stream": ("text = io.StringIO('ab')", "return text.read(1)"),
    "matcher": ("m = difflib.SequenceMatcher(None, 'a', 'a')", "r = m.ratio(); m.set_seq1('b'); return r"),
    "cached list": ("g = functools.cache(lambda: [])", "g().append(1); return len(g())"),
    "cache statistics": ("g = functools.lru_cache(lambda: 1)", "g(); return g.cache_info().hits"),
    "dispatch": ("g = functools.singledispatch(lambda x: 0)", "n = g(1); g.register(int, lambda x: 1); return n"),
    "decimal precision": ("decimal.getcontext().prec = 5", "decimal.getcontext().prec += 1; return str(1 / decimal.Decimal(3))"),  # noqa: E501
    "decimal flags": ("", "had = decimal.getcontext().flags[decimal.Inexact]; 1 / decimal.Decimal(3); return had"),
    "decimal template": ("", "c = decimal.BasicContext; c.prec += 1; return c.prec"),
    "first weekday": ("", "n = calendar.firstweekday(); calendar.setfirstweekday(6); return n"),
    "csv dialect": ("", "n = len(csv.list_dialects()); csv.register_dialect('mine'); return n"),
    "library table": ("", "html.entities.html5.popitem(); return len(html.entities.html5)"),
    "library cache": ("", "urllib.parse.urlsplit('//a'); return urllib.parse.urlsplit.cache_info().hits"),
    "shared argument": ("", "items.append(1); return len(items)"),
    "inside a shared argument": ("", "items[0]['n'] += 1; return items[0]['n']"),
}  # fmt: skip


def source(top, body):
    return f"{IMPORTS}{top}\ndef f(items):\n    {body}\n"


@pytest.fixture(scope="module")
def sandbox():
    with Sandbox(IMPORTS) as sandbox:
        yield sandbox


@pytest.fixture(scope="module")
def plain_results():
    """Of two calls of each case. They run in a process of their own, since they change the library."""
    script = f"""
import decimal
results = {{}}
for name, code in { ({name: source(*case) for name, case in KEPT.items()})!r}.items():
    decimal.setcontext(decimal.Context(flags=[]))
    exec(code, namespace := {{"__name__": "__main__"}})
    items = [{{"n": 0}}]
    results[name] = [namespace["f"](items), namespace["f"](items)]
print(results)"""
    return eval(subprocess.run([sys.executable, "-I", "-c", script], capture_output=True, check=True).stdout)


@pytest.mark.parametrize("name", KEPT)
def test_every_call_is_like_the_first(sandbox, plain_results, name):
    first, second = plain_results[name]
    assert first != second
    sandbox.swap(source(*KEPT[name]))
    calls = [([{"n": 0}],)] * 3
    assert sandbox.map("f", calls) + sandbox.map("f", calls) == [first] * 6


def test_state_that_only_long_inputs_touch_is_not_seen(sandbox):
    sandbox.swap(
        "seen = set()\ndef f(text):\n    if text in seen:\n        return False\n"
        "    if len(text) > 500:\n        seen.add(text)\n    return True"
    )
    assert sandbox.map("f", [("a",)] * 3, audit=True) + sandbox.map("f", [("a" * 501,)] * 3) == [True] * 6


def test_a_call_that_fails_leaves_nothing(sandbox):
    sandbox.swap("class C: n = 0\ndef f(divisor):\n    C.n += 1\n    return C.n / divisor")
    first, failed, last = sandbox.map("f", [(1,), (0,), (1,)])
    assert first == last == 1 and "ZeroDivisionError" in failed.reason


def test_swapped_code_sees_nothing_of_the_code_before(sandbox):
    sandbox.swap("import decimal\ndecimal.getcontext().prec = 3\ndef helper(): pass")
    sandbox.swap("import decimal\ndef f():\n    return len(str(1 / decimal.Decimal(3)))\ndef g():\n    helper()")
    assert sandbox.map("f", [()]) == [30] and "NameError" in sandbox.map("g", [()])[0].reason


@pytest.mark.parametrize(
    "name", ["list", "default", "iterator", "bound method", "closure", "class attribute", "function attribute"]
)
def test_an_audit_names_state_at_the_first_call(sandbox, name):
    sandbox.swap(source(*KEPT[name]))
    assert "keeps state between calls" in sandbox.map("f", [([],)], audit=True)[0].reason


def test_an_audit_names_a_changed_input(sandbox):
    sandbox.swap(source(*KEPT["shared argument"]))
    assert "changes its input" in sandbox.map("f", [([],)], audit=True)[0].reason


def test_a_top_level_that_no_call_can_change_runs_once(sandbox):

    top = """class E(enum.Enum): A = 1
@dataclasses.dataclass(frozen=True)
class C:
    day: typing.Optional[int] = None
    words: list[str] = dataclasses.field(default_factory=list)
class N(typing.NamedTuple): n: int = 0
class T(typing.TypedDict): n: int
TABLE = {'a': [E.A, C(), N(), decimal.Decimal(1), re.compile('a').match, functools.cache(len)]}"""
    code = source(top, "found = []; found.append(len(TABLE)); return found")
    script = f"""from selfverify_sandbox import environment, library, program
environment.prepare(library.EXPORTS)
loaded = program.Program({code!r}, restricted=True)
loaded.start()
table = loaded._namespace["TABLE"]
assert [loaded.caller("f", audit=False)([]) for _ in range(2)] == [[1], [1]]
assert loaded._namespace["TABLE"] is table"""
    package = Path(sys.modules["selfverify_sandbox"].__file__).parents[1]
    subprocess.run([sys.executable, "-c", script], check=True, cwd=package)
