"""Work on a stream concurrently, keeping its order and holding only a window of it in memory."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from typing import Protocol, TypeVar

from selfverify._internal.background import in_background
from selfverify.errors import SelfverifyError

T = TypeVar("T")
R = TypeVar("R", covariant=True)

AHEAD = 8  # items for each thread that may finish while an earlier one is still awaited


class Pending(Protocol[R]):
    def done(self) -> bool: ...

    def result(self) -> R: ...


def in_order(started: Iterable[Pending[R]], window: int) -> Iterator[R]:
    """`started` is lazy, and no more than `window` of its jobs are started ahead of the one that is awaited."""
    waiting: deque[Pending[R]] = deque()
    jobs = iter(started)
    while True:
        try:
            waiting.append(next(jobs))
        except StopIteration:
            break
        except SelfverifyError:  # the input broke off, and what came before still counts
            yield from (job.result() for job in waiting)
            raise
        while waiting and (len(waiting) >= window or waiting[0].done()):
            yield waiting.popleft().result()
    yield from (job.result() for job in waiting)


def in_threads(function: Callable[[T], R], items: Iterable[T], threads: int, slow: Callable[[T], bool]) -> Iterator[R]:
    """Only the `slow` items are worth a thread. Ctrl-C does not wait for one that is stuck."""
    free = threading.Semaphore(threads)

    def start(item: T) -> Future[R]:
        if not slow(item):
            done: Future[R] = Future()
            done.set_result(function(item))
            return done
        free.acquire()
        started = in_background(lambda: function(item))
        started.add_done_callback(lambda _: free.release())
        return started

    return in_order(map(start, items), AHEAD * threads)
