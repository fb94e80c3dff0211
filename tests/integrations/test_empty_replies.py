"""Completions that say nothing, in less usual ways."""

import selfverify
from rule_files import make


def test_a_reply_that_only_seems_to_hold_something_is_not_paid():
    reward = selfverify.reward("short", values={"n": 9}, **make("short"))
    nameless_call = [{"role": "assistant", "content": "", "tool_calls": [{}]}]
    empty = ["<think>a</think></think>", "\u2800\u3164", "<tool_call>", nameless_call]
    assert reward([*empty, "Yes."]) == [0, 0, 0, 0, 1]
    assert reward(["So far", "Hm.</think>Yes."], prompts=["Well?<|Assistant|><think>"] * 2) == [0, 1]
