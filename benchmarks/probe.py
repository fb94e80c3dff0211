"""How often `probe` shows a checker's reported mistake, and how many of its findings are true.

    python benchmarks/probe.py FOLDER [--only 1-8] [--right] [--model-command CMD] [--verbose]

Each folder inside FOLDER has rule.txt, examples.jsonl, checker.py, mended.py (the same with only the reported mistake
put right) and right.py (the judge). --right probes right.py, where every finding counts as a false alarm.
"""

import argparse
import runpy
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from selfverify.api.probing import probe
from selfverify.llm import connect
from selfverify.review.probe.findings import Finding


class Measured(NamedTuple):
    rank: int | None  # of the first finding that shows the reported mistake
    findings: int
    true: int
    seconds: float
    requests: int


def verdict(folder: Path, file: str, finding: Finding) -> Any:
    if finding.kind == "hang" and file != "right.py":
        return "hangs"
    try:
        return bool(runpy.run_path(str(folder / file))[folder.name](**finding.args))
    except Exception:
        return "raises"


def measure(folder: Path, options: argparse.Namespace) -> Measured:
    file, started = "right.py" if options.right else "checker.py", time.perf_counter()
    command = options.model_command
    with connect(options.model, command=command, timeout=3000) if command else nullcontext() as model:
        result = probe(
            f"{folder / file}:{folder.name}", folder / "examples.jsonl", rule=folder / "rule.txt", model=model
        )
        requests = model.usage.calls + model.usage.cached if model else 0
    seconds, rank, true, lines = time.perf_counter() - started, None, 0, []
    for number, finding in enumerate(result.findings, 1):
        got, mended, right = (verdict(folder, each, finding) for each in (file, "mended.py", "right.py"))
        is_true, shows = right is finding.expected and got != right, got not in (mended, right)
        true += is_true
        rank = rank or (number if shows else None)
        lines.append(
            f"    {'shows' if shows else 'true' if is_true else 'FALSE':5} {finding.why} {finding.args!r:.230}"
        )
    summary = (
        f"{folder.name:22} shown at {rank or '-':>2}  true {true}/{len(lines)}  {seconds:.1f} s  {requests} requests"
    )
    print("\n".join([summary, *(lines if options.verbose else [])]), flush=True)
    return Measured(rank, len(lines), true, seconds, requests)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="1-999", help="a range of positions, in alphabetical order")
    parser.add_argument("--right", action="store_true")
    parser.add_argument("--model")
    parser.add_argument("--model-command")
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()
    first, last = map(int, options.only.split("-"))
    folders = sorted(path for path in options.folder.iterdir() if path.is_dir())[first - 1 : last]
    with ThreadPoolExecutor(len(folders) if options.model_command else 1) as pool:
        all_ = list(pool.map(lambda folder: measure(folder, options), folders))
    shown = sum(each.rank is not None and each.rank <= 10 for each in all_)
    print(
        f"Shown among the first 10: {shown} of {len(all_)}. With a finding: {sum(each.findings > 0 for each in all_)}. "
        f"True: {sum(each.true for each in all_)} of {sum(each.findings for each in all_)}. "
        f"At most {max(each.seconds for each in all_):.1f} s and {max(each.requests for each in all_)} requests."
    )


if __name__ == "__main__":
    main()
