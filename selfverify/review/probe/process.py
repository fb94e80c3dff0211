"""A user's checker in a child process, with a time limit for each call."""

import os
import re
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

from selfverify.errors import InputError
from selfverify_sandbox import wire
from selfverify_sandbox.connection import despite_kills
from selfverify_sandbox.host import Failed
from selfverify_sandbox.process import Died, Patience, Process

CALL_SECONDS = 3.0
_TARGET = re.compile(r"(.+?\.py|[\w.]+)::?(\w.*)")
_IMPORTING = Patience(working=120, asleep=120)
_FIRST_CALL_SECONDS = 20  # more, for what a checker imports or starts when it is first used
_NETWORK_SECONDS = 30  # more, for which a checker that is not confined may wait
_HOPELESS = 3  # calls that hang or end the process, with none answered
_LONGEST_REPLY = 8 << 20


class Parameter(NamedTuple):
    name: str
    kind: str  # the name of an inspect.Parameter's kind
    has_default: bool


class Call(NamedTuple):
    arguments: list[Any]
    keywords: dict[str, Any]


class CheckerProcess:
    """`target` is FILE.py:FUNCTION or MODULE:FUNCTION. A process that dies or hangs is replaced."""

    def __init__(self, target: str, *, seconds: float = CALL_SECONDS, confined: bool = True) -> None:
        if not (parts := _TARGET.fullmatch(target)):
            raise InputError(f'"{target}": expected FILE.py:FUNCTION or MODULE:FUNCTION.')
        self.place, self.name = parts.groups()
        if self.place.endswith(".py") and not Path(self.place).is_file():
            raise InputError(f"{self.place}: No such file.")
        self._patience = Patience(working=seconds, asleep=seconds + (0 if confined else _NETWORK_SECONDS))
        self._confined, self._scratch = confined, tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._process: Process | None = None
        self._deaths = 0
        self._results: dict[str, Any] = {}
        self._answered: Call | None = None  # a call that is known to end, with which a new process is warmed up
        try:
            about = self._start()
        except BaseException:
            self.close()
            raise
        self.parameters = [Parameter(*each) for each in about["parameters"]]
        self.source: str = about["source"]
        self.is_inspect_scorer: bool = about["is_inspect_scorer"]
        self.missing_layers: dict[str, str] = about["missing_layers"]

    def call(self, call: Call) -> Any:
        """What the checker returns, or `Failed`. The same call is made only once."""
        if (key := repr(call)) not in self._results:
            self._results[key] = self._result(call)
        return self._results[key]

    def _result(self, call: Call) -> Any:
        try:
            reply = despite_kills(lambda: self._ask(call))
        except Died as error:
            self._deaths += 1
            if self._deaths == _HOPELESS and not self._answered:
                raise InputError(
                    f"{self.name} answers no call: it {error}. It may need a longer --call-timeout, or --unconfined."
                ) from None
            return Failed(str(error).replace("its worker", "its process"))
        if reply.failure:
            return Failed(reply.failure)
        self._answered = self._answered or call
        return reply.results[0]

    def _ask(self, call: Call) -> wire.Reply:
        first = Patience(*(seconds + _FIRST_CALL_SECONDS for seconds in self._patience))
        if self._process is None:
            self._start()
            if self._answered:
                self._exchange(tuple(self._answered), first)
        return self._exchange(tuple(call), self._patience if self._answered else first)

    def _start(self) -> dict[str, Any]:
        command = [sys.executable, "-P", str(Path(__file__).with_name("child.py"))]
        folders = os.pathsep.join(folder for folder in sys.path if folder)
        setup = {"place": self.place, "name": self.name, "confined": self._confined, "scratch": self._scratch.name}
        try:
            self._process = Process(command, {"PYTHONHASHSEED": "0", **os.environ, "PYTHONPATH": folders})
            reply = self._exchange(setup | {"parent": os.getpid()}, _IMPORTING)
        except Died as error:
            raise InputError(f"{self.place} cannot be loaded: it {error}.") from None
        if reply.failure:
            cause = f"it {reply.failure}".removeprefix("it raises LookupError: ")
            raise InputError(f"{self.place} cannot be loaded: {cause}.")
        about: dict[str, Any] = reply.results[0]
        return about

    def _exchange(self, request: object, patience: Patience) -> wire.Reply:
        assert self._process
        try:
            self._process.send(wire.pickled(request), patience)
            return self._process.receive(patience, limit=_LONGEST_REPLY)
        except BaseException:
            self._stop()
            raise

    def _stop(self) -> None:
        if self._process:
            self._process.stop()
        self._process = None

    def close(self) -> None:
        self._stop()
        with suppress(OSError):
            self._scratch.cleanup()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
