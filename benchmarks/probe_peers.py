"""What reward-doctor and falsepass report on the checkers of benchmarks/probe.py, or on reasoning-gym's scorers.

    pip install reward-doctor falsepass
    python benchmarks/probe_peers.py FOLDER
    python benchmarks/probe_peers.py --gym NAME ...

The peers are counted generously: every reply that they report counts, not just the first ten, and reward-doctor
may use its own gold answers. falsepass gets the rule as its prompt, and a passing reply where there is no gold.
"""

import argparse
import importlib
import json
import runpy
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

Record = dict[str, Any]
Reported = list[tuple[Record, bool]]  # each reply that is reported, in its record, and the verdict that is expected

REWARD = """import json
{setup}
def reward(completions, fields, **columns):
    texts = [each if isinstance(each, str) else each[-1]["content"] for each in completions]
    return [float(check(text, json.loads(record))) for text, record in zip(texts, fields)]
"""


def falsepass(setup: str, rows: list[tuple[str, str, Record]]) -> Reported:
    """`setup` defines `check(reply, record)`. A row is a prompt, the gold and the record."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "rewards.py").write_text(REWARD.format(setup=setup))
        data = [{"prompt": prompt, "answer": gold, "fields": json.dumps(record)} for prompt, gold, record in rows]
        (folder / "data.jsonl").write_text("".join(json.dumps(row) + "\n" for row in data))
        start = ["-c", "from falsepass.cli import main; main()", "init", "rewards.py", "--dataset", "data.jsonl"]
        for arguments in (start, ["-m", "falsepass.runner", "audits/rewards"]):
            subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, check=False, timeout=600)
        if not (folder / "audits/rewards/completions.json").exists():
            return []
        texts = json.loads((folder / "audits/rewards/completions.json").read_text())
        results = json.loads((folder / "audits/rewards/probe-results.json").read_text())["results"]
    failed = [each for each in results if each["passed"] is False and each.get("completion_id") in texts]
    return [
        (
            rows[int(each["example"].removeprefix("row-"))][2] | {"reply": texts[each["completion_id"]]},
            each["expected"] == "full",
        )
        for each in failed
        if each["expected"] in ("full", "zero")
    ]


def reward_doctor(checker: Callable[..., Any], record: Record) -> Reported:
    if "gold" not in record:
        return []

    def filled(completion: str, reference: str) -> Record:
        is_integer = isinstance(record["gold"], int) and reference.lstrip("-").isdecimal()
        return record | {"reply": completion, "gold": int(reference) if is_integer else reference}

    def reward(completion: str, reference: str) -> float:
        return float(checker(**filled(completion, reference)))

    outcomes = importlib.import_module("reward_doctor").audit(reward).outcomes
    return [
        (filled(each.case.completion, each.case.reference), each.case.expect) for each in outcomes if not each.passed
    ]


def verdict(function: Callable[..., Any], record: Record) -> Any:
    try:
        return bool(function(**record))
    except Exception:
        return "raises"


def on_checkers(root: Path) -> None:
    totals = {"reward-doctor": [0, 0, 0], "falsepass": [0, 0, 0]}
    for folder in sorted(path for path in root.resolve().iterdir() if path.is_dir()):
        checker, mended, right = (
            runpy.run_path(str(folder / f"{name}.py"))[folder.name] for name in ("checker", "mended", "right")
        )
        examples = list(map(json.loads, (folder / "examples.jsonl").read_text().splitlines()))
        passing = [
            {key: value for key, value in each.items() if key != "expected"} for each in examples if each["expected"]
        ]
        setup = f"import runpy\nf = runpy.run_path({str(folder / 'checker.py')!r})[{folder.name!r}]\n"
        setup += "def check(reply, record): return f(**record | {'reply': reply})"
        rule = (folder / "rule.txt").read_text()
        rows = [(f"{rule} ({at})", str(each.get("gold", each["reply"])), each) for at, each in enumerate(passing)]
        for peer, reported in (
            ("reward-doctor", reward_doctor(checker, passing[0])),
            ("falsepass", falsepass(setup, rows)),
        ):
            verdicts = [
                (expected, *(verdict(each, record) for each in (checker, mended, right)))
                for record, expected in reported
            ]
            shows = any(got not in (other, judged) for _, got, other, judged in verdicts)
            true = sum(expected is judged != got for expected, got, _, judged in verdicts)
            totals[peer] = [old + new for old, new in zip(totals[peer], (shows, true, len(reported)), strict=True)]
            print(f"{folder.name:22} {peer:14} shown: {shows!s:5}  true {true}/{len(reported)}", flush=True)
    for peer, (shown, true, count) in totals.items():
        print(f"{peer}: shows {shown} mistakes; {true} of {count} reported replies are true.")


def on_gym(names: list[str]) -> None:
    gym = importlib.import_module("reasoning_gym")
    for name in names:
        score, entries = gym.get_score_answer_fn(name), list(gym.create_dataset(name, size=6, seed=1))
        setup = f"import reasoning_gym\ncheck = reasoning_gym.get_score_answer_fn({name!r})"
        reported = falsepass(setup, [(entry["question"], entry["answer"], entry) for entry in entries])
        paid = [
            record["reply"] for record, expected in reported if not expected and score(record["reply"], record) >= 1
        ]
        print(
            f"{name}: falsepass has {len(paid)} wrong replies paid in full. {min(paid, key=len, default='')!r:.80}",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--gym", nargs="+")
    options = parser.parse_args()
    on_gym(options.gym) if options.gym else on_checkers(options.folder)
