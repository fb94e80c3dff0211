import json

import pytest

import selfverify
from conftest import AFFORDABLE, IS_PRICED, ROOT, cli, write
from selfverify.specs import load_spec
from selfverify.validation.judge import judge
from selfverify.validation.strength import measure
from selfverify.validation.suite import Suite

RIGHT = r"""import re
from datetime import date

def _fold(text):
    return text.strip().casefold()

def check(query, fact, answer_key, context, external_answers):
    answer, time = fact[answer_key], fact["time"]
    other = "subject" if answer_key == "object" else "object"
    if answer is None or not answer.strip() or _fold(answer) == _fold(query[other]):
        return False
    if time["start"] and time["end"] and time["start"] > time["end"]:
        return False
    for day in (time["start"], time["end"]):
        if day and str(day.year) not in re.findall(r"\d+", context):
            return False
    return external_answers is None or _fold(answer) in [_fold(item) for item in external_answers]

def match(query, fact):
    low, high = query["time"]["start"], query["time"]["end"]
    start, end = fact["time"]["start"] or date.min, fact["time"]["end"] or date.max
    if (low and end < low) or (high and start > high):
        return 0.0
    if low and high:
        return ((min(end, high) - max(start, low)).days + 1) / ((max(end, high) - min(start, low)).days + 1)
    if low or high:
        return 1 / (1 + abs((start - low if low else end - high).days))
    return 1.0
"""
FAULTS = ROOT / "tests/validation/faults/wrong_code_passes.jsonl"
YEARS = r'str(day.year) not in re.findall(r"\d+", context)'


@pytest.fixture(scope="module")
def time_suite(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SELFVERIFY_CACHE", str(tmp_path_factory.mktemp("cache")))
        return Suite(load_spec("time"))


def test_a_right_verifier_passes(time_suite):
    verdict = judge(RIGHT, time_suite)
    assert verdict.failure is None and not verdict.warnings and min(verdict.tested.values()) > 1000


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("casefold", "lower"),
        ("text.strip()", 'text.strip(" ")'),
        ("text.strip()", '" ".join(text.split())'),
        ("not answer.strip()", "not answer"),
        ("query[other]", 'query["subject"] or ""'),
        ("query[other]", 'fact[other] or ""'),
        ('time["start"] > time["end"]', 'time["start"] >= time["end"]'),
        ('time["start"] > time["end"]', 'time["start"].year > time["end"].year'),
        (YEARS, "str(day.year) not in context"),
        (YEARS, r'not re.search(rf"\b{day.year}\b", context)'),
        (YEARS, r'day.year not in map(int, re.findall(r"\d+", context))'),
        (YEARS, r'f"{day.year:04}" not in re.findall(r"\d+", context)'),
        (r"\d+", "[0-9]+"),
        (", context):\n            return", ", context[:20000]):\n            return"),
        ("external_answers is None", "not external_answers"),
        ("in external_answers]", "in external_answers[:10]]"),
        (
            "_fold(answer) in [_fold(item) for",
            "any(_fold(answer) in _fold(item) for item in external_answers) or 0 in [1 for",
        ),
        ("end < low", "end <= low"),
        ("start > high", "start >= high"),
        ("or date.max", "or date(9999, 1, 1)"),
        ("return 1 / (1 + abs(", "return 1.0000001 / (1.0000001 + abs("),
        ("return 1.0", "return True"),
        ("return 1.0", "return 1.5"),
        ("return 1.0", 'return float("nan")'),
        ("            return False", "            return None"),
        ("    low, high =", '    fact["seen"] = 1\n    low, high ='),
        ("def match", "def score"),
    ],
)
def test_a_subtly_wrong_verifier_fails(time_suite, old, new):
    assert old in RIGHT
    assert judge(RIGHT.replace(old, new), time_suite).failure


def test_laws_catch_what_no_reference_does(budget):
    budget.with_name("reference.py").unlink()
    law = 'def grows(f, cost, cap):\n    """More is better."""\n    return f(cost, cap + 9) >= f(cost, cap)\n'
    write(budget.with_name("properties.py"), law + 'LAWS = {"affordable": [grows]}')
    suite = Suite(load_spec("budget"), draws=50)
    assert judge(AFFORDABLE, suite, ["affordable"]).failure is None
    wrong = AFFORDABLE.replace("price > query_limit", "price > query_limit or query_limit > 12")
    assert "More is better" in str(judge(wrong, suite, ["affordable"]).failure)


def test_weak_inputs_are_exposed_by_a_warning_and_by_surviving_mutants(budget):
    assert measure(Suite(load_spec("budget"), draws=100)).survivors == ()
    weak = 'from hypothesis import strategies as st\nINPUTS = {"match": st.floats(10, 99).map(lambda price: ({"budget": {"limit": 1.0}}, {"price": price}))}'  # noqa: E501
    write(budget.with_name("properties.py"), weak)
    suite = Suite(load_spec("budget"), draws=100)
    assert "vacuous" in judge(AFFORDABLE, suite, ["affordable"]).warnings[0]
    assert any("price >= query_limit" in survivor for survivor in measure(suite).survivors)


WHOLE = "def check(q, f, k, c, e):\n    return f['price'] > 0\ndef match(q, f):\n    return float(f['price'] <= q['budget']['limit'])\n"  # noqa: E501


def test_a_failure_shows_input_expected_and_actual_and_is_replayed_first(budget):
    done = cli("validate", write("v.py", WHOLE.replace("<=", "<")), "--constraint", "budget")
    assert done.returncode == 1
    assert "input:    match(" in done.stdout and "expected: 1.0" in done.stdout and "actual:   0.0" in done.stdout
    assert Suite(load_spec("budget"), seed=9, draws=5).trials("match")[0].origin == "replay"


def test_a_broken_reference_is_a_spec_error(budget):
    write(budget.with_name("reference.py"), f"{IS_PRICED}\ndef affordable(price, query_limit):\n    return 1 / 0")
    done = cli("validate", write("v.py", WHOLE), "-c", "budget")
    assert done.returncode == 2 and "ZeroDivisionError" in done.stderr


@pytest.mark.parametrize(
    ("check", "match"), [("True", "affordable(f['price'], q['budget']['limit'])"), ("is_priced(f['price'])", "1.0")]
)
def test_with_no_reference_entry_points_must_follow_their_rules(budget, check, match):
    budget.with_name("reference.py").unlink()
    code = (
        f"{IS_PRICED}{AFFORDABLE}def check(q, f, k, c, e):\n    return {check}\ndef match(q, f):\n    return {match}\n"
    )
    assert "wiring" in str(selfverify.adopt(code, "budget", author="A").verdict.failure)
    assert selfverify.validate(IS_PRICED + AFFORDABLE + WHOLE, "budget").passed


@pytest.mark.parametrize(
    "line", FAULTS.read_text(encoding="utf-8").splitlines(), ids=lambda line: json.loads(line)["name"]
)
def test_code_that_forgets_punctuation_fails_against_a_reference(line):
    fault = json.loads(line)
    write("specs/rule/spec.md", fault["spec"])
    write("specs/rule/reference.py", fault["reference"])
    suite = Suite(load_spec("rule"))
    assert judge(fault["code"], suite).failure and not judge(fault["reference"], suite).failure
