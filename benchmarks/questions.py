"""How many wrong functions do a review's questions expose?

Each folder under RULES holds rule.txt, examples.jsonl, right.py, and wrong*.py or checker.py that pass the examples
too. right.py stands in for the user: a question exposes a wrong function if right.py answers otherwise. No prompt
shows any of them.

python benchmarks/questions.py RULES [--half first|second] [--model-command CMD]
"""

import argparse
import contextlib
import os
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import selfverify
from selfverify.records.types import same
from selfverify.review.questioning import review
from selfverify.specs import Rule, load_spec
from selfverify.synthesis.opinions import Opinions, second_opinions
from selfverify_sandbox.host import Failed, Sandbox


class Outcome(NamedTuple):
    asked: int
    exposed_by: int | None  # the number of the first question that right.py answers otherwise
    seconds: float


def cpu_seconds() -> float:
    """Of this process and of the sandbox workers that have ended."""
    return sum(os.times()[:4])


def read_rule(folder: Path) -> Rule:
    with tempfile.TemporaryDirectory() as root:
        selfverify.new_spec(folder.name, rule=folder / "rule.txt", examples=folder / "examples.jsonl", root=root)
        return load_spec(folder.name, root=root).entry_rule


def wrong_files(folder: Path) -> list[Path]:
    return [*sorted(folder.glob("wrong*.py")), *folder.glob("checker.py")]


def measure(path: Path, rule: Rule, opinions: Opinions, seed: int) -> Outcome:
    began = cpu_seconds()
    questions = review(
        path.read_text("utf-8"), rule, readings=opinions.readings, proposed=opinions.cases, seed=seed
    ).questions
    seconds = cpu_seconds() - began
    with Sandbox(path.with_name("right.py").read_text("utf-8")) as user:
        replies = user.map(rule.name, [question.arguments for question in questions])
    exposing = [
        number
        for number, (question, reply) in enumerate(zip(questions, replies, strict=True), 1)
        if not isinstance(reply, Failed) and not same(reply, question.answer)
    ]
    return Outcome(len(questions), min(exposing, default=None), seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rules", type=Path)
    parser.add_argument("--half", choices=["first", "second"], help="every other rule, in the order of their names")
    parser.add_argument("--model-command", help="also ask this model for rival readings and edge cases")
    parser.add_argument("--model", help="its name")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    folders = sorted(path.parent for path in options.rules.glob("*/right.py"))
    folders = folders[options.half == "second" :: 2] if options.half else folders
    rules = [read_rule(folder) for folder in folders]
    opinions = [Opinions()] * len(rules)
    if options.model_command:
        model = selfverify.connect(options.model, command=options.model_command, timeout=3600)
        with contextlib.closing(model), ThreadPoolExecutor(len(rules)) as threads:
            opinions = list(threads.map(lambda rule: second_opinions(rule, model, shown=rule.examples[::2]), rules))

    right: list[Outcome] = []
    wrong: list[Outcome] = []
    for folder, rule, given in zip(folders, rules, opinions, strict=True):
        right.append(measure(folder / "right.py", rule, given, options.seed))
        found = {path.stem: measure(path, rule, given, options.seed) for path in wrong_files(folder)}
        wrong += found.values()
        results = (
            f"{name} {f'by question {each.exposed_by}' if each.exposed_by else 'MISSED'}"
            for name, each in found.items()
        )
        print(f"{folder.name}: {right[-1].asked} questions about right.py; {', '.join(results)}", flush=True)

    ranks = [each.exposed_by for each in wrong if each.exposed_by]
    print(f"Exposed {len(ranks)} of {len(wrong)} wrong functions ({len(ranks) / len(wrong):.0%}).")
    print(", ".join(f"{sum(rank <= most for rank in ranks)} within {most}" for most in (1, 3, 5)), "questions.")
    asked = [each.asked for each in right]
    print(f"Right code: a median of {statistics.median(asked):g} questions, at most {max(asked)}.")
    seconds = [each.seconds for each in right + wrong]
    print(f"CPU time of a review: median {statistics.median(seconds):.1f} s, longest {max(seconds):.1f} s.")


if __name__ == "__main__":
    main()
