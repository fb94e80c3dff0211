"""How `verify` grows with its input and its workers, how fast commands start, and whether a long report lags.

    python benchmarks/scale.py CASES.jsonl

The cases are repeated to each size. Memory is the peak of the sum over the command and all its children.
The report is timed only if `chromium` is on the PATH.
"""

import argparse
import contextlib
import itertools
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

import selfverify
from selfverify.report.text import table

COMMAND = [sys.executable, "-m", "selfverify"]
FILTER = """stage => new Promise(done => {
    const began = performance.now();
    document.querySelector(`[value=${stage}]`).click();
    requestAnimationFrame(() => setTimeout(() => done(performance.now() - began)));
})"""


def repeated(cases: Path, count: int, folder: Path) -> Path:
    lines = [line + "\n" for line in cases.read_text(encoding="utf-8-sig").split("\n") if line.strip()]
    with (path := folder / f"{count}.jsonl").open("w", encoding="utf-8") as file:
        file.writelines(itertools.islice(itertools.cycle(lines), count))
    return path


def run(*arguments: object) -> tuple[float, float]:
    """Seconds and peak MiB."""
    began, peak = time.monotonic(), 0
    process = psutil.Popen([*COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL)
    while True:
        with contextlib.suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(member.memory_info().rss for member in [process, *process.children(recursive=True)]))
        with contextlib.suppress(psutil.TimeoutExpired):
            if status := process.wait(0.2):
                sys.exit(f"selfverify {arguments[0]} exited with {status}")
            return time.monotonic() - began, peak / 2**20


def growth(cases: Path, sizes: list[int], folder: Path) -> str:
    rows: list[tuple[object, ...]] = [("workers", "cases", "cases a second", "MiB", "time, times", "memory, times")]
    paths = [repeated(cases, size, folder) for size in sizes]
    for workers in (1, 2):
        runs = [run("verify", path, "--workers", workers) for path in paths]
        for size, (seconds, memory) in zip(sizes, runs, strict=True):
            ratios = f"{seconds / runs[0][0]:.1f}", f"{memory / runs[0][1]:.2f}"
            rows.append((workers, size, round(size / seconds), round(memory), *ratios))
    return table(rows)


def starts(cases: Path, folder: Path) -> str:
    commands = {"--help": ["--help"], "verify, 5 cases": ["verify", str(repeated(cases, 5, folder))]}
    medians = {name: statistics.median(run(*command)[0] for _ in range(5)) for name, command in commands.items()}
    return table([("command", "seconds, median of 5"), *((name, f"{value:.2f}") for name, value in medians.items())])


def report(cases: Path, folder: Path, chromium: str) -> str:
    rows: list[tuple[object, ...]] = [("questions", "MB", "ms to open", "ms for the slowest filter")]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"])
        for count in (100, 3000):
            selfverify.evaluate(repeated(cases, count, folder), out=folder / "run")
            path, page = selfverify.write_report(folder / "run", folder / f"{count}.html"), browser.new_page()
            page.goto(path.as_uri())
            opened = page.evaluate("performance.now()")
            slowest = max(page.evaluate(FILTER, stage) for stage in ("wrong", "extract", "match", "right", "all"))
            rows.append((count, f"{path.stat().st_size / 1e6:.1f}", round(opened), round(slowest)))
    return table(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        print(growth(options.cases, options.sizes, Path(scratch)), end="\n\n", flush=True)
        print(starts(options.cases, Path(scratch)), end="\n\n", flush=True)
        if chromium := shutil.which("chromium"):
            print(report(options.cases, Path(scratch), chromium))


if __name__ == "__main__":
    main()
