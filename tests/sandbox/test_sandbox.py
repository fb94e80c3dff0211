import os
import signal
import socket
import subprocess
import sys
import threading
import time
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from conftest import write
from selfverify_sandbox import connection, process, wire
from selfverify_sandbox.host import Failed, LayerWarning, Limits, Refused, Sandbox, probe

linux = pytest.mark.skipif(sys.platform != "linux", reason="a layer of the Linux kernel")
QUICK = Limits(seconds=0.3)


def run(source, *arguments, audit=True, **options):
    with Sandbox(source, **options) as sandbox:
        return sandbox.map("f", [arguments], audit=audit)[0]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("while True: pass", "time limit"),
        ("9**9**9", "time limit"),
        ("re.match('(a+)+$', 'a' * 60 + 'b')", "time limit"),
        pytest.param("'a' * 10**10", "memory", marks=linux),
        ("sum(range(10**12))", "time limit"),  # no signal reaches this loop, so its worker is killed
        ("f(True)", "RecursionError"),
        ("return 'a' * 2**21", "limit"),
        ("raise SystemExit", "SystemExit"),
    ],
)
def test_a_runaway_call_costs_only_itself(line, cause):
    with Sandbox(f"import re\ndef f(bad):\n    if bad:\n        {line}\n    return 1", limits=QUICK) as sandbox:
        before, failed, after = sandbox.map("f", [(False,), (True,), (False,)])
    assert (before, after) == (1, 1) and cause in failed.reason and not failed


@linux
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
@pytest.mark.parametrize("calls", [1, 3])
def test_a_worker_killed_from_outside_costs_no_result(monkeypatch, how, calls):
    # The call, the next start, the load after that, and the call again.
    kills, send = iter([True, True, False, True, False, False, True]), process.Process.send

    def kill_and_send(self, request, patience):
        if next(kills, False):
            self._child.send_signal(how)
        send(self, request, patience)

    with Sandbox("def f(x):\n    return x") as sandbox:
        monkeypatch.setattr(process.Process, "send", kill_and_send)
        assert sandbox.map("f", [(7,)] * calls) == [7] * calls
    assert next(kills, "all used") == "all used"


@linux
def test_code_that_kills_its_own_worker_fails():
    source = "import os\ndef f(bad):\n    return os.kill(os.getpid(), 9) if bad else 1"
    with Sandbox(source, layers=()) as sandbox:
        failed, after = sandbox.map("f", [(True,), (False,)])
    assert "crashes its worker" in failed.reason and after == 1


def test_an_endless_loop_and_a_refused_variant_leave_the_worker_running():
    with Sandbox("def f():\n    while True: pass", limits=Limits(seconds=0.05)) as sandbox:
        worker = sandbox._connection.process
        assert sandbox.map("f", [()] * 3, give_up=True) == [Failed("exceeds the time limit (timed out)")]
        with pytest.raises(Refused, match="os cannot be imported"):
            sandbox.swap("import os")
        assert sandbox.map("f", [()]) == [Failed("does not define f")]
        sandbox.swap("def f():\n    return 2")
        assert sandbox.map("f", [()]) == [2] and sandbox._connection.process is worker


class Foreign:
    pass


def test_a_degenerate_input_fails_alone():
    deep = []
    for _ in range(100_000):
        deep = [deep]
    bad = ["[" * 100_000, deep, Foreign(), threading.Lock()]
    with Sandbox("import json\ndef f(text):\n    return json.loads(text)") as sandbox:
        results = sandbox.map("f", [(text,) for value in bad for text in ("1", value, "2")])
    assert results[0::3] == [1] * 4 and results[2::3] == [2] * 4
    brackets, *others = (failed.reason for failed in results[1::3])
    assert "RecursionError" in brackets or "JSONDecodeError" in brackets
    assert all("cannot enter the sandbox" in reason for reason in others)


BUSY = "import time\ndef f(text, seconds):\n    end = time.process_time() + seconds\n"
BUSY += "    while time.process_time() < end:\n        sum(range(10_000))\n    return 1"


def test_a_large_input_earns_more_time():
    with Sandbox(BUSY, layers=[], limits=Limits(seconds=0.05)) as sandbox:
        small, large, after = sandbox.map("f", [("a", 0.3), ("a" * 10**6, 0.3), ("a", 0)])
    assert "time limit" in small.reason and (large, after) == (1, 1)


def test_giving_up_on_slow_calls_allows_for_their_size():
    with Sandbox(BUSY, layers=[], limits=Limits(seconds=0.03)) as sandbox:
        assert sandbox.map("f", [("a" * 10**5, 0.01)] * 60, give_up=True) == [1] * 60
        *done, last = sandbox.map("f", [("a", 0.01)] * 60, give_up=True)
    assert set(done) == {1} and "over many calls" in last.reason


def test_large_batches_fit_in_a_workers_memory():
    """Apart, the texts are larger than the memory; a shared one would be too, if it were copied for each call."""
    source = "def f(words, text):\n    words.append(1)\n    return len(words) + len(text)"
    with Sandbox(source, limits=Limits(memory=128 << 20)) as sandbox:
        assert sandbox.map("f", [([], "a" * 10**7)] * 10_000, give_up=True) == [10**7 + 1] * 10_000
        assert sandbox.map("f", [([], f"{n:1000000}") for n in range(100)]) == [10**6 + 1] * 100


def test_an_old_worker_is_replaced_within_a_batch(monkeypatch):
    monkeypatch.setattr(connection, "RETIRE_SECONDS", 0.3)
    with Sandbox(BUSY.replace("return 1", "import os; return os.getpid()"), layers=[]) as sandbox:
        workers = sandbox.map("f", [("", 0.05)] * 14)
    assert all(isinstance(pid, int) for pid in workers) and len(set(workers)) > 1


@linux
def test_a_worker_that_gets_no_core_is_not_failed():
    with Sandbox("def f():\n    return 1", limits=Limits(seconds=0.1, wall_seconds=0.2)) as sandbox:
        worker = sandbox._connection.process._child
        worker.send_signal(signal.SIGSTOP)
        threading.Timer(1.5, worker.send_signal, [signal.SIGCONT]).start()
        assert sandbox.map("f", [()], give_up=True) == [1]


def test_the_parent_alone_ends_a_worker_that_stops_its_timers():
    source = "import signal\ndef f():\n    signal.setitimer(1, 0), signal.setitimer(2, 0)\n    while True: pass"
    assert "time limit" in run(source, layers=[], limits=Limits(seconds=0.1, wall_seconds=0.2)).reason


@linux
def test_a_forked_child_has_its_own_worker():
    script = """import os, sys
from selfverify_sandbox.host import Sandbox
box = Sandbox("import os\\ndef f():\\n    return os.getpid()", layers=[])
before = box.map("f", [()])
for use in (True, False):
    box._turn.acquire()  # as another thread would, in the middle of a call
    if os.fork() == 0:
        (own,) = box.map("f", [()]) if use else [0]
        box.close()
        sys.exit(not isinstance(own, int) or [own] == before)
    box._turn.release()
    print(os.wait()[1], box.map("f", [()]) == before, flush=True)"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120)
    assert done.stdout.split() == ["0", "True"] * 2, done.stderr


def test_the_probe_makes_a_call():
    health = probe()
    assert health.problem is None and health.layers["policy"]
    assert set(health.missing) == {layer for layer, in_force in health.layers.items() if not in_force}


def start_workers_after(monkeypatch, code):
    command = [part.replace("from selfverify", f"{code}; from selfverify") for part in process._command()]
    monkeypatch.setattr(process, "_command", lambda: command)


@linux
def test_a_layer_that_fails_to_start_is_reported(monkeypatch):
    start_workers_after(monkeypatch, "sys.modules['pyseccomp'] = None")
    with pytest.warns(LayerWarning, match="without its seccomp layer.*pyseccomp"), Sandbox("") as sandbox:
        assert "seccomp" not in sandbox.layers
    health = probe()
    assert "seccomp" in health.failed and "pyseccomp" in health.missing["seccomp"] and health.problem is None


def test_the_probe_reports_a_worker_that_cannot_run_code(monkeypatch):
    start_workers_after(monkeypatch, "sys.modules['_strptime'] = None")
    assert "_strptime" in probe().problem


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
    "junk",
    [
        b"cos\nsystem\n(S'x'\ntR.\n",
        b'[[{"eval":"1"}],null,null,true,0.0]\n',
        b"[" * 99999 + b"\n",
        b"[[1,1,1],null,null,true,0.0]\n",
        b"x" * 2**21,
    ],
    ids=["a pickle", "an unknown tag", "brackets", "too many results", "too long"],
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
print(box._connection.process._child.pid, flush=True)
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
        worker = sandbox._connection.process
        assert sandbox.map("f", [()] * 3000) == [1] * 3000 and sandbox._connection.process is worker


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
