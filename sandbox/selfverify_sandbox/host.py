"""The parent's side: load code into a worker of its own and call its functions in batches."""

import os
import threading
import time
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from selfverify_sandbox import wire
from selfverify_sandbox.process import Died, Process

LAYERS = ("policy", "rlimits", "landlock", "seccomp")
_BATCH = 1024
_START_SECONDS = 60
_RETIRE_SECONDS = 120  # of work; well inside a worker's lifetime CPU limit


@dataclass(frozen=True)
class Limits:
    seconds: float = 1.0  # of CPU, for one call
    wall_seconds: float = 5.0
    memory: int = 512 << 20
    source: int = 256 << 10
    output: int = 1 << 20


@dataclass(frozen=True)
class Failed:
    """Stands in for the result of a call that gave none. The reason continues "the code ...". Never true."""

    reason: str

    def __bool__(self) -> bool:
        return False


class Refused(Exception):
    """The code cannot be loaded. The message continues "the code ..."."""


class Unavailable(Exception):
    """No worker can be started on this system."""


class Sandbox:
    """One piece of code in a process of its own. Thread-safe.

    `layers` exists so that tests can try each layer with the others off.
    """

    def __init__(self, source: str, *, limits: Limits | None = None, layers: Sequence[str] = LAYERS) -> None:
        self._source, self._limits, self._wanted = source, limits or Limits(), list(layers)
        if len(source) > self._limits.source:
            raise Refused(f"is longer than the limit of {self._limits.source:,} characters")
        self._turn = threading.Lock()
        self._start()

    def _start(self) -> None:
        setup = vars(self._limits) | {"source": self._source, "layers": self._wanted, "parent": os.getpid()}
        try:
            self._process = Process()
            self._stop = weakref.finalize(self, self._process.stop)
            self._process.send(setup, patience=_START_SECONDS)
            applied = self._receive(_START_SECONDS)
        except Died as error:
            raise Unavailable(f"The sandbox worker did not start: {error}") from None
        self.layers: list[str] = ["process", *(name for name in self._wanted if name in ("policy", *applied))]
        self._worked = 0.0
        self._load()

    def _load(self) -> None:
        try:
            self._process.send(("load", self._source), patience=self._limits.wall_seconds)
            names = self._receive(self._limits.wall_seconds)
        except Died as error:
            names = Failed(str(error))
        if not (isinstance(names, list) and all(isinstance(name, str) for name in names)):
            self._stop()
            raise Refused(names.reason if isinstance(names, Failed) else "sends a malformed reply")
        self.functions: frozenset[str] = frozenset(names)

    def swap(self, source: str) -> None:
        """Load a variant of the code into the same process, to save starting one. For trusted code only."""
        with self._turn:
            self._source = source
            self._load() if self._process.alive else self._start()

    def _receive(self, patience: float) -> Any:
        line = self._process.receive(patience=patience, limit=self._limits.output)
        if line == b"+true\n":
            return True
        try:
            value = wire.loads(line[1:].decode("ascii"))
        except ValueError:
            raise Died("sends a malformed reply") from None
        return value if line[:1] == b"+" else Failed(str(value))

    def map(
        self, function: str, calls: Sequence[tuple[Any, ...]], *, audit: bool = False, give_up: bool = False
    ) -> list[Any]:
        """The result of each call, or `Failed`. A call that kills the worker fails alone, and the worker is replaced.

        `audit` also fails a call that changes its arguments or keeps state. With `give_up`, the list ends at the first
        call that fails, or once the calls have taken twice the wall-clock limit together.
        """
        if function not in self.functions:
            return [Failed(f"does not define {function}")] * len(calls)
        results: list[Any] = []
        patience = self._limits.wall_seconds
        with self._turn:
            deadline = time.monotonic() + 2 * patience
            while len(results) < len(calls):
                batch = calls[len(results) : len(results) + _BATCH]
                if not self._process.alive or self._worked > _RETIRE_SECONDS:
                    self._stop()
                    self._start()
                began = time.monotonic()
                try:
                    self._process.send(("call", function, batch, audit), patience=patience)
                    for _ in batch:
                        if give_up and time.monotonic() > deadline:
                            raise Died("exceeds the time limit over many calls (timed out)")
                        result = self._receive(patience)
                        if give_up and isinstance(result, Failed):
                            raise Died(result.reason)
                        results.append(result)
                except Died as error:
                    self._stop()
                    results.append(Failed(str(error)))
                    if give_up:
                        break
                except BaseException:  # such as Ctrl-C: unread replies must not answer later calls
                    self._stop()
                    raise
                self._worked += time.monotonic() - began
        return results

    def close(self) -> None:
        self._stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
