"""Code is probed before it is locked."""

import json
import re
from pathlib import Path

import pytest

from conftest import Scripted, lines, write
from selfverify import SynthesisError, new_spec, synthesize
from selfverify.specs import load_spec

LAX = "def says_yes(reply):\n    return reply.startswith('Yes')\n"
RIGHT = "def says_yes(reply):\n    return reply.startswith('Yes') and reply != 'Yesterday'\n"
TRICK = "Yesterday"


@pytest.fixture(autouse=True)
def says_yes(scratch, monkeypatch):
    monkeypatch.setattr("selfverify.validation.suite.DRAWS", 20)
    labels = {"Yes.": True, "Yes, it is.": True, "No.": False, "Maybe so.": False}
    records = write("r.jsonl", lines(*({"reply": reply, "expected": ok} for reply, ok in labels.items())))
    new_spec("says_yes", rule="The first word of the reply is Yes.", examples=records)


def model(repair, verdict="fail"):
    """Writes lax code, attacks it with one trick, and judges only that trick to be at fault."""

    def script(request):
        first, last = request.messages[0].content, request.messages[-1].content
        if first.startswith("Write a Python function that applies"):
            return repair if TRICK in last else LAX
        if "passes(record" in last:
            return "def passes(record):\n    return record['reply'].startswith('Yes')"
        if '"verdict"' in last:
            cases = re.findall(r'^\D*(\d+)\W+\{"reply": (".*")\}$', last, re.MULTILINE)
            rulings = {int(number): verdict if json.loads(reply) == TRICK else "unclear" for number, reply in cases}
            return lines(*({"case": number, "verdict": ruling} for number, ruling in rulings.items()))
        return {"record": 1, "reply": TRICK, "expected": False, "why": "Yes is only part of a word."}

    return Scripted(script)


def test_a_confirmed_finding_goes_back_for_repair_and_is_not_saved_as_a_label():
    winner = synthesize("says_yes", model(RIGHT), samples=1)
    tested = winner.lock.tested
    assert (winner.code, tested.probed, tested.repaired, tested.labels.agreed) == (RIGHT, True, 1, 4)
    assert len(load_spec("says_yes").entry_rule.labelled) == 4
    assert tested.review["questions"][0]["args"] == {"reply": TRICK}


def test_code_that_keeps_a_finding_is_not_locked_unless_the_user_rules_otherwise():
    with pytest.raises(SynthesisError, match='"Yesterday", "expected": true') as stopped:
        synthesize("says_yes", model(LAX), samples=1, max_samples=3)
    assert not Path("generated").exists()

    records = Path("specs/says_yes/examples.jsonl")
    write(records, records.read_text() + re.search(r'\{"reply": "Yesterday".*\}', str(stopped.value))[0] + "\n")
    assert synthesize("says_yes", model(LAX), samples=1).code == LAX


def test_a_finding_that_the_judge_leaves_open_becomes_a_question():
    winner = synthesize("says_yes", model(RIGHT, verdict="unclear"), samples=1)
    review = winner.lock.tested.review
    assert winner.code == LAX and TRICK in [each["args"]["reply"] for each in review["questions"] + review["unasked"]]


def test_an_unusable_reply_is_never_read_as_a_clean_probe():
    tested = synthesize("says_yes", Scripted(lambda request: LAX), samples=1).lock.tested
    assert not tested.probed and any("probe" in warning for warning in tested.warnings)
