"""How the time of one case grows with its facts, up to the limit, for each built-in constraint.

python benchmarks/many_facts.py

All the facts are in one passage. Times are the CPU seconds of this process and of the sandbox's.
"""

import sys
from typing import Any

import psutil

import selfverify
from selfverify.report.text import table

SIZES = (2_500, 10_000)
YEAR = {"start": "1994", "end": "1994"}
ASKED: dict[str, Any] = {
    "time": YEAR,
    "as_of": YEAR,
    "count": YEAR,
    "ordinal": -3,
    "tally": {"of": "events"},
    "duration": {"unit": "any", "since": "Item 7", "until": "Item 9"},
    "when": {"side": "start"},
    "relative": {"signal": "after", "anchor": "Item 7"},
    "number": {"over": "5 km"},
    "location": "Town 7",
}


def fact(constraint: str, n: int) -> tuple[dict[str, Any], str]:
    """With the sentence that states it."""
    name, year = f"Item {n}", str(1000 + n % 1100)
    if constraint == "number":
        return {"object": name, "number": f"{n} km"}, f"{name} is {n} km long."
    if constraint == "location":
        return {"object": name, "location": [f"Town {n}"]}, f"{name} is in Town {n}."
    dated = {"object": name, "time": {"start": f"{year}-{1 + n % 9:02}"}}
    more = {"kind": "added" if n else "total", "quantity": 3} if constraint == "count" else {}
    return dated | more, f"{name} came with 3 others in {year}-{1 + n % 9:02}."


def case(constraint: str, size: int) -> dict[str, Any]:
    facts, sentences = zip(*(fact(constraint, n) for n in range(size)), strict=True)
    query = {"subject": "Borel Labs", "relation": "item", constraint: ASKED[constraint]}
    passage = {"text": " ".join(sentences), "facts": facts}
    return {"constraint": constraint, "answer_key": "object", "query": query, "passages": [passage]}


def cpu_seconds() -> float:
    this = psutil.Process()
    return sum(sum(process.cpu_times()[:4]) for process in (this, *this.children(recursive=True)))


def main() -> None:
    rows: list[tuple[object, ...]] = [("constraint", "status", *(f"{size:,} facts" for size in SIZES), "times")]
    with selfverify.Verifiers() as verifiers:
        for constraint in sys.argv[1:] or ASKED:
            verifiers.verify(case(constraint, 10))  # starts its sandbox
            seconds = []
            for size in SIZES:
                given, began = case(constraint, size), cpu_seconds()
                result = verifiers.verify(given)
                seconds.append(cpu_seconds() - began)
            times = f"{seconds[-1] / seconds[0]:.1f}"
            rows.append((constraint, result.error or result.status, *(f"{s:.1f}" for s in seconds), times))
    print(table(rows))


if __name__ == "__main__":
    main()
