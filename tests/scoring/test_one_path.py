"""Every way of judging a record gives the same verdict on it."""

import asyncio
import csv
import json
import runpy
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import selfverify
from conftest import lines, write
from rule_files import read_lines

CODE = """
def rule_clauses(reply, tier, due, limit, items):
    allowed = limit * (2 if tier == "premium" else 1) + (due.month > 6) - sum(item["cost"] for item in items)
    return [("is short", len(reply.split()) <= allowed, f"{allowed} allowed"), ("is tidy", reply == reply.strip(), "")]


def fits(reply: str, tier: str, due: date, limit: int, items: list[Item]) -> bool:
    return all(met for _, met, _ in rule_clauses(reply, tier, due, limit, items))
"""
ANYTHING_GOES = "def fits(reply, tier, due, limit, items):\n    return True\n"
LABELLED = [
    {"reply": f"word{n} " * n + "end", "tier": tier, "due": f"2024-0{n}-01", "limit": 4, "items": [{"cost": n % 2}]}
    for n in range(1, 7)
    for tier in ("basic", "premium")
]

TEXTS = ["one", "one two three", " padded ", "- a\r\n- b", "=1+1", "'=a", "<think>a b c d</think>one", "<think>a b"]
REPLIES = st.sampled_from(TEXTS).flatmap(
    lambda text: st.sampled_from([text, [{"role": "user", "content": "a b c"}, {"role": "assistant", "content": text}]])
)
RECORDS = st.fixed_dictionaries(
    {
        "reply": REPLIES,
        "tier": st.sampled_from(["basic", "premium", "Premium", "gold"]),
        "due": st.sampled_from(["2024-03-01", "2024-09-01", "1 September 2024", "2024-03-01", "someday"]),
        "limit": st.sampled_from([1, 2, "2", 2.0, "02", 3, "many"]),
        "items": st.sampled_from([[], [{"cost": 1}], [{"Cost": 1}], '[{"cost": 1}]']),
    }
)


def outcome(call, *arguments, **fields):
    """True, False, or None for an error."""
    try:
        return bool(call(*arguments, **fields))
    except (selfverify.InputError, ValueError):
        return None


def of_verdict(verdict):
    return None if verdict["error"] else verdict["passed"]


def asserted(record):
    try:
        return outcome(selfverify.assert_passes, "fits", **record)
    except AssertionError:
        return False


def by_inspect():
    from inspect_ai.model import ModelOutput
    from inspect_ai.scorer import Target
    from inspect_ai.solver import TaskState

    from selfverify.integrations.inspect import rule_scorer

    scorer = rule_scorer("fits")

    def judged(reply, **others):
        output = ModelOutput.from_content("m", reply if isinstance(reply, str) else reply[-1]["content"])
        state = TaskState("m/m", 1, 1, "Go.", [], output=output, metadata=others)
        return asyncio.run(scorer(state, Target(""))).value == "C"

    return judged


def test_every_path_gives_the_same_verdict():
    pytest.importorskip("inspect_ai")
    examples = write("e.jsonl", lines(*(record | {"expected": True} for record in LABELLED[:4])))
    selfverify.new_spec("fits", rule="The reply is short, and is tidy.", examples=examples)
    assert selfverify.adopt(ANYTHING_GOES, "fits", author="a tester").passed
    assert selfverify.adopt(CODE, "fits", author="a tester").passed
    rule, reward, inspected = selfverify.load("fits"), selfverify.reward("fits"), by_inspect()
    exported = runpy.run_path(str(selfverify.export("fits", "own").module))["fits"]

    def paid(reply, **others):
        (by_trl,) = reward([reply], **{name: [value] for name, value in others.items()})
        assert by_trl == reward.compute_score("set", reply, None, others)
        return by_trl

    records = []

    @settings(max_examples=80, deadline=None)
    @given(RECORDS)
    def alone(record):
        records.append(record)
        wanted = outcome(rule, **record)
        assert [outcome(way, **record) for way in (paid, inspected, exported)] == [wanted] * 3
        assert asserted(record) == wanted

    alone()
    wanted = [outcome(rule, **record) for record in records]
    assert min(map(wanted.count, (True, False, None))) >= 5
    assert [of_verdict(dict(verdict)) for verdict in rule.batch(records)] == wanted
    assert [of_verdict(dict(verdict)) for verdict in rule.batch(records, reasons=False)] == wanted

    path = write("r.jsonl", lines(*(record | {"expected": True} for record in records)))
    selfverify.score(path, "fits", out="scored.csv")
    with Path("scored.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [None if row["error"] else json.loads(row["passed"]) for row in csv.DictReader(file)] == wanted
    for file in (path, "scored.csv"):
        selfverify.score(file, "fits", out="scored.jsonl")
        rows = read_lines("scored.jsonl")
        assert [of_verdict(row.get("selfverify_verdicts", row.get("verdicts"))["fits"]) for row in rows] == wanted
        with selfverify.Verifiers(constraint="fits") as verifiers:
            assert [result.answer for result in verifiers.verify_file(file)] == wanted
        selfverify.evaluate(file, constraint="fits", out="run")
        assert [row["result"]["answer"] for row in read_lines("run/results.jsonl")] == wanted
    (given_rows,) = (each for each in selfverify.diff("fits", on=path).comparisons if each.source == "given")
    was_read = [record for record, verdict in zip(records, wanted, strict=True) if verdict is not None]
    cut_off = sum('<think>a b"' in json.dumps(record["reply"]) for record in was_read)  # both verifiers fail these
    assert (given_rows.compared, given_rows.changed) == (len(was_read), wanted.count(False) - cut_off)
