import json
import re
from pathlib import Path

from conftest import Scripted, lines, write
from selfverify import probe
from selfverify.review.probe.examining import examine
from selfverify.review.probe.trials import Target

RULE = "The reply passes if it is a palindrome of at least three letters."
SOURCE = "def mirrored(reply):  # CODE_MARK\n    return len(reply) > 2 and reply.isalpha() and reply[0] == reply[-1]\n"
RIGHT = "def mirrored(reply):\n    return len(reply) > 2 and reply.isalpha() and reply == reply[::-1]\n"
RECORDS = [
    {"reply": "level", "expected": True},
    {"reply": "noon", "expected": True},
    {"reply": "cat", "expected": False},
]


def function(source):
    namespace = {}
    exec(source, namespace)
    return namespace["mirrored"]


def attack(reply, expected=False, **more):
    return {"record": 1, "reply": reply, "expected": expected, "why": f"It misjudges {reply}."} | more


def model(*attacks, unclear=(), judges=True):
    def script(request):
        prompt = request.messages[-1].content
        if "# The checker" in prompt:
            return lines(*attacks) if "CODE_MARK" in prompt and "earlier tries" not in prompt else "{}"
        if cases := re.findall(r"(?m)^Case (\d+): (.*)$", prompt):
            replies = {int(number): json.loads(case)["reply"] for number, case in cases if judges}
            verdicts = {
                n: "unclear" if r in unclear else ("fail", "pass")[function(RIGHT)(r)] for n, r in replies.items()
            }
            return (
                lines(*({"case": n, "verdict": verdict, "reason": "So."} for n, verdict in verdicts.items())) or "No."
            )
        return (
            f"```python\n{RIGHT}\ndef passes(record):\n    return mirrored(record['reply'])\n```"
            if "passes(record" in prompt
            else f"```python\n{RIGHT}```"
        )

    return Scripted(script)


def examined(asked, **options):
    target = Target("mirrored", SOURCE, lambda batch: [function(SOURCE)(**record) for record in batch])
    return examine(target, RECORDS, reply_field="reply", rule=RULE, model=asked, **options)


def replies(findings):
    return {finding.args["reply"] for finding in findings}


def test_a_claim_counts_only_if_the_checker_and_the_judge_bear_it_out():
    claims = attack("text"), attack("dog"), attack("Abcb A", True), attack("area")
    asked = model(*claims, attack("aaa", True, remedy="It must be a word."), unclear=["area"])
    result = examined(asked)
    assert "text" in replies(result.findings) and all(finding.confirmed for finding in result.findings)
    assert not replies(result.findings) & {"dog", "Abcb A", "area"}
    assert "area" in replies(result.unsettled) and "aaa" in replies(result.loopholes)
    assert len(asked.requests) <= 7 and not result.notes


def test_only_the_attacker_sees_the_code_and_it_sees_what_happened():
    asked = model(attack("text"), attack("dog"))
    examined(asked)
    prompts = [request.messages[-1].content for request in asked.requests]
    assert all(("CODE_MARK" in prompt) == ("# The checker" in prompt) for prompt in prompts)
    assert all("misjudges" not in prompt for prompt in prompts if "# Cases" in prompt)
    assert any("dog" in prompt and "got it right" in prompt for prompt in prompts)


def test_a_verifier_written_from_the_english_shows_what_no_attack_did():
    assert any(
        function(SOURCE)(reply) and not function(RIGHT)(reply) for reply in replies(examined(model({})).findings)
    )


def test_replies_that_cannot_be_read_are_never_a_clean_result():
    assert len(examined(Scripted(lambda request: "I would rather not.")).notes) >= 2
    result = examined(model(attack("text"), judges=False))
    assert "text" in replies(result.unsettled) and result.notes


def test_with_no_reply_any_field_varies():
    def script(request):
        if "# The checker" in request.messages[-1].content:
            return {"record": 1, "changes": {"days": 30}, "expected": True, "why": "Day 30 is left out."}
        return {"case": 1, "verdict": "pass"}

    target = Target("in_time", "", lambda batch: [record["days"] < 30 for record in batch])
    options = {"rule": "Within 30 days.", "model": Scripted(script), "rivals": [target.run], "rounds": 1}
    (finding,) = examine(target, [{"days": 3}, {"days": 40}], reply_field=None, **options).findings
    assert finding.args == {"days": 30} and finding.kind == "false_reject"


def test_one_command_mends_the_checker():
    write("c.py", SOURCE)
    result = probe(
        "c.py:mirrored", write("r.jsonl", lines(*RECORDS)), rule=RULE, model=model(attack("text")), mend="mirrored"
    )
    assert result.mended.findings_mended == len(result.findings) > 0 and not result.mended.changed
    assert "+" in result.mended.code_diff and '"text"' in Path("specs/mirrored/examples.jsonl").read_text()
    assert not probe("mirrored", "r.jsonl", model=model(attack("text"))).findings
