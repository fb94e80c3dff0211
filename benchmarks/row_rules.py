"""Do verifiers written from a data set's prompts agree with its own checkers, and more often than a model judge?

    python benchmarks/row_rules.py DATA FOLDER --model-command CMD --judge-command CMD

DATA has replies.jsonl (id, prompt, reply) and labels.jsonl (id, expected, kinds). The verifiers are written in FOLDER
from the prompts alone. The judge is asked about each reply, and sees no code. An error counts as a disagreement.
"""

import argparse
import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import selfverify
from selfverify.api.sets import synthesize_rows
from selfverify.llm import Client, Message, Request

JUDGE = """A model was given this prompt, and gave this reply.

<prompt>
{prompt}
</prompt>

<reply>
{reply}
</reply>

Does the reply strictly meet every requirement that the prompt puts on its form, such as length, words and layout?
Do not judge how well it does the task. Give your reason in a sentence, then end with PASS or FAIL."""


def read(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def judged(judge: Client, row: dict[str, Any]) -> bool | None:
    request = Request(messages=(Message(role="user", content=JUDGE.format(**row)),), max_tokens=2000)
    words = re.findall(r"\b(PASS|FAIL)\b", judge.complete(request)[0].text)
    return words[-1] == "PASS" if words else None


def report(method: str, verdicts: list[bool | None], labels: list[bool]) -> None:
    def agreed(*wanted: bool) -> str:
        pairs = [verdict is label for verdict, label in zip(verdicts, labels, strict=True) if label in wanted]
        return f"{sum(pairs)} of {len(pairs)}"

    print(f"{method}: {agreed(True, False)}; passes {agreed(True)}; failures {agreed(False)}")
    print(f"  no verdict: {verdicts.count(None)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model-command", required=True)
    parser.add_argument("--judge-command")
    parser.add_argument("--set-aside", action="append", default=[])
    options = parser.parse_args()

    rows, known = read(options.data / "replies.jsonl"), {row["id"]: row for row in read(options.data / "labels.jsonl")}
    labels = [known[row["id"]]["expected"] for row in rows]
    prompts = options.folder / "prompts.jsonl"
    options.folder.mkdir(parents=True, exist_ok=True)
    prompts.write_text("".join(json.dumps({"prompt": row["prompt"]}) + "\n" for row in rows), encoding="utf-8")

    with selfverify.connect("large-model", command=options.model_command, timeout=3000) as model:
        result = synthesize_rows(
            "rows", model, examples=prompts, column="prompt", set_aside=options.set_aside, root=options.folder
        )
        print(result.summary(), f"Writing: {model.usage}", sep="\n", flush=True)
        if not result.locked:
            return
        with selfverify.load("rows", root=options.folder, model=model) as verifier:
            verdicts = verifier.batch(rows)
        print(f"Writing and scoring: {model.usage}")
    report("verifiers", [None if verdict.error else verdict.passed for verdict in verdicts], labels)
    for row, verdict, label in zip(rows, verdicts, labels, strict=True):
        if verdict.error or verdict.passed != label:
            print(f"  {row['id']} {known[row['id']]['kinds']} labelled {label}, {verdict}"[:400], flush=True)

    if options.judge_command:
        with selfverify.connect("large-model", command=options.judge_command, timeout=3000) as judge:
            opinions = list(ThreadPoolExecutor(16).map(lambda row: judged(judge, row), rows))
        report("judge", opinions, labels)
        pairs = [
            (not v.error and v.passed == want, o is want) for v, o, want in zip(verdicts, opinions, labels, strict=True)
        ]
        print(f"Only the verifiers agree: {pairs.count((True, False))}. Only the judge: {pairs.count((False, True))}.")


if __name__ == "__main__":
    main()
