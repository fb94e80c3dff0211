import os
import socket
import subprocess
import sys
import threading
import time
from datetime import date, datetime, timedelta, timezone
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from conftest import write
from selfverify_sandbox import wire
from selfverify_sandbox.host import Failed, Limits, Refused, Sandbox

linux = pytest.mark.skipif(sys.platform != "linux", reason="a layer of the Linux kernel")
QUICK = Limits(seconds=0.3)


def run(source, *arguments, audit=True, **options):
    with Sandbox(source, **options) as sandbox:
        return sandbox.map("f", [arguments], audit=audit)[0]


ORDINARY = '''
"""A docstring."""
from __future__ import annotations
import datetime as dt, math, re
import collections.abc
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, Optional, TypedDict

__all__ = ["f"]
_YEAR: re.Pattern[str] = re.compile(r"\\d+")
Day = Optional[dt.date]
WEIGHTS = {"a": [1, 2]}

class Time(TypedDict, total=False):
    start: Day

class Pair(NamedTuple):
    left: int
    right: int = 2

@dataclass(frozen=True)
class Span:
    days: int

    @property
    def weeks(self) -> float:
        return self.days / 7

@lru_cache(maxsize=None)
def _double(_value: int, /, *rest: Any, **more: Any) -> int:
    return _value * 2

def f(text: str) -> list[Any]:
    counts: dict[str, int] = defaultdict(int)
    for _, word in enumerate(text.split()):
        counts[word] += 1
    total = 0
    def add(amount):
        nonlocal total
        total += amount
    first, *others = map(int, _YEAR.findall(text))
    add(_double(*[first]))
    match {"a": others}:
        case {"a": [int(second), *_]}:
            add(second)
    try:
        raise ValueError("no")
    except ValueError as error:
        print(type(error).__name__)
    day = dt.datetime.strptime("2024-02-29", "%Y-%m-%d").date()
    return [dict(counts), f"{total:03}", "{0}-{x}".format(1, x=2), day, day.strftime("%b"), math.floor(Span(15).weeks),
            Pair(1).right, Counter("aab").most_common(1), getattr(day, "year"), hasattr(day, "hour"), sum(WEIGHTS["a"])]

if __name__ == "__main__":
    import sys
    sys.exit(f(input()))
'''


def test_ordinary_python_passes():
    expected = [{"3": 2, "x": 1}, "009", "1-2", date(2024, 2, 29), "Feb", 2, 2, [("a", 2)], 2024, False, 3]
    assert run(ORDINARY, "3 x 3") == expected


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("import os", "Allowed modules"),
        ("import time", "Allowed modules"),
        ("from operator import attrgetter", "Choose from"),
        ("open('x')", "open is not available"),
        ("eval('1')", "eval is not available"),
        ("().__class__", "private"),
        ("(x for x in []).gi_frame", "private"),
        ("__import__('os')", "reserved"),
        ("_getattr_ = 1", "reserved"),
        ("from datetime import date; date.today()", "clock"),
        ("global x", "state between calls"),
        ("async def g(): pass", "not supported"),
        ("return (", "Line 2"),
    ],
)
def test_the_policy_alone_refuses_with_advice(line, advice):
    with pytest.raises(Refused, match=advice):
        Sandbox(f"def f():\n    {line}\n", layers=["policy"])


@pytest.mark.parametrize(
    "expression",
    [
        "datetime.sys",
        "re.functools",
        "getattr((), '__cla' + 'ss__')",
        "getattr(datetime.date, 'to' + 'day')()",
        "'{0.__class__}'.format(1)",
        "str.format('{0.__class__}', 1)",
        "type(int)",
        "datetime.date(2000, 1, 1).yeer",
    ],
)
def test_the_policy_alone_guards_at_run_time(expression):
    result = run(f"import datetime, re\ndef f():\n    return str({expression})", layers=["policy"])
    assert isinstance(result, Failed)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def f(x):\n    x.append(1)", "changes its input"),
        ("seen = []\ndef f(x):\n    seen.append(1)", "keeps state"),
        ("def f(x, seen={}):\n    seen[1] = 1", "keeps state"),
        ("ticks = iter(range(9999))\ndef f(x):\n    next(ticks)", "keeps state"),
        ("add = [].append\ndef f(x):\n    add(1)", "keeps state"),
        ("class C:\n    seen = []\ndef f(x):\n    C.seen.append(1)", "keeps state"),
        (
            "def g():\n    n = 0\n    def f(x):\n        nonlocal n\n        n += 1\n    return f\nf = g()",
            "keeps state",
        ),
        ("def f(x):\n    f.count = 1", "attributes can be set only"),
    ],
)
def test_impurity_is_found_at_the_first_call(source, cause):
    assert cause in run(source, []).reason


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("while True: pass", "time limit"),
        ("9**9**9", "time limit"),
        ("re.match('(a+)+$', 'a' * 60 + 'b')", "time limit"),
        pytest.param("'a' * 10**10", "memory", marks=linux),
        ("f(True)", "RecursionError"),
        ("return 'a' * 2**21", "limit"),
        ("raise SystemExit", "SystemExit"),
    ],
)
def test_a_runaway_call_costs_only_itself(line, cause):
    with Sandbox(f"import re\ndef f(bad):\n    if bad:\n        {line}\n    return 1", limits=QUICK) as sandbox:
        before, failed, after = sandbox.map("f", [(False,), (True,), (False,)])
    assert (before, after) == (1, 1) and cause in failed.reason and not failed


def test_limits_on_loading():
    with pytest.raises(Refused, match="time limit"):
        Sandbox("while True: pass", limits=QUICK)
    with pytest.raises(Refused, match="longer than"):
        Sandbox("#" * 300_000)


def test_the_parent_alone_ends_a_worker_that_sleeps():
    result = run("import time\ndef f():\n    time.sleep(60)", layers=[], audit=False, limits=Limits(wall_seconds=0.5))
    assert "time limit" in result.reason


@linux
def test_the_process_alone_inherits_nothing(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    with write("mine.txt", "x").open() as file:
        os.set_inheritable(file.fileno(), True)
        seen = "dict(os.environ), open('/proc/self/environ').read(), os.listdir('/proc/self/fd')"
        source = f"import os\ndef f():\n    return {seen}"
        assert run(source, layers=[], audit=False) == ({}, "", ["0", "1", "2", "3"])  # 3 is the listing itself


@linux
@pytest.mark.parametrize("layers", [[], ["landlock"], ["seccomp"]])
def test_each_kernel_layer_alone_denies_files(layers):
    secret, made = write("secret.txt", "hidden").resolve(), Path("made.txt").resolve()
    with Sandbox("def f(path, mode):\n    return open(path, mode).read()", layers=layers) as sandbox:
        if not set(layers) <= set(sandbox.layers):
            pytest.skip("this kernel lacks the layer")
        read, _ = sandbox.map("f", [(str(secret), "r"), (str(made), "w+")])
    assert (read == "hidden", made.exists()) == (not layers, not layers)


@linux
@pytest.mark.parametrize("layers", [[], ["seccomp"]])
def test_seccomp_alone_denies_sockets_and_processes(layers):
    source = """import posix, sys
def connect(port):
    libc = sys.modules["ctypes"].CDLL(None)
    address = (2).to_bytes(2, sys.byteorder) + port.to_bytes(2, "big") + bytes([127, 0, 0, 1]) + bytes(8)
    return libc.connect(libc.socket(2, 1, 0), address, 16) == 0
def fork():
    return bool(posix.fork() or posix._exit(0))
"""
    with socket.create_server(("127.0.0.1", 0)) as listener, Sandbox(source, layers=layers) as sandbox:
        if not set(layers) <= set(sandbox.layers):
            pytest.skip("this system lacks seccomp")
        assert sandbox.map("connect", [(listener.getsockname()[1],)]) == [not layers]
        assert bool(sandbox.map("fork", [()])[0]) == (not layers)


@linux
def test_rlimits_alone_bound_memory_and_file_size():
    assert "memory" in run("def f():\n    bytes(10**9)", layers=["rlimits"]).reason
    path = Path("made.txt").resolve()
    run("def f(path):\n    with open(path, 'w') as file:\n        file.write('x')", str(path), layers=["rlimits"])
    assert path.read_text() == ""


@pytest.mark.parametrize(
    "junk", [b"cos\nsystem\n(S'x'\ntR.\n", b'+{"eval":"1"}\n', b"+" + b"[" * 99999 + b"\n", b"x" * 2**21]
)
def test_what_a_worker_sends_is_only_data(junk):
    with Sandbox(
        "import os\ndef f(junk):\n    if junk:\n        os.write(1, junk)\n    return 1", layers=[]
    ) as sandbox:
        failed, after = sandbox.map("f", [(junk,), (b"",)])
    assert isinstance(failed, Failed) and after == 1


def test_one_candidate_cannot_affect_the_next():
    assert run("import math\nmath.pi = 3\ndef f():\n    return math.pi", layers=[], audit=False) == 3
    assert run("import math\ndef f():\n    return math.pi") > 3.14


@linux
def test_no_orphan_when_the_parent_is_killed():
    script = """from selfverify_sandbox.host import *
box = Sandbox("def f():\\n    while True: pass", limits=Limits(seconds=60, wall_seconds=60))
print(box._process._child.pid, flush=True)
box.map("f", [()])"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        status = Path(f"/proc/{int(parent.stdout.readline())}/stat")
        time.sleep(0.2)
        parent.kill()
    for _ in range(100):
        try:
            if status.read_text().split()[2] == "Z":
                return
        except OSError:
            return
        time.sleep(0.1)
    pytest.fail("the worker outlived its parent")


def test_a_worker_outlives_the_thread_that_made_it():
    made = []
    thread = threading.Thread(target=lambda: made.append(Sandbox("def f():\n    return 1")))
    thread.start()
    thread.join()
    with made[0] as sandbox:
        worker = sandbox._process
        assert sandbox.map("f", [()] * 3000) == [1] * 3000 and sandbox._process is worker


plain = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text() | st.dates()
offsets = st.sampled_from([None, timezone(timedelta(0)), timezone(timedelta(hours=-3, minutes=-30))])
plain |= (st.datetimes(timezones=offsets) | st.times(timezones=offsets)).map(lambda moment: moment.replace(fold=0))


@given(st.recursive(plain, lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.text(), inner)))
def test_values_cross_the_wire_unchanged(value):
    assert repr(wire.loads(wire.dumps(value))) == repr(value)


@pytest.mark.parametrize("text", ["2024-03-01T09:30:00", "2024-03-01T09:30:00Z", "2024-03-01T09:30:00.250000+05:30"])
def test_moments_enter_and_leave_with_their_offset(text):
    moment = TypeAdapter(datetime).validate_python(text)  # its time zone is of pydantic's own class
    back, clock = run("def f(moment, clock):\n    return moment, clock", moment, moment.timetz())
    assert (back.isoformat(), clock.isoformat()) == (moment.isoformat(), moment.timetz().isoformat())
