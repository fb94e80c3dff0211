"""A transcript, cut to the turns that matter."""

from rule_files import chat
from selfverify.report.conversation import as_lines, excerpt, turns_of


def numbers(parts):
    return [part if isinstance(part, str) else part.number for part in parts]


def test_a_marked_turn_comes_with_what_led_to_it():
    messages = chat("Hello?", "Hello.", "Cancel it?", ("look",), ("look",), ("look",), ("cancel",), "Done.")["messages"]
    turns = turns_of(messages, marked={7})
    assert [part for part in numbers(excerpt(turns)) if isinstance(part, int)] == [3, 5, 6, 7]
    assert "3 turns" in as_lines(turns)[0] and "> 7 assistant: cancel({})" in as_lines(turns)


def test_with_no_mark_the_system_prompt_is_left_out():
    assert numbers(excerpt(turns_of(chat("Hello?", "Hello.")["messages"])))[1:] == [1, 2]


def test_other_values_are_no_conversation():
    assert not any(map(turns_of, ["Hello", [], [{"content": "First post", "likes": 3}], None]))
