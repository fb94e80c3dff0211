"""The CPU limit on each call of a batch, at no cost for a call that is quick."""

import signal
import time
from collections.abc import Callable
from typing import Any

from selfverify_sandbox.incidents import TIMED_OUT, incidents, stop

_HAS_TIMERS = hasattr(signal, "setitimer")  # on Windows, the parent's watchdog is the only limit
_LONGEST_TICK = 0.1
_GRACE_SECONDS = 0.5


class CallTimer:
    """One timer ticks, and stops a call that it has seen run for too long, which leaves the worker usable.

    A tick waits for a running C function. So a second timer, which each tick winds up again, has no handler: if it
    runs out, the kernel ends the process.
    """

    def __init__(self, calls_done: Callable[[], int]) -> None:
        self._calls_done = calls_done
        self._is_running = False
        if _HAS_TIMERS:
            signal.signal(signal.SIGVTALRM, self._tick)

    def start(self, seconds: float) -> None:
        self._seconds, self._call, self._since, self._is_running = seconds, -1, 0.0, True
        if _HAS_TIMERS:
            interval = min(seconds / 4, _LONGEST_TICK)
            signal.setitimer(signal.ITIMER_VIRTUAL, interval, interval)
            signal.setitimer(signal.ITIMER_PROF, seconds + _GRACE_SECONDS)

    def stop(self) -> None:
        self._is_running = False
        if _HAS_TIMERS:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            signal.setitimer(signal.ITIMER_PROF, 0)

    def _tick(self, *_: Any) -> None:
        if not self._is_running:
            return
        if (call := self._calls_done()) != self._call:
            self._call, self._since = call, time.process_time()
            incidents.pending = True  # so that the worker sends what it has, and its parent sees progress
            signal.setitimer(signal.ITIMER_PROF, self._seconds + _GRACE_SECONDS)
        elif time.process_time() - self._since >= self._seconds:
            stop(TIMED_OUT)
