"""A policy, or a data set's instructions, as many rules under one name."""

import re
import runpy
from pathlib import Path

import pytest

import selfverify
from conftest import Scripted, lines, write
from selfverify import InputError, ModelError, SynthesisError, VerifierError, new_spec
from selfverify.api.sets import fields_for, is_policy, recheck_set, synthesize_policy, synthesize_rows
from selfverify.records.values import BadValue
from selfverify.report.diff import diff_lines
from selfverify.specs.sets import current_set

POLICY = """# Replies

We answer customers by mail.

## Length

- A reply has at most 5 words.

## Wording

- A reply never says sorry.
"""
SPLIT = {
    "rules": [{"name": "Short", "sentences": [2], "context": [1]}, {"name": "no_sorry", "sentences": [3]}],
    "background": [1],
}
REPLIES = [("one two", True), ("one two three four", True), ("a b c d e", True), ("sorry", False), ("a " * 9, None)]


def model(*plans, left_out="[]"):
    """Gives each plan in turn, and code for whichever rule is asked for."""
    waiting = list(plans)

    def script(request):
        prompt = request.messages[0].content + request.messages[-1].content
        if not (asked := re.search(r"def (\w+)\((.*)\):", prompt)):
            if isinstance(plan := waiting.pop(0), Exception):
                raise plan
            return plan
        most = re.search(r"at most (\w+) words", prompt)
        test = f"len(reply.split()) <= {most[1]}" if most else "'sorry' not in reply"
        return f"```python\nLEFT_OUT = {'[]' if most else left_out}\n{asked[0]}\n    return {test}\n```"

    return Scripted(script)


@pytest.fixture
def mail():
    records = lines(*({"reply": reply, "expected": label} for reply, label in REPLIES))
    new_spec("mail", rule=POLICY, examples=write("r.jsonl", records))


def states(result):
    return {outcome.member.name: outcome.state for outcome in result.outcomes}


def test_an_edit_rewrites_only_its_rule_and_lists_every_label_that_is_out_of_date(mail):
    result = synthesize_policy("mail", model(SPLIT))
    assert result.locked and result.sentences == {"code": 2, "background": 1} and is_policy("mail")
    assert current_set("mail").members[0].sentences == ("A reply has at most 5 words.",)
    with selfverify.load("mail") as verifier:
        assert [bool(verifier(reply=reply)) for reply in ("fine", "sorry", "a " * 6)] == [True, False, False]

    new_spec("mail", rule=POLICY.replace("5", "3"), update=True)
    with pytest.raises(VerifierError, match="out of date"):
        current_set("mail")
    result = synthesize_policy("mail", model({"rules": [{"name": "short", "sentences": [2], "context": [1]}]}))
    assert states(result) == {"short": "written", "no_sorry": "kept"} and not result.locked
    assert re.findall(r"r\.jsonl:(\d)", result.summary()) == ["2", "3"]
    with pytest.raises(VerifierError, match="not all locked"):
        current_set("mail")

    new_spec("mail", examples=write("r.jsonl", lines({"reply": "a b c d", "expected": False})), update=True)
    assert synthesize_policy("mail", silent := model()).locked and not silent.requests and recheck_set("mail").locked


def test_a_sentence_that_the_model_leaves_out_becomes_a_rule(mail):
    careless = SPLIT | {"rules": SPLIT["rules"][:1]}
    result = synthesize_policy("mail", writer := model(careless, careless))
    assert list(states(result)) == ["short", "sentence_3"] and "Sentence 3" in writer.prompts


@pytest.mark.parametrize("name", ["no_sorry", "never says sorry"])
def test_a_sentence_that_nothing_checks_stops_the_lock_until_it_is_set_aside(mail, name):
    left_out = '[("A reply never says sorry.", "nothing", "unclear")]'
    result = synthesize_policy("mail", model(SPLIT, left_out=left_out))
    assert not result.locked and "never says sorry" in result.summary()
    with pytest.raises(InputError, match="no_sorry"):
        synthesize_policy("mail", model(), set_aside=["no_sory"])
    result = synthesize_policy("mail", model(left_out=left_out), set_aside=[name])
    assert result.locked and result.sentences["nothing"] == 1 and states(result)["short"] == "kept"


def page_rows(name):
    page = selfverify.write_report(name, "set.html").read_text()
    return [" ".join(re.sub(r"<.*?>", " ", row).split()) for row in re.findall(r"<tr><td.*?</tr>", page, re.DOTALL)]


def test_a_policy_s_page_accounts_for_every_sentence_in_order(mail):
    synthesize_policy("mail", model(SPLIT, left_out='[("A reply never says sorry.", "model", "a <b>tone")]'))
    background, short, sorry = page_rows("mail")
    assert "by mail" in background and "ask for nothing" in background
    assert "5 words" in short and "Code" in short
    assert "by your model" in sorry and "a &lt;b&gt;tone" in sorry

    synthesize_policy("mail", model(), set_aside=["no_sorry"])
    write("generated/mail/generated/short/verifier.py", "def short(reply):\n    return True\n")
    _, short, sorry = page_rows("generated/mail/set.json")
    assert "no current verifier" in short and "aside" in sorry


def test_diff_lists_the_rules_that_a_policy_gained_and_lost(mail):
    synthesize_policy("mail", model(SPLIT))
    new_spec("mail", rule=POLICY.replace("never says sorry", "has no sorry in it"), update=True)
    assert synthesize_policy("mail", model({"rules": [{"name": "unapologetic", "sentences": [3]}]})).locked
    synthesize_policy("mail", model())  # which changes nothing
    found = selfverify.diff("mail", report="diff.html")
    assert [(each.rule, each.change) for each in found.rules] == [("unapologetic", "added"), ("no_sorry", "dropped")]
    for text in ("\n".join(diff_lines(found)), Path("diff.html").read_text()):
        assert (
            "1 rule added, 1 rule dropped" in text and "never says sorry" in text and "English is the same" not in text
        )


def test_only_a_long_document_is_a_policy(mail):
    new_spec("long", rule=POLICY + "".join(f"- It never says word {number}.\n" for number in range(8)))
    assert is_policy("long") and not is_policy("mail")


LIMIT = {"name": "word_limit", "rule": "The reply has at most n words.", "parameters": {"n": "int"}}
PROMPTS = ["Greet me in 2 words or fewer.", "Greet me in 4 words or fewer.", "Greet me."]


def uses(row, n):
    return {"row": row, "uses": {"word_limit": {"n": n}}}


def write_rows(writer):
    examples = write("p.jsonl", lines(*({"prompt": prompt} for prompt in PROMPTS)))
    return synthesize_rows("greet", writer, examples=examples, column="prompt")


def test_rows_share_a_verifier_and_a_stopped_run_goes_on(monkeypatch):
    monkeypatch.setattr("selfverify.synthesis.sets.rows.BATCH_ROWS", 2)
    with pytest.raises(ModelError):
        write_rows(model({"new_rules": [LIMIT], "rows": [uses(1, 2), uses(2, 4)]}, ModelError("down")))
    result = write_rows(writer := model({"rows": [{"row": 1, "unchecked": "It asks for no form."}]}))
    assert states(result) == {"word_limit": "written"} and len(writer.requests) == 2

    with pytest.raises(InputError, match="--rule-column prompt"):
        is_policy("greet")
    rule_set = current_set("greet")
    assert rule_set.uses([{"role": "user", "content": PROMPTS[1] + "\r\n"}])[0].values == {"n": 4}
    with pytest.raises(BadValue, match="no form"):
        rule_set.uses(PROMPTS[2])
    with selfverify.load("greet") as verifier:
        verdicts = verifier.batch([{"prompt": prompt, "reply": "a b c"} for prompt in (*PROMPTS, "New.")])
    assert [verdict.outcome for verdict in verdicts] == ["failed", "passed", "error", "error"]


def test_a_row_that_is_checked_in_part_can_fail_but_not_pass():
    rows = [uses(1, 2) | {"unchecked": "It needs a text that is not given."}, uses(2, 4), uses(3, 9)]
    assert "2 of 3" in write_rows(model({"new_rules": [LIMIT], "rows": rows})).summary()
    long, short = ({"prompt": PROMPTS[0], "reply": reply} for reply in ("a b c", "a"))
    with selfverify.load("greet") as verifier:
        failed, unknown = verifier.batch([long, short])
    assert failed.outcome == "failed" and "not given" in unknown.error
    exported = runpy.run_path(str(selfverify.export("greet", "out").module))["greet"]
    assert exported(**long) is False
    with pytest.raises(ValueError, match="no verifier"):
        exported(**short)
    limit, gap = page_rows("greet")
    assert "3 instructions" in limit and "not given" in gap


def test_a_value_of_the_wrong_type_is_asked_for_again_and_never_stored():
    wrong = {"new_rules": [LIMIT], "rows": [uses(1, 2), uses(2, "few"), uses(3, 9)]}
    with pytest.raises(SynthesisError, match=r"p\.jsonl:2"):
        write_rows(writer := model(wrong, wrong))
    assert "Row 2" in writer.prompts and "few" not in Path("generated/greet/set.json").read_text()


def test_a_set_from_a_newer_release_is_refused():
    write("generated/later/set.json", '{"format": 99}')
    with pytest.raises(VerifierError, match="newer"):
        current_set("later")


def test_a_model_names_the_fields_of_a_paragraph():
    fields = {"items": [{"kg": "float"}]}
    assert fields_for("No item is heavy.", model({"fields": {"kg": "weight"}}, {"fields": fields})) == fields
