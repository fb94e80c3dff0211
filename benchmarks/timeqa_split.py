"""Print one question from each of some TimeQA pages. No page is in two parts.

    python benchmarks/timeqa_split.py human_train.hard.json.gzip PART > questions.jsonl

The pipeline was developed on the part `develop`. Nothing was tuned on `test` or `spare`.
"""

import gzip
import json
import random
import sys

PARTS = {"develop": slice(0, 130), "test": slice(130, 230), "spare": slice(230, None)}


def main() -> None:
    path, part = sys.argv[1:]
    by_page: dict[str, list[str]] = {}
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        for line in lines:
            by_page.setdefault(json.loads(line)["idx"].partition("#")[0], []).append(line.strip())
    chance = random.Random(0)
    questions = [chance.choice(by_page[page]) for page in sorted(by_page)]
    chance.shuffle(questions)
    print("\n".join(questions[PARTS[part]]))


if __name__ == "__main__":
    main()
