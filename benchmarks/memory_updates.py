"""Generate synthetic questions that ask a model to update a count that it remembers.

    python benchmarks/memory_updates.py --count 60 --seed 1 > updates.jsonl
    selfverify eval updates.jsonl --constraint count --method pipeline --method direct

The totals are the real ones of 2021, so that a model may know them. Every change is invented. In a `fully` question all
the changes come after 2021, in a `not` question none does, and a `partially` question has both.
"""

import argparse
import json
import random
from collections.abc import Iterator
from typing import Any

MEMORY_YEAR = 2021
TOTALS = [
    ("the eurozone", "member states", 19),
    ("the European Union", "member states", 27),
    ("NATO", "members", 30),
    ("the United Nations", "member states", 193),
    ("ASEAN", "members", 10),
    ("OPEC", "members", 13),
    ("the OECD", "members", 38),
    ("the NBA", "teams", 30),
    ("the NFL", "teams", 32),
    ("the Premier League", "clubs", 20),
]
GAINS = ["In {year}, {group} admitted {count} more {things}.", "{count} {things} joined {group} in {year}."]
LOSSES = ["In {year}, {group} lost {count} {things}.", "{count} {things} left {group} in {year}."]
KINDS = ("fully", "partially", "not")
ORDERS = ("chronological", "reversed", "shuffled")


def questions(count: int, seed: int, *, memory: bool) -> Iterator[dict[str, Any]]:
    chance = random.Random(seed)
    for number in range(count):
        kind, order = KINDS[number % 3], ORDERS[number // 3 % 3]
        group, things, total = chance.choice(TOTALS)
        size = chance.randint(2, 3)
        later = {"fully": size, "partially": chance.randint(1, size - 1), "not": 0}[kind]
        years = chance.sample(range(2010, MEMORY_YEAR), size - later) + chance.sample(range(2022, 2030), later)
        changes = [
            (year, chance.choice([-3, -2, 2, 3, 4, 5, 6])) for year in sorted(years, reverse=order == "reversed")
        ]
        if order == "shuffled":
            chance.shuffle(changes)
        told = [
            chance.choice(GAINS if change > 0 else LOSSES).format(
                year=year, group=group, count=abs(change), things=things
            )
            for year, change in changes
        ]
        remembered = [f"As of {MEMORY_YEAR}, {group} has {total} {things}."] * memory
        yield {
            "id": f"synthetic-{seed}-{number}",
            "synthetic": True,
            "type": [f"{kind} update", order],
            "question": f"How many {things} does {group} have as of 2030?",
            "context": "\n".join(remembered + told),
            "answer": str(total + sum(change for year, change in changes if year > MEMORY_YEAR)),
        }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=60)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--memory", action=argparse.BooleanOptionalAction, default=True, help="state the 2021 total")
    options = parser.parse_args()
    for question in questions(options.count, options.seed, memory=options.memory):
        print(json.dumps(question))
