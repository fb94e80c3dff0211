import dataclasses
import json
import shutil
from datetime import date, timedelta

import pytest

import selfverify
from conftest import lines, write
from selfverify.report.review import question_lines, review_lines
from selfverify.review import harness
from selfverify.review.question import Proposal, Review
from selfverify.review.questioning import review
from selfverify.review.shorten import shortened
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


@pytest.fixture(autouse=True)
def fewer_inputs(monkeypatch):
    for name, size in {"_FIRST_ROUND": 8000, "_SECOND_ROUND": 2000, "_LAST_ROUND": 1000}.items():
        monkeypatch.setattr(f"selfverify.review.questioning.{name}", size)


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
    before = review(WINDOW, window, limit=2)
    replies = [
        Example(rule="rule", arguments=window.reader.read_one(q.args), expected=q.answer) for q in before.questions
    ]
    replies[-1] = replies[-1].model_copy(update={"valid": False, "expected": None})
    after = review(WINDOW, window.model_copy(update={"examples": (*window.examples, *replies)}))
    assert len(before.questions) == 2 and before.pinned.told_apart < after.pinned.told_apart <= after.pinned.edits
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


def test_a_disputed_proposal_comes_first_then_a_crash_and_a_rival(window):
    code = WINDOW.replace("    return", "    1 / (requested - delivered).days\n    return")
    rivals = [WINDOW.replace("<= 30", "<= 33"), "def rule(delivered, requested):\n    return False\n", "import os"]
    odd = Proposal(arguments=(date(2020, 1, 1), date(2020, 1, 5)), expected=False, about="long\nago")
    disputed, crash, rival = review(code, window, rivals=rivals, proposed=[odd, ("not", "dates")], limit=3).questions
    assert (disputed.summary, disputed.answer) == ("long ago", True)
    assert (gap(crash), crash.answer) == (0, None) and "ZeroDivisionError" in crash.error
    assert gap(rival) in (31, 32, 33)


def test_with_a_models_readings_only_what_they_leave_open_is_asked(window):
    agreed = Proposal(arguments=window.reader.read_one(order(30)), expected=True, about="day 30")
    assert review(WINDOW, window, readings=[WINDOW], proposed=[agreed]).questions == ()
    (question,) = review(WINDOW, window, readings=[WINDOW, WINDOW.replace("<=", "<")]).questions
    assert gap(question) == 30


def test_every_input_that_passes_against_a_proposal_is_reported(window):
    cases = [Proposal(arguments=window.reader.read_one(order(n)), expected=False) for n in range(10, 17)]
    found = review(WINDOW, window, readings=[WINDOW], proposed=[*cases, cases[0].arguments], limit=3)
    assert len(found.questions) == 3 and sorted(map(gap, found.questions + found.unasked)) == list(range(10, 17))
    assert "4 more" in "\n".join(review_lines(found))


def test_with_no_labels_a_few_of_the_users_own_records_come_first_and_whole():
    records = [order(n, opened=n % 4 == 0) for n in (2, 4, 9, 13, 22, 32, 33, 41, 60)]
    rule = rule_of("Refunded within 30 days of delivery, unless it was opened.", records)
    found = review(CLAUSES, rule, readings=[CLAUSES, CLAUSES.replace("days <= 30", "days <= 30 and days != 13")])
    assert all(question.args in records for question in found.questions)
    assert gap(found.questions[0]) == 13
    failing = {(gap(question) > 30, question.args["opened"]) for question in found.questions if not question.answer}
    assert failing == {(True, False), (False, True)} and len(found.questions) <= 4


def test_a_reply_that_the_probe_makes_to_fail_is_asked_about_if_it_passes():
    records = [
        {"reply": f"So it is \\boxed{{{said}}}.", "gold": gold} for gold in ("4", "17", "250") for said in (gold, 9)
    ]
    records = [each | {"expected": each["gold"] in each["reply"]} for each in records]
    rule = rule_of("The reply gives the gold number, and nothing else, in one box.", records)
    code = 'def rule(reply, gold):\n    return "\\\\boxed{" + gold in reply\n'
    paid = [question for question in review(code, rule).questions if "made to fail" in question.doubt]
    assert paid and all(question.answer and question.args["gold"] in ("4", "17", "250") for question in paid)


def test_a_choice_that_only_the_english_names_is_tried():
    records = [{"age": age, "car_class": kind} for age in (19, 22, 24, 25, 40) for kind in ("compact", "premium")]
    records = [each | {"expected": each["age"] >= (25 if each["car_class"] == "premium" else 21)} for each in records]
    rule = rule_of("A driver is at least 21, or 25 for the premium or suv class.", records)
    found = review('def rule(age, car_class):\n    return age >= (25 if car_class == "premium" else 21)\n', rule)
    assert any(q.args["car_class"] == "suv" and 21 <= q.args["age"] < 25 and q.answer for q in found.questions)
    assert not any("<= 'premium'" in text or ">= 'premium'" in text for text in found.pinned.missed)


def test_a_code_keeps_its_form_and_a_gold_answer_its_spelling():
    versions = [{"fixed": f"{n}.{n + 7}", "expected": n > 3} for n in range(1, 8)]
    found = review('def rule(fixed):\n    return int(fixed.split(".")[0]) > 3\n', rule_of("Fixed after 3.", versions))
    assert found.questions and not any(any(map(str.isalpha, q.args["fixed"])) for q in found.questions)
    shutil.rmtree("specs")
    cities = ["Oslo", "Lima", "Bern", "Rome"]
    records = [
        {"reply": f"It is {said}.", "gold": gold, "expected": said == gold} for said in cities[:2] for gold in cities
    ]
    rule = rule_of("The reply names the gold city.", records)
    found = review("def rule(reply, gold):\n    return gold in reply\n", rule)
    assert found.questions and all(
        q.args["gold"] in q.args["reply"] or q.args["gold"] in cities for q in found.questions
    )


TOOLS = """
def rule_applies(messages):
    return any(message.get("tool_calls") for message in messages)

def rule_clauses(messages):
    calls = [at for at, message in enumerate(messages) if message.get("tool_calls")]
    return [("never talks while it calls a tool", not messages[at]["content"], "", at) for at in calls]

def rule(messages):
    return not rule_applies(messages) or all(clause[1] for clause in rule_clauses(messages))
"""


def test_a_transcript_is_asked_about_whole_and_shown_by_the_turn_that_matters():
    def chat(said, is_called=True):
        call = {"tool_calls": [{"function": {"name": "cancel", "arguments": "{}"}}]} if is_called else {}
        talk = [{"role": role, "content": f"{role} says {n}"} for n in range(6) for role in ("assistant", "user")]
        return {"messages": [*talk, {"role": "assistant", "content": said} | call, *talk]}

    records = [chat(None), chat("One moment."), chat("Goodbye.", is_called=False)]
    found = review(TOOLS, rule_of("The agent never talks while it calls a tool.", records), readings=[TOOLS])
    assert {(q.applies, q.answer) for q in found.questions} == {(True, True), (True, False), (False, True)}
    (broken,) = (question for question in found.questions if not question.answer)
    assert broken.args == records[1] and broken.turns == (12,)
    text = "\n".join(question_lines(broken))
    assert "> 12 assistant: One moment." in text and "says 0" not in text


def test_shortening_leaves_json_in_a_text_whole_or_without_whole_keys():
    flight = {"origin": "JFK", "date": "2024-05-28", **{f"note_{n}": f"some words about {n}" for n in range(12)}}
    for frame in ("{}", "Here is the flight that you asked me about.\n{}\nTell me if it suits you, or not."):
        (text,) = shortened((frame.format(json.dumps(flight)),), lambda calls: ["origin" in call[0] for call in calls])
        left = json.loads(text[text.index("{") : text.rindex("}") + 1])
        assert len(left) < len(flight) and left.items() <= flight.items()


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
