"""What a reward pays, and refuses, with no options."""

import os
import signal

import psutil
import pytest

import selfverify
from conftest import lines, write
from rule_files import TOO_LATE, make


def rule(name, code, records, english="The reply is as it should be.", **options):
    examples = write(f"{name}.jsonl", lines(*({"expected": at % 2 == 0} | each for at, each in enumerate(records))))
    selfverify.new_spec(name, rule=english, examples=examples, **options)
    return {"constraint": name, "verifier": write(f"{name}_code.py", code)}


@pytest.fixture
def no_commas():
    return rule("no_commas", "def no_commas(reply):\n    return ',' not in reply", [{"reply": "a"}, {"reply": "a, b"}])


def said(content, **more):
    return [{"role": "assistant", "content": content, **more}]


def test_a_failure_earns_nothing_unless_credit_is_asked_for():
    options = make("refund") | {"columns": {"requested": "completion"}}
    data = {name: [TOO_LATE[name]] for name in ("delivered", "items")}
    assert selfverify.reward("refund", **options)(["2024-04-01"], **data) == [0]
    assert selfverify.reward("refund", basis="score", **options)(["2024-04-01"], **data) == [0.5]


@pytest.mark.parametrize("basis", ["passed", "score"])
def test_a_reply_that_says_nothing_is_never_paid(no_commas, basis):
    reward = selfverify.reward(basis=basis, error_reward=0.5, **no_commas)
    silent = [
        "",
        " \n\u200b",
        "<|im_end|>\n</s><pad>",
        "<think>still going",
        "<think>done</think>\n",
        said(None),
        said("", reasoning_content="x"),
    ]
    assert reward(silent) == [0] * len(silent) and reward.errors == 0
    assert reward(["going on", "done</think>Yes"], prompts=["Assistant: <think>\n"] * 2) == [0, 1]


def test_an_empty_reply_may_be_fined_but_not_paid_by_value():
    records = [{"reply": "a", "n": 3, "expected": 2.5}, {"reply": "ab", "n": 9, "expected": 7.5}]
    reward = selfverify.reward(basis="value", **rule("left", "def left(reply, n):\n    return n - len(reply)", records))
    assert reward(["a", "", "", "<think>"], n=[3, 3, -2, 3]) == [2, 0, -2, 0]


def test_a_rule_judges_what_a_user_would_see(no_commas):
    call = {"type": "function", "function": {"name": "find", "arguments": {"q": "a, b"}}}
    replies = ["<think>a, b</think>Yes", said("Yes", reasoning_content="a, b"), said("", tool_calls=[call]), "a, b"]
    reward = selfverify.reward(**no_commas)
    assert reward(replies) == [1, 1, 1, 0] and reward.errors == 0


def test_a_rule_about_the_reasoning_gets_it_all():
    records = [{"reply": "<think>a</think>b"}, {"reply": "b"}]
    code = "def thinks(reply):\n    return reply.startswith('<think>')"
    reward = selfverify.reward(**rule("thinks", code, records, "The reply starts with a <think> block."))
    assert reward(["<think>a</think>b", said("b", reasoning_content="a"), "b", "<think>a"]) == [1, 1, 0, 0]


def test_the_completions_field_is_never_guessed():
    records = [{"question": "Why?", "answer": "So."}, {"question": "How?", "answer": "Like this, and that."}]
    brief = rule("brief", "def brief(question, answer):\n    return len(answer) < 5", records)
    records = [{"question": "Over 3?", "guess": 4}, {"question": "Over 5?", "guess": 2}]
    above = rule("above", "def above(question, guess):\n    return guess > 3", records)
    for options in (brief, above):
        with pytest.raises(selfverify.InputError, match='"FIELD": "completion"'):
            selfverify.reward(**options)
    named = selfverify.reward(columns={"answer": "completion"}, **brief)
    assert named(["Far too long", "No"], question=["Why?"] * 2, answer=["So."] * 2) == [0, 1]
    named = selfverify.reward(columns={"guess": "completion"}, **above)
    assert [named.compute_score("set", text, None, {"question": "?"}) for text in ("<think>1</think>4", "2")] == [1, 0]


def test_a_field_for_a_conversation_gets_every_turn():
    records = [{"transcript": "Hello"}, {"transcript": "A secret"}]
    reward = selfverify.reward(
        **rule("quiet", "def quiet(transcript):\n    return 'secret' not in transcript", records)
    )
    assert reward([said("A secret") + said("Bye"), said("Bye")], prompts=["Hi"] * 2) == [0, 1]


def test_a_clear_gold_is_converted_and_any_other_raises():
    records = [{"reply": "x", "gold": "x"}, {"reply": "y", "gold": "z z"}]
    text = selfverify.reward(**rule("equal", "def equal(reply, gold):\n    return reply == gold", records))
    assert text(["4"], gold=[4]) == [1]
    records = [{"reply": "x", "gold": 1}, {"reply": "y", "gold": 20}]
    number = selfverify.reward(**rule("amount", "def amount(reply, gold):\n    return reply == str(gold)", records))
    assert number(["1200", "1200", "25"], gold=["1,200", "$1200", "025"]) == [1, 1, 1]
    for gold in ("many", None, [1, 2]):
        with pytest.raises(selfverify.InputError, match="gold"):
            number(["1", "<think>"], gold=[1, gold])
    with pytest.raises(selfverify.InputError, match="ground_truth"):
        number.compute_score("set", "1", "many")


def test_a_killed_worker_costs_no_reward(no_commas):
    others = set(psutil.Process().children())
    reward = selfverify.reward(**no_commas)
    for completions in (["a"], ["a", "b"], ["a"]):
        for worker in set(psutil.Process().children()) - others:
            os.kill(worker.pid, signal.SIGKILL)
        assert reward(completions) == [1] * len(completions)
    assert reward.errors == 0
