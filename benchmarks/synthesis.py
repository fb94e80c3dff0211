"""Does synthesis find a winner, in how many samples, and what would examples alone have let through?

    python benchmarks/synthesis.py --seeds 101 102 103 --whole

Each seed runs in a scratch folder with empty caches; only the model's weights are shared.
"""

import argparse
import json
import os
import shutil
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import selfverify
from selfverify._internal.base import cache_folder
from selfverify.report.text import table


def run(options: argparse.Namespace, seed: int, **more: Any) -> dict[str, Any]:
    weights, label = cache_folder() / "models", f"{'whole' if more else 'rules'}-{seed}"
    weights.mkdir(exist_ok=True)
    root = options.out / label
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "models").symlink_to(weights)
        os.environ["SELFVERIFY_CACHE"] = scratch
        began, outcome, steps = time.monotonic(), "winner", {}
        with selfverify.connect(options.model, base_url=options.base_url, progress=True) as model:
            try:
                selfverify.synthesize(
                    options.constraint,
                    model,
                    seed=seed,
                    root=root,
                    progress=lambda p: steps.update({p.step: p}),
                    **more,
                )
            except selfverify.SynthesisError as error:
                outcome = "no winner"
                print(error)
        shutil.copy(Path(scratch, "replies.sqlite"), options.out / f"{label}.sqlite")
        os.environ["SELFVERIFY_CACHE"] = str(weights.parent)
    row = {
        "run": label,
        "outcome": outcome,
        "samples": sum(step.tries for step in list(steps.values())[:-2]),
        "generated tokens": model.usage.completion_tokens,
        "minutes": round((time.monotonic() - began) / 60, 1),
    }
    print(json.dumps(row), flush=True)
    return row


def by_rule(transcripts: Iterable[Path]) -> str:
    counts: dict[str, Counter[str]] = {}
    for path in transcripts:
        for record in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
            if "code" in record:
                for row in (record["rule"], "all"):
                    counts.setdefault(row, Counter()).update(
                        {
                            "samples": 1,
                            "right": not record["failure"],
                            "pass the examples": record["passed_examples"],
                            "of those, refused": bool(record["passed_examples"] and record["failure"]),
                        }
                    )
    counts["all"] = counts.pop("all", Counter())
    return table([("rule", *counts["all"]), *((rule, *map(int, count.values())) for rule, count in counts.items())])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--constraint", default="time")
    parser.add_argument("--seeds", type=int, nargs="*", default=[101, 102, 103])
    parser.add_argument("--whole", action="store_true", help="also run --whole with the first seed's token count")
    parser.add_argument("--model")
    parser.add_argument("--base-url")
    parser.add_argument("--out", type=Path, default=Path("build/synthesis"), help="where winners and replies are kept")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    rows = [run(options, seed) for seed in options.seeds]
    median = statistics.median(row["samples"] for row in rows)
    if options.whole:
        rows.append(
            run(options, options.seeds[0], whole=True, max_samples=1000, max_tokens=rows[0]["generated tokens"])
        )
    print(table([tuple(rows[0]), *(tuple(row.values()) for row in rows)]))
    print(f"\nMedian samples, rule by rule: {median}\n")
    print(by_rule(options.out.glob(f"rules-*/generated/{options.constraint}/transcript.jsonl")))


if __name__ == "__main__":
    main()
