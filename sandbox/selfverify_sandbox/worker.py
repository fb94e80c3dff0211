"""The worker process: loads one piece of code, then answers batches of calls with one line for each call.

Requests are pickles from the parent, which is trusted. Replies are `+` and a `wire` value, or `-` and a reason.
"""

import io
import os
import pickle
import signal
import sys
from collections.abc import Callable
from typing import Any, cast

from selfverify_sandbox import library, lockdown, policy, state, wire


def main() -> None:
    requests = cast(io.BufferedReader, sys.stdin.buffer)
    setup = pickle.load(requests)
    lockdown.die_with_parent(setup["parent"])
    library.preload(setup["source"])
    os.environ.clear()  # Python itself may have set a locale variable
    worker = Worker(setup["seconds"], setup["output"])
    _send("+" + wire.dumps(lockdown.lock_down(setup["layers"], setup["memory"])))
    while requests.peek(1):
        match pickle.load(requests):
            case ("load", source):
                _send(worker.attempt(worker.load, (source, "policy" in setup["layers"])))
            case ("call", function, batch, audit):
                worker.run(function, batch, audit)


def _send(line: str) -> None:
    data = (line + "\n").encode("ascii")
    while data:
        data = data[os.write(1, data) :]


class Worker:
    def __init__(self, seconds: float, output: int) -> None:
        self._seconds, self._output = seconds, output
        self._namespace: dict[str, Any] = {}

    def load(self, source: str, restricted: bool) -> list[str]:
        """The names of the functions that the code defines."""
        self._namespace = library.namespace() if restricted else {"__name__": library.MODULE_NAME}
        exec(policy.compile_restricted(source) if restricted else source, self._namespace)
        return [name for name, value in self._namespace.items() if callable(value)]

    def run(self, name: str, batch: list[tuple[Any, ...]], audit: bool) -> None:
        function = self._audited(name) if audit else self._namespace[name]
        for arguments in batch:
            _send(self.attempt(function, arguments))

    def _audited(self, name: str) -> Callable[..., Any]:
        holders = state.holders(self._namespace)
        before = state.snapshot(holders)

        def call(*arguments: Any) -> Any:
            own = pickle.loads(pickle.dumps(arguments))
            result = self._namespace[name](*own)
            if own != arguments:
                raise _Impure("changes its input. Work on a copy")
            if (after := state.snapshot(holders)) != before:
                changed = next(key for key in after if after[key] != before.get(key))
                raise _Impure(f'keeps state between calls in "{changed}". Use local variables')
            return result

        return call

    def attempt(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> str:
        if hasattr(signal, "setitimer"):  # with no handler the kernel ends the process, even inside a C call
            signal.setitimer(signal.ITIMER_PROF, self._seconds)
        try:
            reply = "+" + wire.dumps(function(*arguments))
            if len(reply) < self._output:
                return reply
            reason = f"returns more than the limit of {self._output:,} bytes"
        except BaseException as error:
            reason = _reason(error)
        finally:
            if hasattr(signal, "setitimer"):
                signal.setitimer(signal.ITIMER_PROF, 0)
        return "-" + wire.dumps(reason[:1000])


class _Impure(Exception):
    pass


def _reason(error: BaseException) -> str:
    if isinstance(error, _Impure):
        return str(error)
    if isinstance(error, SyntaxError):
        return f"is refused: {error}"
    if isinstance(error, MemoryError):
        return "runs out of memory (MemoryError)"
    line, frame = None, error.__traceback__
    while frame:
        if frame.tb_frame.f_code.co_filename == policy.FILENAME:
            line = frame.tb_lineno
        frame = frame.tb_next
    return f"raises {type(error).__name__}: {error}" + (f" (line {line})" if line else "")
