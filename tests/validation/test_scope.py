"""Rules that do not apply to every record, and code that checks only a part of its rule."""

import pytest

import selfverify
from conftest import lines, write
from selfverify.specs import load_spec
from selfverify.validation.judge import judge
from selfverify.validation.suite import Suite

RULE = "A refund is at most 100. It is politely worded."
CODE = """
def rule_applies(is_refund, amounts):
    return is_refund

def rule_clauses(is_refund, amounts):
    return [("A refund is at most 100.", amount <= 100, "", at) for at, amount in enumerate(amounts)]

def capped(is_refund, amounts):
    if not rule_applies(is_refund, amounts):
        return True
    return all(clause[1] for clause in rule_clauses(is_refund, amounts))
"""
RECORDS = [(True, [50], True), (True, [], True), (True, [20, 150], False), (False, [500], "n/a")]


def suite_of(*records):
    rows = ({"is_refund": is_refund, "amounts": amounts, "expected": label} for is_refund, amounts, label in records)
    selfverify.new_spec("capped", rule=RULE, examples=write("records.jsonl", lines(*rows)))
    return Suite(load_spec("capped"), draws=20)


def test_code_may_say_that_the_rule_does_not_apply_or_finds_nothing_to_test():
    assert judge(CODE, suite_of(*RECORDS)).failure is None


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("    return is_refund\n", "    return True\n"),
        ("    return is_refund\n", "    return is_refund or None\n"),
        ("    if not rule_applies(is_refund, amounts):\n        return True\n", ""),
        ("rule_applies", "is_in_scope"),
    ],
)
def test_code_that_is_wrong_about_where_the_rule_applies_fails(old, new):
    assert "rule_applies" in judge(CODE.replace(old, new), suite_of(*RECORDS)).failure.problem


def test_a_failure_that_code_for_a_part_cannot_explain_is_left_to_the_caller():
    suite = suite_of(*RECORDS, (True, [30], False))
    assert judge(CODE, suite).failure
    verdict = judge(CODE, suite, in_part=True)
    assert verdict.failure is None and [miss.arguments for miss in verdict.deferred] == [(True, [30])]


def test_records_with_no_labels_are_still_run():
    suite = suite_of(*((is_refund, amounts, None) for is_refund, amounts, _ in RECORDS))
    assert judge(CODE, suite).failure is None
    assert judge(CODE.replace("    return all(", "    amounts[0]\n    return all("), suite).failure.arguments == (
        True,
        [],
    )
