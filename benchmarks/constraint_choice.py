"""How often the constraint that Parse picks is the class that TempQuestions' authors tagged.

    python benchmarks/constraint_choice.py TempQuestions.json --limit 100

A pick is right if it includes a spec of one of the question's tagged classes, and no spec of another class.
"""

import argparse
import random
from collections import Counter
from datetime import date
from pathlib import Path

import selfverify
from selfverify.evaluation.datasets import read_items
from selfverify.qaap.parse.question import pick_constraints, read_question
from selfverify.report.text import table

CLASSES = {"time": "Explicit", "as_of": "Explicit", "relative": "Implicit", "ordinal": "Ordinal", "when": "Temp.Ans"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--limit", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--model")
    parser.add_argument("--base-url")
    options = parser.parse_args()
    counts: dict[str, Counter[str]] = {}
    with selfverify.connect(options.model, base_url=options.base_url, progress=True) as model:
        specs = selfverify.Verifiers().usable_specs()
        for item in random.Random(options.seed).sample(list(read_items(options.file)), options.limit):
            picked = pick_constraints(model, read_question(item.question or "", date.today()), specs, None)
            right = {CLASSES.get(spec.name) for spec in picked} <= set(item.types)
            for row in ("all", " + ".join(item.types)):
                counts.setdefault(row, Counter()).update(n=1, right=right)
    print(table([("tagged", "n", "right"), *((row, c["n"], int(c["right"])) for row, c in sorted(counts.items()))]))


if __name__ == "__main__":
    main()
