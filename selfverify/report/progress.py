"""Live progress on stderr: a table or a bar in a terminal, plain lines elsewhere."""

from __future__ import annotations

import functools
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from rich import progress as bars
from rich.console import Console
from rich.live import Live
from rich.table import Table
from rich.text import Text

from selfverify.report.text import counted, printable

if TYPE_CHECKING:
    from selfverify.synthesis.sampler import Progress

SLOW_SECONDS = 5
_STYLES = {"waiting": "dim", "working": "yellow", "accepted": "green", "failed": "red"}


@contextmanager
def synthesis_progress() -> Iterator[tuple[Callable[[Progress], None], Callable[[Any], Any]]]:
    """Gives a function that shows progress, and a decorator for one that needs the terminal to itself."""
    console = Console(stderr=True)
    new_live = functools.partial(
        Live, console=console, auto_refresh=False, redirect_stdout=False, redirect_stderr=False
    )
    live = new_live()
    steps: dict[str, Progress] = {}

    def update(progress: Progress) -> None:
        if not progress.counterexample and progress.step in steps and console.is_terminal:
            progress = progress.model_copy(update={"counterexample": steps[progress.step].counterexample})
        steps[progress.step] = progress
        has_begun = live.is_started or progress.tries or progress.is_stage
        if console.is_terminal and has_begun:
            live.start()  # not before the first replies, so that a download keeps its own progress bar
            live.update(_table(list(steps.values()), console.height - 3), refresh=True)
        elif line := _line(progress):
            print(printable(line), file=sys.stderr, flush=True)

    def paused(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
        def call(argument: Any) -> Any:
            nonlocal live
            live.stop()
            live = new_live()  # the old one would draw over what is typed now
            return function(argument)

        return call

    try:
        yield update, paused
    finally:
        live.stop()


def _line(progress: Progress) -> str | None:
    if progress.state != "working":
        return None
    if progress.is_stage:
        return f"{progress.step}."
    if not progress.tries:
        return f"Asking the model for code: {progress.step}."
    last = f" The last failure: {progress.counterexample:.300}" if progress.counterexample else ""
    return f"Asking again, after {counted(progress.tries, 'sample')}.{last}"


@contextmanager
def if_slow(line: str) -> Iterator[None]:
    """Says what is being done, once it has taken a few seconds."""
    timer = threading.Timer(SLOW_SECONDS, print, [printable(line)], {"file": sys.stderr, "flush": True})
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _table(steps: list[Progress], height: int) -> Table:
    table = Table(box=None, expand=True)
    for heading in ("step", "state", "samples"):
        table.add_column(heading, no_wrap=True)
    table.add_column("last failure", no_wrap=True, ratio=1)
    begun = sum(step.state != "waiting" for step in steps)
    for step in steps[max(0, begun - height) :][:height]:
        failure = Text(printable(" ".join((step.counterexample or "").split())), "dim")
        table.add_row(
            Text(step.step),
            Text(step.state.replace("accepted", "done"), _STYLES[step.state]),
            str(step.tries or ""),
            failure,
        )
    return table


@contextmanager
def counting(total: int | None) -> Iterator[Callable[[], None]]:
    """A bar in a terminal; elsewhere, a line every half minute."""
    console = Console(stderr=True)
    columns = (bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeElapsedColumn(), bars.TimeRemainingColumn())
    bar = bars.Progress(*columns, console=console, transient=True, redirect_stdout=False)
    task, done, reported = bar.add_task("", total=total), 0, time.monotonic()

    def advance() -> None:
        nonlocal done, reported
        done += 1
        if console.is_terminal:
            bar.start()  # not before the first result, so that a download keeps its own progress bar
            bar.update(task, completed=done)
        elif time.monotonic() - reported > 30:
            reported = time.monotonic()
            print(f"{done} of {total or '?'} done", file=sys.stderr, flush=True)

    try:
        yield advance
    finally:
        bar.live.stop()
