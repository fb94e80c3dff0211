"""One worker process as its parent sees it: a pipe in, lines out, and a watchdog that kills it when it stalls."""

import contextlib
import functools
import importlib.util
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from selfverify_sandbox import wire

_START = "import sys; sys.path += sys.argv[1:]; from selfverify_sandbox.worker import main; main()"


class Died(Exception):
    """The worker is gone; the message is the cause."""


@functools.cache
def _command() -> list[str]:
    found = (importlib.util.find_spec(name) for name in ("selfverify_sandbox", "RestrictedPython", "landlock"))
    folders = [str(Path(spec.origin).parents[1]) for spec in found if spec and spec.origin]
    return [sys.executable, "-I", "-S", "-c", _START, *dict.fromkeys(folders)]


class Process:
    def __init__(self) -> None:
        self._deadline: float | None = None
        self._stalled = False
        self._stopped = threading.Event()
        started: Future[subprocess.Popen[bytes]] = Future()
        threading.Thread(target=self._watch, args=(started,), daemon=True, name="selfverify-watchdog").start()
        self._child = started.result()
        assert self._child.stdin and self._child.stdout
        self._input, self._output = self._child.stdin, self._child.stdout

    def _watch(self, started: "Future[subprocess.Popen[bytes]]") -> None:
        # Linux kills a worker when the *thread* that started it ends, so it is started by one that outlives it.
        pipe, null = subprocess.PIPE, subprocess.DEVNULL
        try:
            child = subprocess.Popen(_command(), stdin=pipe, stdout=pipe, stderr=null, env={}, start_new_session=True)
        except OSError as error:
            started.set_exception(Died(str(error)))
            return
        started.set_result(child)
        while not self._stopped.wait(0.1):
            if (deadline := self._deadline) is not None and time.monotonic() > deadline:
                self._stalled = True
                child.kill()

    @property
    def alive(self) -> bool:
        return self._child.poll() is None

    def send(self, request: Any, *, patience: float) -> None:
        data = wire.pickled(request)
        self._deadline = time.monotonic() + patience
        try:
            self._input.write(data)
            self._input.flush()
        except OSError:
            raise self._death() from None
        finally:
            self._deadline = None

    def receive(self, *, patience: float, limit: int) -> bytes:
        self._deadline = time.monotonic() + patience
        line = self._output.readline(limit + 1)
        self._deadline = None
        if line[-1:] == b"\n":
            return line
        if len(line) > limit:
            raise Died(f"writes more than the limit of {limit:,} bytes")
        raise self._death()

    def _death(self) -> Died:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._child.wait(1)
        status = self._child.returncode
        timers = [-getattr(signal, name) for name in ("SIGPROF", "SIGXCPU") if hasattr(signal, name)]
        if self._stalled or status in timers:
            return Died("exceeds the time limit (timed out)")
        return Died(f"crashes its worker (exit status {status})")

    def stop(self) -> None:
        self._child.kill()
        self._child.wait()
        self._stopped.set()
        self._output.close()
        with contextlib.suppress(OSError):
            self._input.close()
