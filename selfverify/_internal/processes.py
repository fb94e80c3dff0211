"""Worker processes on this machine, of which any may be killed at the cost of a retry."""

import multiprocessing
import os
import queue
import shutil
import signal
import tempfile
import threading
import uuid
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from selfverify.errors import VerifierError

TRIES = 3


class RetryingPool:
    """An executor gives up all its work when one process dies, so each process has an executor of its own."""

    def __init__(self, workers: int) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="selfverify-"))
        self._threads = ThreadPoolExecutor(workers)
        self._idle: queue.SimpleQueue[ProcessPoolExecutor] = queue.SimpleQueue()
        self._closed = False
        for _ in range(workers):
            self._idle.put(self._executor())

    def _executor(self) -> ProcessPoolExecutor:
        """Its process starts with its first task."""
        spawn = multiprocessing.get_context("spawn")
        return ProcessPoolExecutor(1, spawn, initializer=_end_with_parent, initargs=(self._folder,))

    def submit(self, function: Callable[..., bytes], *arguments: Any) -> Future[bytes]:
        return self._threads.submit(self._run, function, arguments)

    def _run(self, function: Callable[..., bytes], arguments: tuple[Any, ...]) -> bytes:
        executor, reply = self._idle.get(), self._folder / uuid.uuid4().hex
        try:
            for _ in range(TRIES):
                try:
                    executor.submit(_reply_by_file, reply, function, arguments).result()
                    return reply.read_bytes()
                except BrokenExecutor:
                    executor.shutdown()
                    if self._closed:
                        break
                    executor = self._executor()
        finally:
            reply.unlink(missing_ok=True)
            self._idle.put(executor)
        raise VerifierError(
            f"A worker process died {TRIES} times on the same records, so the rest were not read. It may be out of "
            'memory, or a script that uses workers lacks the guard: if __name__ == "__main__".'
        )

    def close(self) -> None:
        self._closed = True
        self._threads.shutdown(cancel_futures=True)
        while not self._idle.empty():
            self._idle.get().shutdown()
        shutil.rmtree(self._folder, ignore_errors=True)


# What follows runs in the workers.


def _reply_by_file(reply: Path, function: Callable[..., bytes], arguments: tuple[Any, ...]) -> None:
    """An executor waits for ever for the rest of a long reply whose sender was killed, so its replies stay short."""
    reply.write_bytes(function(*arguments))


def _end_with_parent(folder: Path) -> None:
    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            shutil.rmtree(folder, ignore_errors=True)
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it with no traceback
    threading.Thread(target=watch, daemon=True).start()
