"""A worker that holds one piece of code, and is replaced whenever it dies, grows old or lacks a module."""

import os
import warnings
import weakref
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from selfverify_sandbox import library, wire
from selfverify_sandbox.limits import COMPILE_SECONDS, RETIRE_SECONDS, START_SECONDS, TRIES, Limits
from selfverify_sandbox.process import Died, Killed, Patience, Process, next_process

T = TypeVar("T")


class Refused(Exception):
    """The code cannot be loaded. The message continues "the code ..."."""


class Unavailable(Exception):
    """No worker can be started on this system."""


class LayerWarning(RuntimeWarning):
    """A layer that this system should have did not start, so the sandbox is weaker than it could be."""


def despite_kills(work: Callable[[], T]) -> T:
    """Does `work` again if its worker is killed. Code that kills its own worker does so every time."""
    for _ in range(TRIES - 1):
        with suppress(Killed):
            return work()
    return work()


class Connection:
    def __init__(self, limits: Limits, layers: Sequence[str]) -> None:
        self.limits, self._layers = limits, list(layers)
        self.missing_layers: dict[str, str] = {}  # with the reason for each
        self.failed_layers: tuple[str, ...] = ()  # those of them that this system should have
        self.process: Process | None = None
        self._modules: set[str] = set()  # what a worker imports before it is locked down
        self._source = ""

    def load(self, source: str) -> list[str]:
        """The names of the functions that the code defines."""
        self._source = source
        while True:
            try:
                reply = despite_kills(self._send_source)
            except Died as error:
                raise Refused(str(error)) from None
            if not self.grant_module(reply):
                break
        match reply.results:
            case [list(names)] if all(isinstance(name, str) for name in names):
                return names
        raise Refused(reply.failure or "sends a malformed reply")

    def ask(self, request: bytes, seconds: float) -> Generator[wire.Reply, None, None]:
        """The replies to a request in which each call may take `seconds`. Raises Died.

        They end early if the worker has grown old.
        """
        if not self._is_usable():
            try:
                self.load(self._source)
            except Refused as error:  # it loaded before, so only this request fails
                self.close()
                raise Died(str(error)) from None
        return self._replies(request, seconds)

    def grant_module(self, reply: wire.Reply) -> bool:
        """If all that failed was an import after lockdown, arrange for a worker that has the module."""
        module = reply.missing_module
        if module is None or module in self._modules or not library.may_load(module):
            return False
        self._modules.add(module)
        self.close()
        return True

    def close(self) -> None:
        if self.process:
            self._stop()

    def _is_usable(self) -> bool:
        return self.process is not None and self.process.alive and self._seconds_worked < RETIRE_SECONDS

    def _send_source(self) -> wire.Reply:
        if not self._is_usable():
            try:
                despite_kills(self._start)
            except Died as error:
                self.close()
                raise Unavailable(f"The sandbox worker did not start: it {error}") from None
        return self._only_reply(wire.pickled(("load", self._source)), COMPILE_SECONDS + self.limits.seconds)

    def _start(self) -> None:
        self.close()
        self._modules |= library.likely_imports(self._source)
        setup = {"limits": self.limits, "modules": sorted(self._modules), "layers": self._layers, "parent": os.getpid()}
        self.process = next_process()
        self._stop = weakref.finalize(self, self.process.stop)
        self._seconds_worked = 0.0
        reply = self._only_reply(wire.pickled(setup), START_SECONDS)
        if reply.failure:
            raise Died(reply.failure)
        self._note_layers(reply.results[0])

    def _note_layers(self, missing: dict[str, Any]) -> None:
        self.missing_layers = {layer: reason for layer, (reason, _) in missing.items()}
        self.failed_layers = tuple(layer for layer, (_, is_expected) in missing.items() if is_expected)
        for layer in self.failed_layers:
            message = f"The sandbox runs without its {layer} layer, which failed to start: {self.missing_layers[layer]}"
            warnings.warn(message, LayerWarning, stacklevel=1)  # from one place, so that it is shown once

    def _only_reply(self, request: bytes, seconds: float) -> wire.Reply:
        replies = self._replies(request, seconds)
        try:
            return next(replies)
        finally:
            replies.close()

    def _replies(self, request: bytes, seconds: float) -> Generator[wire.Reply, None, None]:
        assert self.process
        patience = Patience(working=seconds + self.limits.wall_seconds, asleep=self.limits.wall_seconds)
        is_last = False
        try:
            self.process.send(request, patience)
            while not is_last and self._seconds_worked < RETIRE_SECONDS:
                reply = self.process.receive(patience, limit=self.limits.output + 2 * wire.REPLY_BYTES)
                self._seconds_worked += reply.seconds
                is_last = reply.is_last
                yield reply
        finally:
            if not is_last:  # after a death, Ctrl-C or a change of mind, unread replies must not answer later calls
                self.close()
