"""The parent's side: load code into a worker of its own and call its functions in batches."""

import os
import threading
import warnings
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Self

from selfverify_sandbox.batches import Batches, Calls, Failed
from selfverify_sandbox.connection import Connection, LayerWarning, Refused, Unavailable
from selfverify_sandbox.limits import Limits

__all__ = ["LAYERS", "Failed", "Health", "LayerWarning", "Limits", "Refused", "Sandbox", "Unavailable", "probe"]

LAYERS = ("policy", "rlimits", "landlock", "seccomp")


class Sandbox:
    """One piece of code in a process of its own. Safe to use from several threads, and after a fork.

    `layers` exists so that tests can try each layer with the others off.
    """

    def __init__(self, source: str, *, limits: Limits | None = None, layers: Sequence[str] = LAYERS) -> None:
        self._connection = Connection(limits or Limits(), layers)
        self._turn = threading.Lock()
        _sandboxes.add(self)
        try:
            self.swap(source)
        except BaseException:
            self.close()
            raise
        self.missing_layers: dict[str, str] = self._connection.missing_layers  # with the reason for each
        self.failed_layers: tuple[str, ...] = self._connection.failed_layers  # those that this system should have
        self.layers: list[str] = ["process", *(layer for layer in layers if layer not in self.missing_layers)]

    def swap(self, source: str) -> None:
        """Put other code in place of this, to save starting a worker. It sees nothing of the code before it.

        If it is refused, the sandbox defines no function until the next swap.
        """
        with self._turn:
            self.functions: frozenset[str] = frozenset()
            if len(source) > (limit := self._connection.limits.source):
                raise Refused(f"is longer than the limit of {limit:,} characters")
            self.functions = frozenset(self._connection.load(source))

    def map(self, function: str, calls: Calls, *, audit: bool = False, give_up: bool = False) -> list[Any]:
        """The result of each call, or `Failed`. No call sees what another did, and one that fails fails alone.

        `audit` also fails a call that changes its arguments or keeps state. With `give_up`, the list ends at the first
        call that fails, or once the calls together have taken far longer than their number and size explain.
        """
        with self._turn:
            if function not in self.functions:
                return [Failed(f"does not define {function}")] * len(calls)
            return Batches(self._connection, function, calls, audit=audit, give_up=give_up).run()

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


_sandboxes: weakref.WeakSet[Sandbox] = weakref.WeakSet()


def _renew_locks() -> None:
    """A thread that held one at the fork does not exist in the child."""
    for sandbox in _sandboxes:
        sandbox._turn = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_locks)


@dataclass(frozen=True)
class Health:
    layers: dict[str, bool]  # whether each is in force
    missing: dict[str, str]  # why, for each that is not
    failed: tuple[str, ...]  # those of them that this system should have
    problem: str | None  # why a real call did not work


_PROBE = """
import re
from dataclasses import dataclass
from datetime import date, datetime

@dataclass
class Stay:
    start: date

def first_day(text):
    if found := re.search(r"\\d+ \\w+ \\d{4}", text):
        return Stay(datetime.strptime(found[0], "%d %B %Y").date()).start
"""


def probe() -> Health:
    """Start a worker, make a call, and say what works."""
    layers = ("process", *LAYERS)
    try:
        with warnings.catch_warnings(action="ignore", category=LayerWarning), Sandbox(_PROBE) as sandbox:
            (result,) = sandbox.map("first_day", [("since 29 February 2024",)])
    except (Refused, Unavailable) as error:
        problem = str(error) if isinstance(error, Unavailable) else f"The test code {error}"
        return Health(dict.fromkeys(layers, False), {}, (), problem)
    outcome = result.reason if isinstance(result, Failed) else f"returns {result!r}"
    return Health(
        layers={layer: layer in sandbox.layers for layer in layers},
        missing=sandbox.missing_layers,
        failed=sandbox.failed_layers,
        problem=None if result == date(2024, 2, 29) else f"The test code {outcome}",
    )
