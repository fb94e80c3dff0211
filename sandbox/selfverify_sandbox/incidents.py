"""What the sandbox noticed during the present call. It is kept here, where no `except` or `finally` can undo it."""

import sys
from types import FrameType
from typing import NoReturn

from selfverify_sandbox.library import FILENAME

OUT_OF_MEMORY = "runs out of memory (MemoryError)"
TIMED_OUT = "exceeds the time limit (timed out)"


class Stop(BaseException):
    """Unwinds a call that has already failed."""


class Incidents:
    def __init__(self) -> None:
        self.pending = False  # the one flag that the worker reads after each call
        self.failure: str | None = None  # continues "the code ..."
        self.missing_module: str | None = None
        self.loaded_objects: frozenset[int] = frozenset()  # the ids of what the code's top level made
        self.wrote_to_loaded_object = False

    def take_failure(self) -> tuple[str | None, str | None]:
        """The failure and the missing module, if any, which are then forgotten."""
        taken = self.failure, self.missing_module
        self.pending, self.failure, self.missing_module = False, None, None
        return taken


incidents = Incidents()


def stop(reason: str) -> NoReturn:
    """Fail the present call, whatever it does next."""
    incidents.pending, incidents.failure = True, incidents.failure or reason
    raise Stop


def refuse(advice: str) -> NoReturn:
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code.co_filename != FILENAME:
        frame = frame.f_back
    stop(f"is refused: Line {frame.f_lineno}: {advice}" if frame else f"is refused: {advice}")


def before_handling() -> None:
    """Runs before each `except`, `finally` and `__exit__`, so that hitting a limit never looks like bad input."""
    error = sys.exception()
    if isinstance(error, BaseExceptionGroup):  # as `except*` presents it
        error = MemoryError() if error.subgroup(MemoryError) else None
    if incidents.failure or isinstance(error, MemoryError):
        stop(OUT_OF_MEMORY)
