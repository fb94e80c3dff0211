"""Waiting that Ctrl-C can end. Python joins a thread pool's threads at exit, however long they block."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


def in_background(function: Callable[[], T]) -> Future[T]:
    """Calls `function` in a thread of its own, which does not keep the program from ending."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(function())
        except BaseException as error:  # raised again in whoever waits
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
