"""For code with no clauses, the reason is the condition that decided."""

import json
import textwrap

import pytest

import selfverify
from conftest import lines, write
from selfverify.scoring.pass_rates import cause_of
from selfverify.scoring.tracing import TRACED, Tracer

RECORDS = [{"words": ["a"], "n": 1, "expected": True}, {"words": ["bb", "c"], "n": 7, "expected": False}]


def code_of(body):
    helper = "def is_small(n):\n    if n > 9:\n        return False\n    return n != 5\n"
    return f"def fits(words, n):\n{textwrap.indent(body, '    ')}\n{helper}"


def traced(body, words, n):
    """The result, the tracer and its run. The code is this file's own, so it needs no sandbox."""
    tracer, names = Tracer(code_of(body), "fits"), {}
    exec(tracer.code, names)
    result, *noted = names[TRACED](words, n)
    return result, tracer, tracer.read(noted)


@pytest.mark.parametrize(
    ("body", "n", "sentence", "detail"),
    [
        ("return n > 0 and len(words) == n", 3, "`len(words) == n` false", "len(words) is 2; n is 3"),
        ("if n < 0 or n > 2:\n    return False\nreturn True", 3, "`n > 2` true", "n is 3"),
        ("few = n < 2\nsome = n > 0\nreturn some and few", 3, "`n < 2` false", "n is 3"),
        ("return all(len(word) < n for word in words)", 2, "`len(word) < n` false", "len(word) is 3; n is 2"),
        ("return not any(word == 'bcd' for word in words)", 2, "`word == 'bcd'` true", "word is 'bcd'"),
        ("return all([n > 0, n < 2, n < 1])", 2, "`n < 2` false", "n is 2"),
        ("return bool(words) and is_small(n)", 10, "`n > 9` true", "n is 10"),
        ("return is_small(n)", 5, "`n != 5` false", "n is 5"),
        ("ok = True\nfor w in words:\n    if len(w) > n:\n        ok = False\nreturn ok", 1, "`len(w) > n` true", "3"),
        ("for w in words:\n    if w == 'z':\n        return True\nreturn False", 1, "`w == 'z'` false", "'bcd'"),
        ("try:\n    return int(words[0]) > n\nexcept ValueError:\n    return False", 1, "Line 5", ""),
    ],
)
def test_the_reason_is_the_condition_that_decided(body, n, sentence, detail):
    result, tracer, run = traced(body, ["a", "bcd"], n)
    assert result is False and sentence in tracer.cause(run).sentence and detail in tracer.cause(run).detail


@pytest.mark.parametrize(
    ("body", "words", "untested"),
    [
        ("return all(len(word) < n for word in words)", [], 1),
        ("return all(len(word) < n for word in words)", ["a"], 0),
        ("if 'x' not in words:\n    return True\nreturn len(words) < n", ["a"], 1),
        ("for word in words:\n    if word == 'x':\n        return False\nreturn True", ["a"], 0),
        ("if n > 1:\n    return True\nreturn False", [], 0),
    ],
)
def test_a_pass_that_reached_no_test_is_counted(body, words, untested):
    result, tracer, run = traced(body, words, 3)
    assert (result, tracer.tested_nothing(run)) == (True, untested)


def test_score_groups_failures_and_errors_and_numbers_an_array_on_one_line():
    selfverify.new_spec("fits", rule="It fits.", examples=write("e.jsonl", lines(*RECORDS)))
    write("own.py", code_of("if n == 1:\n    return True\nreturn {9: True}[n] if n < 5 else n < 7 and n != 6"))
    rows = [{"words": [], "n": n} for n in (1, 2, "few", 3, "many", 4, 6, 7, 8)]
    summary = selfverify.score(write("a.json", json.dumps(rows)), "fits", verifier="own.py")
    assert [(cause.count, cause.examples[0].line) for cause in summary.error_causes] == [(3, 2), (2, 3)]
    assert [reason.count for reason in summary.reasons] == [2, 1] and summary.nothing_to_test == 1
    assert summary.place == "record" and summary.verifier == "own.py"
    assert cause_of("items[3].kg: expected float, not 'x'") == cause_of("items[12].kg: expected float, not []")
