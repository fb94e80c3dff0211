"""The worker process: locks itself down, then loads code and answers batches of calls. `wire` has the formats."""

import ast
import gc
import os
import pickle
import signal
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

from selfverify_sandbox import environment, library, lockdown, wire
from selfverify_sandbox.incidents import OUT_OF_MEMORY, TIMED_OUT, incidents, stop
from selfverify_sandbox.limits import COMPILE_SECONDS, START_SECONDS, Limits
from selfverify_sandbox.program import Program
from selfverify_sandbox.timer import CallTimer

_LONGEST_REASON = 1000


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # as an exception, it would be blamed on the code
    setup = pickle.loads(wire.next_request(sys.stdin.buffer))
    lockdown.die_with_parent(setup["parent"])
    worker = Worker(setup["limits"], restricted="policy" in setup["layers"])
    worker.answer(lambda: _lock_down, [(setup,)], seconds=START_SECONDS)
    gc.freeze()  # the modules stay for good, so collections need not visit them
    while request := wire.next_request(sys.stdin.buffer):
        worker.serve(request)


def _lock_down(setup: dict[str, Any]) -> dict[str, tuple[str, bool]]:
    os.environ.clear()  # Python itself may have set a locale variable
    warnings.simplefilter("ignore")
    sys.stdout = None  # what a library prints must not pass for a reply
    ast.unparse(ast.Pass())  # since Python 3.14, its first use imports a module
    if "policy" not in setup["layers"]:
        environment.preload(setup["modules"])
        return lockdown.lock_down(setup["layers"], setup["limits"].memory)
    environment.prepare(setup["modules"])
    finder = environment.LateImports(tried=setup["modules"])
    missing = lockdown.lock_down(setup["layers"], setup["limits"].memory)
    sys.meta_path[:] = [finder]
    return missing


class Worker:
    def __init__(self, limits: Limits, *, restricted: bool) -> None:
        self._limits, self._restricted = limits, restricted
        self._program: Program | None = None
        self._unsent: list[str] = []
        self._unsent_bytes = self._sent_calls = 0
        self._last_reply = time.process_time()
        self._timer = CallTimer(calls_done=lambda: self._sent_calls + len(self._unsent))

    def serve(self, data: bytes) -> None:
        try:
            request = pickle.loads(data)
        except BaseException as error:
            _, missing_module = incidents.take_failure()
            self._send(wire.UNREADABLE + f" ({missing_module or type(error).__name__})", missing_module, is_last=True)
            return
        match request:
            case ("load", source):
                self.answer(lambda: self._load, [(source,)], seconds=COMPILE_SECONDS)
            case ("call", name, batch, audit, give_up):
                program, seconds = self._program, self._limits.for_request(len(batch), len(data))
                assert program
                self.answer(lambda: program.caller(name, audit=audit), batch, seconds=seconds, give_up=give_up)

    def _load(self, source: str) -> list[str]:
        if self._program:
            self._program.close()
        self._program = Program(source, restricted=self._restricted)
        self._timer.start(self._limits.seconds)
        return self._program.start()

    def answer(
        self,
        get_function: Callable[[], Callable[..., Any]],
        batch: Sequence[tuple[Any, ...]],
        *,
        seconds: float,
        give_up: bool = False,
    ) -> None:
        """Reply with the outcome of each call, in as few lines as keep the parent informed."""
        self._sent_calls = 0
        self._timer.start(seconds)
        is_last = False
        while not is_last:
            failure = None
            try:
                self._call_until_incident(get_function(), islice(batch, self._sent_calls, None))
            except BaseException as error:
                failure = _reason(error)
            noticed, missing_module = incidents.take_failure()
            failure = noticed or failure
            done = self._sent_calls + len(self._unsent) + bool(failure)
            # The parent may grant more time or a module, so it decides how to go on after those two.
            is_last = done == len(batch) or bool(failure and (give_up or missing_module or failure == TIMED_OUT))
            if is_last:
                self._timer.stop()
            if failure == OUT_OF_MEMORY:
                gc.collect()
            self._send(failure, missing_module, is_last=is_last)

    def _call_until_incident(self, function: Callable[..., Any], waiting: Iterator[tuple[Any, ...]]) -> None:
        keep = self._unsent.append
        for arguments in waiting:
            result = function(*arguments)
            text = "true" if result is True else "false" if result is False else self._encoded(result)
            if incidents.pending:
                if not incidents.failure:
                    keep(text)
                return
            keep(text)

    def _encoded(self, result: Any) -> str:
        text = wire.dumps(result)
        if len(text) >= self._limits.output:
            stop(f"returns more than the limit of {self._limits.output:,} bytes")
        self._unsent_bytes += len(text)
        incidents.pending |= self._unsent_bytes > wire.REPLY_BYTES
        return text

    def _send(self, failure: str | None, missing_module: str | None, *, is_last: bool) -> None:
        results, now = self._unsent, time.process_time()
        self._sent_calls, self._unsent, self._unsent_bytes = self._sent_calls + len(results) + bool(failure), [], 0
        failure = failure and failure[:_LONGEST_REASON]
        data = wire.reply_line(results, failure, missing_module, is_last, max(0.0, now - self._last_reply))
        self._last_reply = now
        while data:
            data = data[os.write(1, data) :]


def _reason(error: BaseException) -> str:
    if isinstance(error, MemoryError):
        return OUT_OF_MEMORY
    line, frame = None, error.__traceback__
    while frame:
        if frame.tb_frame.f_code.co_filename == library.FILENAME:
            line = frame.tb_lineno
        frame = frame.tb_next
    if isinstance(error, SyntaxError) and line is None:
        return f"is refused: {error}"
    try:
        message = str(error)
    except BaseException:  # this can run the code's own `__str__`
        message = "(no message)"
    return f"raises {type(error).__name__}: {message}" + (f" (line {line})" if line else "")
