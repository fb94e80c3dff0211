"""What each of the host's rules adds to the generated Check and Match, by scoring cases with that rule switched off.

python benchmarks/host_rules.py CASES.jsonl

CASES may be a run's cases.jsonl. With the model's say switched off, the facts that its direct answer added remain.
"""

import contextlib
import sys
from typing import Any
from unittest.mock import patch

import selfverify
from selfverify.qaap.decide.checked import Checked
from selfverify.report.text import table


def unexamined(grounding: Any, *, examine_all: bool) -> list[Checked]:
    return [
        Checked(fact, fact.answer(grounding._key), evidence="taken on trust", position=0) for fact in grounding._facts
    ]


SWITCHES: dict[str, dict[str, Any]] = {
    "blanking a date": {"check._with_one_date_blank": lambda checked: []},
    "hand-overs": {"match._handed_over": lambda *arguments: {}},
    "own evidence": {"own_evidence.OwnEvidence.located": unexamined},
    "the model's say": {
        "choice.with_direct_answer": lambda choice, *arguments: choice,
        "choice.with_tie_broken": lambda choice, *arguments: choice,
        "own_evidence.meant_by": lambda *arguments: set(),
    },
}


def scored(path: str, off: list[str]) -> tuple[selfverify.Summary, list[bool]]:
    right: list[bool] = []
    with contextlib.ExitStack() as stack:
        for target, stand_in in (pair for name in off for pair in SWITCHES[name].items()):
            stack.enter_context(patch(f"selfverify.qaap.decide.{target}", stand_in))
        return selfverify.evaluate(path, progress=lambda rows: right.append(rows[0].em)), right


def main() -> None:
    rows: list[tuple[object, ...]] = [("switched off", "EM", "cases lost", "cases won", "verified", "their EM")]
    _, usual = scored(sys.argv[1], [])
    for name, off in {"nothing": [], **{name: [name] for name in SWITCHES}, "all": list(SWITCHES)}.items():
        summary, right = scored(sys.argv[1], off)
        changes = [now - before for now, before in zip(right, usual, strict=True)]
        rows.append((name, summary.em, changes.count(-1), changes.count(1), summary.verified.n, summary.verified.em))
    print(table(rows))


if __name__ == "__main__":
    main()
