"""One worker process as its parent sees it: a pipe in, lines out, and a watchdog that kills it when it stalls."""

import contextlib
import functools
import importlib.util
import io
import os
import signal
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from selfverify_sandbox import wire
from selfverify_sandbox.incidents import TIMED_OUT

if TYPE_CHECKING:
    import psutil

_START = "import sys; sys.path += sys.argv[1:]; from selfverify_sandbox.worker import main; main()"
_PACKAGES = ("selfverify_sandbox", "RestrictedPython", "landlock", "pyseccomp")
_IDLE = ("sleeping", "zombie")  # psutil's statuses
_LOOK_SECONDS = 0.1
_STARVED_SECONDS = 900  # after which a worker is given up even though it has had no chance to run


class Died(Exception):
    """The worker is gone; the message is the cause."""


class Killed(Died):
    """It may have been ended from outside. Only if that happens try after try is the code to blame."""


class Patience(NamedTuple):
    """How long a worker may take over one reply. Time in which it waits for a core counts toward neither."""

    working: float  # seconds of CPU
    asleep: float


@functools.cache
def _command() -> list[str]:
    folders = [
        str(Path(spec.origin).parents[1 if spec.submodule_search_locations else 0])
        for spec in map(importlib.util.find_spec, _PACKAGES)
        if spec and spec.origin
    ]
    return [sys.executable, "-I", "-S", "-c", _START, *dict.fromkeys(folders)]


class Process:
    """The sandbox's own worker, unless another `command` that speaks `wire` is given. That one may have children."""

    def __init__(self, command: list[str] | None = None, environment: dict[str, str] | None = None) -> None:
        self._command, self._environment = command or _command(), environment or {}
        self._may_have_children = command is not None
        self._awaited: Patience | None = None  # a new object for each wait
        self._stalled = False
        self._stopped = threading.Event()
        started: Future[None] = Future()
        threading.Thread(target=self._watch, args=(started,), daemon=True, name="selfverify-watchdog").start()
        started.result()

    def _launch(self) -> None:
        pipe, null = subprocess.PIPE, subprocess.DEVNULL
        with _no_fork:
            self._child = subprocess.Popen(
                self._command,
                bufsize=0,
                stdin=pipe,
                stdout=pipe,
                stderr=null,
                env=self._environment,
                start_new_session=True,
            )
            assert isinstance(self._child.stdin, io.FileIO) and isinstance(self._child.stdout, io.FileIO)
            self._input, self._output = self._child.stdin, io.BufferedReader(self._child.stdout)
            _running.add(self)

    def _watch(self, started: "Future[None]") -> None:
        # Linux kills a worker when the *thread* that started it ends, so it is started by one that outlives it.
        try:
            self._launch()
        except Exception as error:
            started.set_exception(Died(str(error)))
            return
        started.set_result(None)
        wait = None
        while not self._stopped.wait(_LOOK_SECONDS):
            if (awaited := self._awaited) is None:
                continue
            if wait is None or wait.patience is not awaited:
                wait = _Wait(self._members, awaited)
            elif wait.is_overdue() and self._awaited is awaited:
                self._stalled = True
                self._kill()

    def _members(self) -> "list[psutil.Process]":
        import psutil

        worker = psutil.Process(self._child.pid)
        return [worker, *worker.children(recursive=True)] if self._may_have_children else [worker]

    def _kill(self) -> None:
        if self._may_have_children and self._child.returncode is None:
            import psutil

            with contextlib.suppress(psutil.Error):
                for member in self._members():
                    with contextlib.suppress(psutil.Error):
                        member.kill()
        self._child.kill()

    @property
    def alive(self) -> bool:
        return self in _running and self._child.poll() is None

    def send(self, request: bytes, patience: Patience) -> None:
        self._awaited = Patience(*patience)
        try:
            unsent = memoryview(len(request).to_bytes(wire.LENGTH_BYTES) + request)
            while unsent:
                unsent = unsent[self._input.write(unsent) :]
        except OSError:
            raise self._death() from None
        finally:
            self._awaited = None

    def receive(self, patience: Patience, *, limit: int) -> wire.Reply:
        self._awaited = Patience(*patience)
        try:
            line = self._output.readline(limit + 1)
            if len(line) > limit:
                raise Died(f"writes more than the limit of {limit:,} bytes")
            if not line.endswith(b"\n"):
                raise self._death()
        finally:
            self._awaited = None
        try:
            return wire.read_reply(line)
        except ValueError:
            raise Died("sends a malformed reply") from None

    def _death(self) -> Died:
        status = self._child.wait()  # if it has only closed its pipes, the watchdog ends it
        if self._stalled or status in _statuses("SIGPROF", "SIGXCPU"):
            return Died(TIMED_OUT)
        is_explained = self._stopped.is_set() or status in _statuses("SIGABRT", "SIGSEGV", "SIGBUS", "SIGFPE", "SIGILL")
        return (Died if is_explained else Killed)(f"crashes its worker (exit status {status})")

    def stop(self) -> None:
        if self in _running:
            self._stopped.set()
            self._kill()
            self._child.wait()
            self._let_go()

    def _let_go(self) -> None:
        """Takes no lock and writes nothing, so it is also right for a forked child's copy of its parent's worker."""
        _running.discard(self)
        self._child.returncode = self._child.returncode or 0  # so that Popen never waits for it or warns of it
        self._input.close()
        self._output.raw.close()


def start_ahead() -> None:
    """Launch the next worker now, so that it starts up while this program is still importing."""
    with contextlib.suppress(Died):  # whoever needs a worker will try again, and be told why
        _ahead.append(Process())


def next_process() -> Process:
    """The worker that was started ahead, or else a new one. Neither has been sent anything."""
    with contextlib.suppress(IndexError):
        if (process := _ahead.pop()).alive:
            return process
        process.stop()
    return Process()


def _statuses(*signals: str) -> list[int]:
    return [-getattr(signal, name) for name in signals if hasattr(signal, name)]


class _Wait:
    """The watchdog's account of one wait. It counts looks, not the clock, so a suspended parent blames no one."""

    def __init__(self, members: "Callable[[], list[psutil.Process]]", patience: Patience) -> None:
        self.patience, self._members = patience, members
        self._cpu_at_first: float | None = None
        self._waited = self._asleep = 0.0

    def is_overdue(self) -> bool:
        import psutil  # slow to import, and most waits end before the first look

        self._waited += _LOOK_SECONDS
        with contextlib.suppress(psutil.Error):
            members = self._members()
            cpu = sum(sum(member.cpu_times()[:2]) for member in members)
            self._cpu_at_first = cpu if self._cpu_at_first is None else self._cpu_at_first
            self._asleep += _LOOK_SECONDS if all(member.status() in _IDLE for member in members) else 0
            if cpu - self._cpu_at_first > self.patience.working or self._asleep > self.patience.asleep:
                return True
        return self._waited > _STARVED_SECONDS


_running: weakref.WeakSet[Process] = weakref.WeakSet()
_ahead: list[Process] = []
_no_fork = threading.Lock()  # a fork in the middle of a launch would keep pipes that no Process knows of yet


def _disown_workers() -> None:
    _no_fork.release()
    for process in list(_running):
        process._let_go()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_no_fork.acquire, after_in_parent=_no_fork.release, after_in_child=_disown_workers)
