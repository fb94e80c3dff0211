"""Does a paragraph with a few records give a right verifier?

    python benchmarks/rules.py adopt RULES
    python benchmarks/rules.py write RULES --model-command CMD
    python benchmarks/rules.py write RULES --answer
    python benchmarks/rules.py write RULES --unlabelled --answer --answers 5 --model-command CMD
    python benchmarks/rules.py built-in --model-command CMD

RULES has a folder for each rule, with rule.txt, examples.jsonl, test.jsonl and right.py. `adopt` locks each right.py.
`write` has a model write each verifier; with --answer, right.py replies to the questions. No prompt shows right.py or
test.jsonl. A verifier is right if it agrees with 98% of the test records. `built-in` has the model write each built-in
constraint type from its English, against its reference. --unlabelled takes the labels off examples.jsonl.
"""

import argparse
import json
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import selfverify
from selfverify.llm import Client
from selfverify.report.text import table
from selfverify_sandbox.host import Failed, Sandbox

RIGHT = 98  # per cent of the test records
BUILT_IN = ("time", "relative", "ordinal", "when", "count", "as_of", "number", "location", "tally", "duration")


def tested(folder: Path, root: Path) -> dict[str, Any]:
    agreement = selfverify.evaluate(folder / "test.jsonl", constraint=folder.name, root=root).em
    return {"outcome": "right" if agreement >= RIGHT else "wrong", "agreement": round(agreement, 1)}


def adopt(folder: Path, root: Path) -> dict[str, Any]:
    result = selfverify.adopt((folder / "right.py").read_text(encoding="utf-8"), folder.name, author="-", root=root)
    if not result.passed:
        return {"outcome": "refused", "why": str(result.verdict.failure)}
    return tested(folder, root) | {"warnings": len(result.verdict.warnings)}


def write(folder: Path, root: Path, model: Client, options: argparse.Namespace) -> dict[str, Any]:
    asked: list[selfverify.Question] = []
    with Sandbox((folder / "right.py").read_text(encoding="utf-8")) as right:

        def reply(question: selfverify.Question) -> Any:
            if len(asked) == options.answers:
                return question.SKIP
            asked.append(question)
            (result,) = right.map(folder.name, [question.arguments])
            return question.INVALID if isinstance(result, Failed) else result

        try:
            winner = selfverify.synthesize(
                folder.name,
                model,
                seed=options.seed,
                samples=options.samples,
                probe=not options.no_probe,
                max_samples=options.max_samples,
                repair=not options.no_repair,
                oracle=reply if options.answer else None,
                root=root,
            )
        except selfverify.SynthesisError as error:
            return {"outcome": "not locked", "questions": len(asked), "why": str(error)}
    origin = winner.lock.origin
    effort = {"samples": sum(origin.tries.values()), "edits": len(origin.mended), "questions": len(asked)}
    effort["repaired"] = winner.lock.tested.repaired
    return tested(folder, root) | effort


def write_built_in(name: str, root: Path, model: Client, options: argparse.Namespace) -> dict[str, Any]:
    try:
        origin = selfverify.synthesize(name, model, seed=options.seed, whole=True, root=root).lock.origin
    except selfverify.SynthesisError as error:
        return {"outcome": "not locked", "why": str(error)}
    return {"outcome": "used steps" if origin.steps else "right", "samples": sum(origin.tries.values())}


def without_labels(folder: Path, root: Path) -> Path:
    records = [json.loads(line) for line in (folder / "examples.jsonl").read_bytes().splitlines()]
    path = root / f"{folder.name}.jsonl"
    root.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record | {"expected": None}) + "\n" for record in records))
    return path


def run(name: str, root: Path, model: Client, options: argparse.Namespace) -> dict[str, Any]:
    began = time.monotonic()
    if options.task == "built-in":
        row = write_built_in(name, root, model, options)
    else:
        folder = options.rules / name
        examples = without_labels(folder, root) if options.unlabelled else folder / "examples.jsonl"
        selfverify.new_spec(name, rule=folder / "rule.txt", examples=examples, root=root)
        row = adopt(folder, root) if options.task == "adopt" else write(folder, root, model, options)
    return {"rule": name} | row | {"minutes": round((time.monotonic() - began) / 60, 1)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("task", choices=["adopt", "write", "built-in"])
    parser.add_argument("rules", type=Path, nargs="?")
    parser.add_argument("--only", nargs="+", metavar="NAME")
    parser.add_argument("--answer", action="store_true", help="let right.py reply to the questions")
    parser.add_argument("--answers", type=int, default=8, help="at most, for each rule")
    parser.add_argument("--unlabelled", action="store_true")
    parser.add_argument("--samples", type=int, help="in each round")
    parser.add_argument("--no-probe", action="store_true")
    parser.add_argument("--jobs", type=int, default=1, help="rules that are written at once")
    parser.add_argument("--seed", type=int, default=101)
    parser.add_argument("--max-samples", type=int)
    parser.add_argument("--no-repair", action="store_true", help="ask for no repair, and mend no sample")
    parser.add_argument("--model")
    parser.add_argument("--base-url")
    parser.add_argument("--model-command")
    parser.add_argument("--timeout", type=float, default=600)
    parser.add_argument("--out", type=Path, help="a new folder in which to keep the specs and winners")
    options = parser.parse_args()
    if options.task != "built-in" and not options.rules:
        parser.error(f"{options.task} needs the folder of rules")
    names = options.only or (
        BUILT_IN
        if options.task == "built-in"
        else sorted(path.parent.name for path in options.rules.glob("*/rule.txt"))
    )

    rows = []
    model = selfverify.connect(
        options.model, base_url=options.base_url, command=options.model_command, timeout=options.timeout
    )
    with model, tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(options.jobs) as threads:
        for row in threads.map(lambda name: run(name, options.out or Path(scratch), model, options), names):
            rows.append(row)
            print(json.dumps(row), flush=True)
    totals: list[tuple[str, Any]] = [("rules", len(rows)), *Counter(row["outcome"] for row in rows).items()]
    totals.append(("requests a rule", round((model.usage.calls + model.usage.cached) / len(rows), 1)))
    totals.append(("minutes", round(sum(row["minutes"] for row in rows), 1)))
    print(table(totals))


if __name__ == "__main__":
    main()
