"""What a batch of verdicts costs beside the bare function, and how `score` grows with its file.

    python benchmarks/scoring.py RULES [--only batch|growth] [--winners DIR]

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
from typing import Any, NamedTuple

import psutil

import selfverify
from selfverify.report.text import table
from selfverify_sandbox.host import Sandbox

BATCH_ROWS = 100  # about all of a rule's test records. Repeats would flatter a batch, whose equal failures share work
ROUNDS, ROUND_SECONDS = 5, 0.2  # the median round counts. A child's CPU time is read in steps of 0.01 s
Record = dict[str, Any]

# right.py has no clauses. These cost what real ones do: the rule's work once more, and three short texts.
# One of them shows the record, so that failures differ.
CLAUSES = """

def rule_clauses(*arguments):
    met = {name}(*arguments)
    return [("The first clause.", True, ""), ("The second.", True, ""), ("The third.", met, f"{{arguments[0]!s:.30}}")]
"""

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


def microseconds(works: list[Callable[[], object]]) -> list[float]:
    """Of each work, for one row of its batch. They take turns, so that a busy moment slows them all."""
    children = psutil.Process().children()

    def used() -> float:
        return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in children)

    def one_round(work: Callable[[], object]) -> float:
        began, batches = used(), 0
        while (spent := used() - began) < ROUND_SECONDS:
            for _ in range(20):
                work()
            batches += 20
        return spent / batches / BATCH_ROWS * 1e6

    rounds = [[one_round(work) for work in works] for _ in range(ROUNDS)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def ifeval_work(name: str, records: list[Record]) -> Callable[[], object] | None:
    if name not in IFEVAL or not importlib.util.find_spec("if_verifiable"):
        return None
    from if_verifiable.ifeval import INSTRUCTION_DICT

    instruction, settings = IFEVAL[name]

    def check(record: Record) -> Any:
        checker = INSTRUCTION_DICT[instruction](instruction)
        checker.build_description(**{setting: record[field] for setting, field in settings.items()})
        return checker.check_following(record["reply"])

    return lambda: list(map(check, records))


class Costs(NamedTuple):
    """Microseconds for a row."""

    bare: float  # the function in this process, on typed arguments
    sandbox: float  # the same calls in the sandbox
    batch: float  # from records to verdicts
    reasons: float  # the same, with clauses to run on each failure
    ifeval: float | None = None


def batch_costs(folder: Path, code: Path, root: Path) -> Costs:
    records = list(map(json.loads, test_lines(folder, BATCH_ROWS)))  # no two share a string, which pickle would spot
    name, defined = folder.name, runpy.run_path(str(code))
    function, added = defined[name], "" if "rule_clauses" in defined else CLAUSES.format(name=name)
    source = code.read_text(encoding="utf-8") + added
    (root / "timed.py").write_text(source, encoding="utf-8")
    with selfverify.load(name, verifier=root / "timed.py", root=root) as rule, Sandbox(source) as sandbox:
        calls = [rule.grader.rule.reader.read_one(record) for record in records]
        results = zip(rule.batch(records), itertools.starmap(function, calls), strict=True)
        if any(verdict.applies and verdict.value != bare for verdict, bare in results):
            sys.exit(f"{name}: the verdicts differ from the bare function's")
        works: list[Callable[[], object] | None] = [
            lambda: list(itertools.starmap(function, calls)),
            lambda: sandbox.map(name, calls),
            lambda: rule.batch(records, reasons=False),
            lambda: rule.batch(records),
            ifeval_work(name, records),
        ]
        return Costs(*microseconds([work for work in works if work]))


def batches(folders: list[Path], winners: Path | None, root: Path) -> str:
    rows: list[tuple[object, ...]] = [("rule", *(f"{name} µs" for name in Costs._fields), "batch / bare")]
    codes = [winners / folder.name / "verifier.py" if winners else folder / "right.py" for folder in folders]
    costs = [batch_costs(folder, code, root) for folder, code in zip(folders, codes, strict=True)]
    for folder, cost in zip(folders, costs, strict=True):
        rows.append((folder.name, *(value and f"{value:.1f}" for value in (*cost, cost.batch / cost.bare))))
    lines = [table(rows), ""]
    for way in ("sandbox", "batch", "reasons"):
        ratios = [getattr(cost, way) / cost.bare for cost in costs]
        together = sum(getattr(cost, way) for cost in costs) / sum(cost.bare for cost in costs)
        lines.append(
            f"{way} / bare: {together:.2f} over all the rows together, median {statistics.median(ratios):.1f}; "
            f"at most 2 for {sum(ratio <= 2 for ratio in ratios)} of {len(ratios)} rules"
        )
    return "\n".join(lines)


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
    parser.add_argument("--winners", type=Path, help="a `generated` folder, whose code is timed in place of right.py")
    parser.add_argument("--grow", nargs="+", default=["refund", "banned_words"], metavar="RULE")
    parser.add_argument("--sizes", type=int, nargs="+", default=[20_000, 200_000])
    options = parser.parse_args()
    folders = sorted(path.parent.resolve() for path in options.rules.glob("*/right.py"))
    with tempfile.TemporaryDirectory() as scratch:
        for folder in folders:
            write_spec(folder, Path(scratch))
        if options.only != "growth":
            print(batches(folders, options.winners, Path(scratch)), end="\n\n", flush=True)
        if options.only != "batch":
            print(growth([folder for folder in folders if folder.name in options.grow], options.sizes, Path(scratch)))


if __name__ == "__main__":
    main()
