"""What a batch through the sandbox costs, beside the bare function, for rules over records.

    python benchmarks/sandbox_rules.py RULES

RULES has a folder for each rule, with `right.py`, `test.jsonl` and perhaps `wrong*.py`. Every function must give the
same results in the sandbox as in this process, where it is also run: give it only code that you trust.
"""

import json
import re
import statistics
import sys
import time
from collections.abc import Callable
from datetime import date, datetime
from pathlib import Path
from typing import Any

import psutil

from selfverify.report.text import table
from selfverify_sandbox.host import Failed, Sandbox

BATCH = 1000
ROUNDS = 3
ROUND_SECONDS = 0.3  # the system counts another process's CPU time in hundredths

Calls = list[tuple[Any, ...]]


def typed(value: Any) -> Any:
    """Dates and times reach a verifier as objects, which cost more to send than text."""
    if isinstance(value, dict):
        return {key: typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [typed(item) for item in value]
    if isinstance(value, str) and (found := re.fullmatch(r"\d{4}-\d\d-\d\d(T\d\d:\d\d(:\d\d)?)?", value)):
        return datetime.fromisoformat(value) if found[1] else date.fromisoformat(value)
    return value


def read_calls(folder: Path) -> Calls:
    """The records, repeated. Each is parsed anew, since an object that calls share is sent only once."""
    lines = (folder / "test.jsonl").read_text(encoding="utf-8").splitlines()
    records = (json.loads(lines[at % len(lines)]) for at in range(BATCH))
    return [tuple(typed(value) for name, value in record.items() if name != "expected") for record in records]


def bare_function(file: Path) -> Callable[..., Any]:
    namespace: dict[str, Any] = {}
    exec(file.read_text(encoding="utf-8"), namespace)
    function: Callable[..., Any] = namespace[file.parent.name]
    return function


def compare_results(file: Path, calls: Calls) -> None:
    function = bare_function(file)
    with Sandbox(file.read_text(encoding="utf-8")) as sandbox:
        for arguments, result in zip(calls, sandbox.map(file.parent.name, calls, audit=True), strict=True):
            if isinstance(result, Failed) or result != function(*arguments):
                raise SystemExit(f"{file} gives {result!r} in the sandbox for {arguments!r:.200}")


def microseconds(run: Callable[[], object], workers: list[psutil.Process]) -> float:
    """Of CPU for one call, in this process and the workers together."""

    def now() -> float:
        return time.process_time() + sum(sum(worker.cpu_times()[:2]) for worker in workers)

    began, batches = now(), 0
    while now() - began < ROUND_SECONDS:
        for _ in range(5):
            run()
        batches += 5
    return (now() - began) / batches / BATCH * 1e6


def costs(file: Path, calls: Calls) -> tuple[float, float]:
    """Bare and sandboxed: the median of a few rounds, taken in turns."""
    function = bare_function(file)
    with Sandbox(file.read_text(encoding="utf-8")) as sandbox:
        workers = psutil.Process().children()
        rounds = [
            (
                microseconds(lambda: [function(*arguments) for arguments in calls], []),
                microseconds(lambda: sandbox.map(file.parent.name, calls), workers),
            )
            for _ in range(ROUNDS)
        ]
    bare, sandboxed = map(statistics.median, zip(*rounds, strict=True))
    return bare, sandboxed


def main() -> None:
    measured, compared = {}, 0
    for right in sorted(Path(sys.argv[1]).glob("*/right.py")):
        calls = read_calls(right.parent)
        for file in [right, *right.parent.glob("wrong*.py")]:
            compare_results(file, calls)
            compared += 1
        measured[right.parent.name] = costs(right, calls)
    median = statistics.median(sandboxed / bare for bare, sandboxed in measured.values())
    bare_mean, sandboxed_mean = map(statistics.fmean, zip(*measured.values(), strict=True))
    ordered = [*sorted(measured.items(), key=lambda item: item[1]), ("all together", (bare_mean, sandboxed_mean))]
    rows = [(name, f"{bare:.1f}", f"{sandboxed:.1f}", f"{sandboxed / bare:.2f}") for name, (bare, sandboxed) in ordered]
    print(table([("rule", "bare, µs a call", "sandbox", "ratio"), *rows]))
    print(f"The median ratio is {median:.2f}. {compared} functions gave the same results both ways.")


if __name__ == "__main__":
    main()
