"""Get the outcome of every call in a list, in few trips to a worker, and let a call that fails fail alone."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Any

from selfverify_sandbox import wire
from selfverify_sandbox.connection import Connection, despite_kills
from selfverify_sandbox.incidents import TIMED_OUT
from selfverify_sandbox.process import Died

_BATCH_CALLS = 256  # to begin with
_MOST_CALLS = 1024  # of small calls; after a crash, a batch is sent again call by call
_BATCH_BYTES = 512 << 10  # larger requests cost more for each byte, and a worker's memory is limited

Calls = Sequence[tuple[Any, ...]]


@dataclass(frozen=True)
class Failed:
    """Stands in for the result of a call that gave none. The reason continues "the code ...". Never true."""

    reason: str

    def __bool__(self) -> bool:
        return False


class Batches:
    """A worker answers many calls in one reply. So when it dies, or cannot read a batch, no call can be blamed yet:
    the unanswered calls are sent again one at a time, until one fails. Calls are pure, so this changes no result.
    """

    def __init__(self, connection: Connection, function: str, calls: Calls, *, audit: bool, give_up: bool) -> None:
        self._connection, self._limits = connection, connection.limits
        self._function, self._calls, self._audit, self._give_up = function, calls, audit, give_up
        self._results: list[Any] = []
        self._has_given_up = False
        self._batch_calls = _BATCH_CALLS
        self._singly_until = 0  # calls before this position are sent one at a time
        self._seconds_left, self._calls_credited = self._limits.for_any_list(), 0

    def run(self) -> list[Any]:
        while len(self._results) < len(self._calls) and not self._has_given_up:
            start = len(self._results)
            batch = self._calls[start : start + (1 if start < self._singly_until else self._batch_calls)]
            try:
                if len(batch) == 1:
                    despite_kills(partial(self._send_alone, start))
                else:
                    self._send(batch)
            except (Died, _Unreadable) as error:
                if len(batch) == 1:
                    del self._results[start:]
                    self._fail(str(error))
                    self._singly_until = 0
                else:
                    self._singly_until = start + len(batch)
        return self._results

    def _send_alone(self, position: int) -> None:
        del self._results[position:]  # what a worker said before it died
        self._send(self._calls[position : position + 1])

    def _send(self, batch: Calls) -> None:
        request = _pickled(("call", self._function, batch, self._audit, self._give_up))
        seconds = self._limits.for_request(len(batch), len(request))
        if len(request) > _BATCH_BYTES and len(batch) > 1:
            if _shrinks_by_halving(batch, len(request)):
                self._batch_calls = len(batch) // 2
                return
            self._batch_calls = 2 * len(batch)  # so that what the calls share is sent less often
        elif len(batch) == self._batch_calls and len(request) < _BATCH_BYTES // 8:
            self._batch_calls = min(2 * len(batch), _MOST_CALLS)
        end = len(self._results) + len(batch)
        with closing(self._connection.ask(request, seconds)) as replies:
            for reply in replies:
                if len(self._results) + len(reply.results) + bool(reply.failure) > end:
                    self._connection.close()
                    raise Died("sends a malformed reply")
                self._results += reply.results
                self._seconds_left -= reply.seconds
                if reply.failure and not self._connection.grant_module(reply):
                    self._take_failure(reply.failure, seconds)
                if self._give_up and self._is_too_slow():
                    self._fail("exceeds the time limit over many calls (timed out)")
                    return

    def _take_failure(self, reason: str, seconds: float) -> None:
        position = len(self._results)
        if reason.startswith(wire.UNREADABLE):
            raise _Unreadable(reason)
        if reason == TIMED_OUT and self._limits.for_request(1, self._input_bytes(position)) > seconds:
            self._singly_until = position + 1  # alone, it gets the time that its size earns
        else:
            self._fail(reason)

    def _fail(self, reason: str) -> None:
        self._results.append(Failed(reason))
        self._has_given_up = self._give_up

    def _is_too_slow(self) -> bool:
        """Inputs are measured only once the calls have been slow, since that has a cost of its own."""
        if self._has_given_up or len(self._results) == len(self._calls):
            return False
        while self._seconds_left < 0 and self._calls_credited <= len(self._results):
            self._seconds_left += self._limits.added_by_call(self._input_bytes(self._calls_credited))
            self._calls_credited += 1
        return self._seconds_left < 0

    def _input_bytes(self, position: int) -> int:
        try:
            return len(_pickled(self._calls[position : position + 1]))
        except _Unreadable:  # it fails when its turn comes
            return 0


class _Unreadable(Exception):
    """Some input of a batch cannot cross into the worker."""


def _pickled(value: Any) -> bytes:
    try:
        return wire.pickled(value)
    except RecursionError:
        raise _Unreadable(f"{wire.UNREADABLE} (it is nested too deeply)") from None
    except Exception as error:  # an object can raise anything when it is pickled
        raise _Unreadable(f"{wire.UNREADABLE} ({error})") from None


def _shrinks_by_halving(batch: Calls, size: int) -> bool:
    """It does not if its calls share one long text, which is sent once."""
    middle = len(batch) // 2
    return min(len(_pickled(batch[:middle])), len(_pickled(batch[middle:]))) < 0.75 * size
