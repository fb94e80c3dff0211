"""How many wrong answers the audit catches, and how many right ones it contradicts. No model is needed.

    python benchmarks/audit.py CASES.jsonl [ANSWERS.jsonl]

ANSWERS holds another system's answer to each case, as `id` and `answer`. Without it, each case is audited twice: with
its gold answer, and with the first of its facts' answers that is not gold. Right means an exact match.
"""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import selfverify
from selfverify.evaluation.metrics import exact_match
from selfverify.report.text import table

VERDICTS = ("supported", "contradicted", "undetermined")


def rows(path: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8-sig").split("\n") if line.strip()]


def gold_and_rival(case: dict[str, Any]) -> list[str]:
    stated = [fact[case["answer_key"]] for passage in case["passages"] for fact in passage["facts"]]
    return [*case["answers"][:1], *[answer for answer in stated if not exact_match(answer, case["answers"])][:1]]


def main() -> None:
    given = {row["id"]: row["answer"] for row in rows(sys.argv[2])} if sys.argv[2:] else None
    counts: dict[bool, Counter[str]] = {True: Counter(), False: Counter()}
    with selfverify.Verifiers() as verifiers:
        for case in rows(sys.argv[1]):
            for claim in filter(None, [given[case["id"]]] if given else gold_and_rival(case)):
                result = verifiers.verify(case | {"claim": claim})
                assert result.audit, result.error
                counts[exact_match(claim, case["answers"], as_published=True)][result.audit.verdict] += 1
    lines = [
        ("right" if right else "wrong", n.total(), *(n[verdict] for verdict in VERDICTS)) for right, n in counts.items()
    ]
    print(table([("answers", "n", *VERDICTS), *lines]))


if __name__ == "__main__":
    main()
