"""What a batch of verdicts costs beside the bare function, and how `score` grows with its file.

    python benchmarks/scoring.py RULES [--only batch|growth]

RULES has a folder for each rule, with rule.txt, examples.jsonl, test.jsonl and right.py. That code is run outside the
sandbox too, so it must be trusted. Times are CPU time, of this process and its sandbox together. If the package
if-verifiable is installed, IFEval's own checkers are timed on the rules that they have.
"""

import argparse
import contextlib
import importlib.util
import itertools
import json
import runpy
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import psutil

import selfverify
from selfverify.report.text import table
from selfverify.specs.records import read_arguments

BATCH_ROWS = 1000
ROUNDS, ROUND_SECONDS = 3, 0.4  # the fastest round counts. A child's CPU time is read in steps of 0.01 s
Record = dict[str, Any]

# For a rule: IFEval's checker, and the record's field for each of its settings.
IFEVAL = {
    "banned_words": ("keywords:forbidden_words", {"forbidden_words": "banned"}),
    "ends_with": ("startend:end_checker", {"end_phrase": "phrase"}),
    "has_title": ("detectable_format:title", {}),
    "in_quotes": ("startend:quotation", {}),
    "keyword_count": ("keywords:frequency", {"keyword": "keyword", "frequency": "n", "relation": "relation"}),
    "placeholders": ("detectable_content:number_placeholders", {"num_placeholders": "n"}),
    "repeats_request": ("combination:repeat_prompt", {"prompt_to_repeat": "request"}),
}


def test_lines(folder: Path, count: int) -> Iterator[str]:
    lines = [line + "\n" for line in (folder / "test.jsonl").read_text(encoding="utf-8").split("\n") if line.strip()]
    return itertools.islice(itertools.cycle(lines), count)


def write_spec(folder: Path, root: Path) -> None:
    rule = (folder / "rule.txt").read_text(encoding="utf-8")
    selfverify.new_spec(folder.name, rule=rule, examples=folder / "examples.jsonl", root=root)


def microseconds(work: Callable[[], object]) -> float:
    """For each row of a batch."""
    children = psutil.Process().children()

    def used() -> float:
        return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in children)

    def one_round() -> float:
        began, batches = used(), 0
        while (spent := used() - began) < ROUND_SECONDS:
            for _ in range(5):
                work()
            batches += 5
        return spent / batches / BATCH_ROWS * 1e6

    return min(one_round() for _ in range(ROUNDS))


def ifeval_microseconds(name: str, records: list[Record]) -> float | None:
    if name not in IFEVAL or not importlib.util.find_spec("if_verifiable"):
        return None
    from if_verifiable.ifeval import INSTRUCTION_DICT

    instruction, settings = IFEVAL[name]

    def check(record: Record) -> Any:
        checker = INSTRUCTION_DICT[instruction](instruction)
        checker.build_description(**{setting: record[field] for setting, field in settings.items()})
        return checker.check_following(record["reply"])

    return microseconds(lambda: list(map(check, records)))


def batch_costs(folder: Path, root: Path) -> tuple[float, float, float, float | None]:
    """The bare function and the sandbox on typed arguments; `batch` and IFEval's checker on the records."""
    records = list(map(json.loads, test_lines(folder, BATCH_ROWS)))  # no two share a string, which pickle would spot
    function = runpy.run_path(str(folder / "right.py"))[folder.name]
    with selfverify.load(folder.name, verifier=folder / "right.py", root=root) as rule:
        if [verdict.passed for verdict in rule.batch(records)] != [record["expected"] for record in records]:
            sys.exit(f"{folder.name}: the verdicts differ from the labels")
        calls = [read_arguments(rule.grader.rule, record) for record in records]
        return (
            microseconds(lambda: list(itertools.starmap(function, calls))),
            microseconds(lambda: rule.grader.verifier.attempt(folder.name, calls)),
            microseconds(lambda: rule.batch(records)),
            ifeval_microseconds(folder.name, records),
        )


def batches(folders: list[Path], root: Path) -> str:
    rows: list[tuple[object, ...]] = [("rule", "bare µs", "sandbox µs", "batch µs", "batch / bare", "IFEval µs")]
    costs = [batch_costs(folder, root) for folder in folders]
    for folder, (bare, sandbox, batch, ifeval) in zip(folders, costs, strict=True):
        shown = (f"{value:.1f}" if value else None for value in (bare, sandbox, batch, batch / bare, ifeval))
        rows.append((folder.name, *shown))
    ratios = [batch / bare for bare, _, batch, _ in costs]
    together = sum(cost[2] for cost in costs) / sum(cost[0] for cost in costs)
    return (
        f"{table(rows)}\n\nbatch / bare: {together:.2f} over all the rows together, median "
        f"{statistics.median(ratios):.1f}; at most 2 for {sum(ratio <= 2 for ratio in ratios)} of {len(ratios)} rules"
    )


def run_score(folder: Path, count: int, root: Path, *options: str) -> tuple[float, float]:
    """CPU seconds, and the peak MiB of the command and its children."""
    with (root / "rows.jsonl").open("w", encoding="utf-8") as file:
        file.writelines(test_lines(folder, count))
    command = [sys.executable, "-m", "selfverify", "score", "rows.jsonl", "-c", folder.name, *options]
    before, peak = sum(psutil.Process().cpu_times()[2:4]), 0
    process = psutil.Popen([*command, "--verifier", str(folder / "right.py")], cwd=root, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with contextlib.suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(member.memory_info().rss for member in [process, *process.children(recursive=True)]))
        time.sleep(0.05)
    if process.returncode:
        sys.exit(f"selfverify score exited with {process.returncode}")
    return sum(psutil.Process().cpu_times()[2:4]) - before, peak / 2**20


def growth(folders: list[Path], sizes: list[int], root: Path) -> str:
    rows: list[tuple[object, ...]] = [("rule", "--out", "rows", "CPU s", "MiB", "time, times", "memory, times")]
    for folder, out in itertools.product(folders, (None, "scored.jsonl")):
        runs = [run_score(folder, size, root, "--workers", "1", *(("--out", out) if out else ())) for size in sizes]
        for size, (seconds, memory) in zip(sizes, runs, strict=True):
            ratios = f"{seconds / runs[0][0]:.1f}", f"{memory / runs[0][1]:.2f}"
            rows.append((folder.name, out, size, f"{seconds:.1f}", round(memory), *ratios))
    return table(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rules", type=Path)
    parser.add_argument("--only", choices=("batch", "growth"))
    parser.add_argument("--grow", nargs="+", default=["refund", "banned_words"], metavar="RULE")
    parser.add_argument("--sizes", type=int, nargs="+", default=[30_000, 300_000])
    options = parser.parse_args()
    folders = sorted(path.parent.resolve() for path in options.rules.glob("*/right.py"))
    with tempfile.TemporaryDirectory() as scratch:
        for folder in folders:
            write_spec(folder, Path(scratch))
        if options.only != "growth":
            print(batches(folders, Path(scratch)), end="\n\n", flush=True)
        if options.only != "batch":
            print(growth([folder for folder in folders if folder.name in options.grow], options.sizes, Path(scratch)))


if __name__ == "__main__":
    main()
