import dataclasses
import json
from datetime import date, timedelta

import pytest

import selfverify
from conftest import lines, write
from selfverify.report.review import review_lines
from selfverify.review import harness
from selfverify.review.question import Proposal, Review
from selfverify.review.questioning import review
from selfverify.specs import load_spec
from selfverify.specs.model import Example
from selfverify.validation.edits.patterns import pattern_edits
from selfverify_sandbox.host import Sandbox

WINDOW = "def rule(delivered, requested):\n    return (requested - delivered).days <= 30\n"
CLAUSES = """
def rule_clauses(delivered, requested, opened):
    days = (requested - delivered).days
    return [
        ("within 30 days of delivery", days <= 30, f"requested {days} days after delivery"),
        ("unless it was opened", not opened, "it was opened" if opened else "it is sealed"),
    ]

def rule(delivered, requested, opened):
    return all(met for _, met, _ in rule_clauses(delivered, requested, opened))
"""
CITED = """
import json

def rule(reply):
    try:
        data = json.loads(reply)
    except ValueError:
        return False
    return isinstance(data, dict) and {test}
"""


def rule_of(paragraph, records):
    selfverify.new_spec("rule", rule=paragraph, examples=write("records.jsonl", lines(*records)))
    return load_spec("rule").entry_rule


def order(days, **more):
    delivered = date(2024, 3, 1) + timedelta(days=2 * days)
    return {"delivered": str(delivered), "requested": str(delivered + timedelta(days=days))} | more


@pytest.fixture
def window():
    return rule_of("Refunded within 30 days of delivery.", [order(n, expected=n <= 30) for n in (2, 9, 17, 22, 41, 60)])


def gap(question):
    return (date.fromisoformat(question.args["requested"]) - date.fromisoformat(question.args["delivered"])).days


def exposed(found, rule, right):
    with Sandbox(right) as user:
        replies = user.map("rule", [rule.reader.read_one(question.args) for question in found.questions])
    return [question for question, reply in zip(found.questions, replies, strict=True) if reply != question.answer]


def test_both_sides_of_an_unlabelled_boundary_come_first_and_the_review_repeats(window):
    found = review(WINDOW, window)
    first = {gap(question): question for question in found.questions[:2]}
    assert {days: question.answer for days, question in first.items()} == {30: True, 31: False}
    assert "30 days" in first[30].summary
    assert found == review(WINDOW, window) == Review.stored(json.loads(found.model_dump_json()), window)


def test_replies_pin_the_code_down_and_are_not_asked_again(window):
    before = review(WINDOW, window, limit=3)
    replies = [
        Example(rule="rule", arguments=window.reader.read_one(q.args), expected=q.answer) for q in before.questions
    ]
    replies[-1] = replies[-1].model_copy(update={"valid": False, "expected": None})
    after = review(WINDOW, window.model_copy(update={"examples": (*window.examples, *replies)}))
    assert len(before.questions) == 3 and before.pinned.told_apart < after.pinned.told_apart <= after.pinned.edits
    assert not [question for question in after.questions if question.args in [q.args for q in before.questions]]


def test_no_question_lies_outside_the_domain(window):
    found = review(WINDOW, window, allows=lambda call: call[0].weekday() < 3, proposed=[(date(2024, 3, 2),) * 2])
    assert found.questions and all(date.fromisoformat(q.args["delivered"]).weekday() < 3 for q in found.questions)


def test_a_clause_that_never_fails_alone_is_asked_about_and_its_wording_is_no_edit():
    records = [order(n, opened=n > 40, expected=n <= 30) for n in (2, 9, 30, 31, 41, 60)]
    rule = rule_of("Refunded within 30 days of delivery, unless it was opened.", records)
    found = review(CLAUSES, rule)
    first = found.questions[0]
    assert first.args["opened"] and gap(first) <= 30 and first.answer is False
    assert first.sentence.startswith("unless it was opened")
    reworded = CLAUSES.replace('"it is sealed"', 'f"sealed for {days + 1} days"')
    assert review(reworded, rule, limit=0).pinned == found.pinned


def test_a_lax_json_checker_is_shown_an_empty_list_and_an_extra_key():
    replies = [json.dumps({"answer": city, "citations": [1, 2]}) for city in ("Oslo", "Lima is the one", "Bern")]
    records = [{"reply": reply, "expected": True} for reply in replies]
    records += [
        {"reply": reply, "expected": False} for reply in ("It is Oslo.", '{"answer": "Oslo"}', '{"citations": [1]}')
    ]
    rule = rule_of("The reply is JSON with exactly the keys answer and citations, and at least one citation.", records)
    found = review(CITED.replace("{test}", '"answer" in data and "citations" in data'), rule)
    assert exposed(found, rule, CITED.replace("{test}", 'set(data) == {"answer", "citations"}'))
    assert exposed(found, rule, CITED.replace("{test}", '"answer" in data and bool(data.get("citations"))'))


def test_long_replies_are_shortened_and_punctuation_is_tried():
    filler = "We walked along the river and talked for hours.\nThe evening was warm. " * 12
    records = [
        {"reply": f"{filler}It was {word} all along. {filler}", "expected": word != "magic"}
        for word in ("magic", "fine", "luck")
    ]
    rule = rule_of('The reply never uses the word "magic".', records)
    found = review('def rule(reply):\n    return "magic" not in reply.lower().split()\n', rule)
    assert all(len(question.args["reply"]) < 150 for question in found.questions)
    assert exposed(found, rule, 'import re\ndef rule(reply):\n    return not re.search(r"(?i)\\bmagic\\b", reply)\n')


def test_a_limit_that_the_code_leaves_out_is_asked_about():
    records = [order(n, gold=n in (9, 41, 50), expected=n <= 30 or n in (41, 50)) for n in (2, 9, 22, 35, 41, 50, 70)]
    rule = rule_of("Refunded within 30 days of delivery, or 60 days for gold members.", records)
    code = "def rule(delivered, requested, gold):\n    return gold or (requested - delivered).days <= 30\n"
    assert any(q.args["gold"] and gap(q) == 61 and "names 60" in q.doubt for q in review(code, rule).questions)


def test_a_rule_that_returns_a_number():
    rule = rule_of("The fee is 5 a kilo, and at most 40.", [{"kilos": n, "expected": 5 * n} for n in (1, 2, 5, 7)])
    found = review("def rule(kilos):\n    return min(5 * kilos, 40)\n", rule)
    assert found.questions[0].answer == 40 and found.questions[0].args["kilos"] >= 8


def test_a_disputed_proposal_comes_first_then_a_rival_and_a_crash(window):
    code = WINDOW.replace("    return", "    1 / (requested - delivered).days\n    return")
    rivals = [WINDOW.replace("<= 30", "<= 33"), "def rule(delivered, requested):\n    return False\n", "import os"]
    odd = Proposal(arguments=(date(2020, 1, 1), date(2020, 1, 5)), expected=False, about="long\nago")
    disputed, *rest = review(code, window, rivals=rivals, proposed=[odd, ("not", "dates")], limit=3).questions
    assert (disputed.summary, disputed.answer) == ("long ago", True) and "expects false" in disputed.doubt
    assert [gap(question) in (31, 32, 33) for question in rest if "another reading" in question.doubt] == [True]
    assert [(gap(q), q.answer) for q in rest if "ZeroDivisionError" in (q.error or "")] == [(0, None)]


def test_edits_that_never_end_and_unusual_syntax_do_no_harm(window):
    code = """
from __future__ import annotations
from dataclasses import dataclass
from datetime import *

@dataclass
class Limit:
    days: int = 30

def rule(delivered, requested):
    day, waited = delivered, 0
    while day < requested:
        day += timedelta(days=1)
        waited += 1
    match [*[waited], Limit().days]:
        case [0, _]:
            return True
        case [n, most] if (left := most - n) >= 0:
            return left >= 0
    return False

if __name__ == "__main__":
    print(rule(date.min, date.max))
"""
    found = review(code, window, allows=lambda call: abs((call[1] - call[0]).days) < 45 and call[0].month == 3)
    assert found.skipped is None and {30, 31} <= set(map(gap, found.questions))


@pytest.mark.parametrize(
    ("code", "why"), [("import os", "cannot be imported"), ("def other(): pass", "does not define rule"), ("def (", "")]
)
def test_code_that_does_not_load_is_not_reviewed(window, code, why):
    found = review(code, window)
    assert not found.questions and why in found.skipped and found.skipped in review_lines(found)[0]


def test_the_view_keeps_a_text_from_steering_the_terminal(window):
    about = Proposal(arguments=(date(2020, 1, 1), date(2020, 1, 5)), expected=False, about="\x1b[2Jgone")
    text = "\n".join(review_lines(review(WINDOW, window, proposed=[about], limit=1)))
    assert "\\x1b[2Jgone" in text and "\x1b" not in text and 'delivered = "2020-01-01"' in text


def test_edits_of_a_pattern():
    found = set(pattern_edits(r"(?<!\w)[a-z-]+\b"))
    assert {r"[a-z-]+\b", r"(?<!\w)[a-z]+\b", r"(?<!\w)[a-z-]*\b", r"(?<!\w)[a-z-]+"} <= found


def test_code_too_slow_to_review_is_not_said_to_fail(window, monkeypatch):
    monkeypatch.setattr(harness, "_LIMITS", dataclasses.replace(harness._LIMITS, seconds=0.3, longest_seconds=0.3))
    slow = "    while requested.day == 31:\n        pass\n    return"
    found = review(WINDOW.replace("    return", slow), window)
    assert "too long" in found.skipped and all("no answer" not in question.doubt for question in found.questions)
