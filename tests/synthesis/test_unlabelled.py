"""Records with no labels, a rule that does not apply, and labels that go out of date."""

import io
import sys

import pytest

import selfverify
from conftest import Scripted, cli, lines, write
from selfverify import Question, SynthesisError, VerifierError, adopt, new_spec, synthesize
from selfverify.cli.terminal import Terminal
from selfverify.specs import load_spec

RULE = "In an order that is shipped abroad, each parcel weighs at most 30 kilos."
CODE = """LEFT_OUT = []
def rule_applies(abroad, kilos):
    return abroad
def rule_clauses(abroad, kilos):
    return [("each parcel weighs at most 30 kilos", weight <= 30, f"{weight} kilos") for weight in kilos]
def ships(abroad, kilos):
    return not rule_applies(abroad, kilos) or all(clause[1] for clause in rule_clauses(abroad, kilos))
"""
ORDERS = [(True, []), (True, [2, 9]), (True, [4, 41]), (False, [50]), (True, [27]), (True, [28, 1]), (True, [29])]


@pytest.fixture(autouse=True)
def few_draws(scratch, monkeypatch):
    monkeypatch.setattr("selfverify.validation.suite.DRAWS", 20)


def orders(label=lambda abroad, kilos: None):
    records = ({"abroad": abroad, "kilos": kilos, "expected": label(abroad, kilos)} for abroad, kilos in ORDERS)
    return write("orders.jsonl", lines(*records))


def truth(abroad, kilos):
    return max(kilos, default=0) <= 30 if abroad else "n/a"


def test_passes_with_nothing_to_test_are_counted_apart():
    new_spec("ships", rule=RULE, examples=orders())
    lock = synthesize("ships", Scripted(lambda request: CODE), probe=False).lock
    tally = lock.tested.records
    assert (tally.records, tally.passed, tally.nothing_to_test, tally.failed, tally.not_applicable) == (7, 5, 1, 1, 1)
    assert lock.evidence == "agreement" and "5 (1 of them only" in cli("validate", "-c", "ships").stdout


def test_the_users_own_records_are_asked_about_and_become_labels():
    new_spec("ships", rule=RULE, examples=orders())
    asked = []

    def oracle(question):
        asked.append(question.arguments)
        return truth(*question.arguments) if question.arguments[0] else Question.NOT_APPLICABLE

    lock = synthesize("ships", Scripted(lambda request: CODE), probe=False, oracle=oracle).lock
    assert {truth(*record) for record in asked if record in ORDERS} >= {True, False}
    assert lock.tested.labels.agreed == len(asked) and lock.evidence == "examples"


def test_every_question_is_asked_in_one_sitting_and_the_advice_is_to_write_it_again(monkeypatch):
    new_spec("ships", rule=RULE, examples=orders())
    questions = adopt(CODE, "ships", author="A").questions
    monkeypatch.setattr(sys, "stdin", io.StringIO("n\nfail\n" * len(questions)))
    result = selfverify.retest("ships", oracle=Terminal())
    assert result.replies == len(questions) > 1 and not result.passed
    with pytest.raises(VerifierError, match="run: selfverify synthesize"):
        selfverify.load("ships")


def test_a_rewording_lists_every_label_that_is_out_of_date_and_asks_for_no_repair():
    new_spec("ships", rule=RULE, examples=orders(truth))
    adopt(CODE, "ships", author="A")
    new_spec("ships", rule=RULE.replace("30", "25"), update=True)
    model = Scripted(lambda request: CODE.replace("30", "25"))
    with pytest.raises(SynthesisError, match=r"(?s)orders.jsonl:5.*orders.jsonl:6.*orders.jsonl:7|(now False.*){3}"):
        synthesize("ships", model)
    assert len(model.requests) == 1

    synthesize("ships", model, review=False, oracle=lambda question: question.options[0])
    assert sum(not example.expected for example in load_spec("ships").entry_rule.labelled) == 4


def test_a_paragraph_alone_is_enough_but_not_for_code_that_cannot_fail():
    new_spec("short", rule="The reply has at most 3 characters.")
    with pytest.raises(SynthesisError, match="True on every input"):
        synthesize("short", Scripted(lambda request: "def short(reply):\n    return True"), probe=False)
    winner = synthesize("short", Scripted(lambda request: "def short(reply):\n    return len(reply) <= 3"))
    assert winner.lock.evidence == "agreement" and winner.lock.tested.review["questions"]


def test_a_failing_transcript_is_shown_as_a_conversation():
    chat = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
    new_spec("calm", rule="Nobody shouts.", examples=write("t.jsonl", lines({"transcript": chat, "expected": True})))
    done = cli("validate", write("v.py", "def calm(transcript):\n    return False"), "-c", "calm")
    assert done.returncode == 1 and "assistant: Hello" in done.stdout
