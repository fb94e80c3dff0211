import json

import pytest

from selfverify._internal.thinking import without_thinking

CODE = [
    'def shaped(reply):\n    return reply.startswith("<think>") and reply.count("</think>") == 1\n',
    "def shaped(reply):\n    return reply.rpartition('</think>')[2] != ''\n",
    "def shaped(reply):\n    # what follows</think>\n    return re.match(r'<think>.*?</think>', reply)\n",
    'def shaped(reply):\n    """Such as:\n\nhm\n</think>\n4\n"""\n    return "<think>" in reply\n',
]
REPLIES = [
    *CODE,
    *(f"It's simple.\n```python\n{code}```\nIt reads what follows </think>, or `</think>`." for code in CODE),
    json.dumps({"reply": "<think>2 + 2</think>4", "other": 'a "b"\n</think>\n4'}),
    "The reply needs a <think> block.",
]


@pytest.mark.parametrize("reply", REPLIES)
@pytest.mark.parametrize(
    "thinking",
    [
        "",
        "<think>hm</think>",
        "\n<think>\nIt's easy. </think>",
        "I'd say so.\n</think>",
        '<think>It needs "</think>" once, so </think> is counted.\n```python\nx = "</think>"\n```\n</think>',
    ],
)
def test_only_the_thinking_is_removed(thinking, reply):
    gap = "\n" if thinking else ""
    assert without_thinking(thinking + gap + reply) == gap + reply


def test_thinking_that_never_ends_leaves_no_reply():
    assert without_thinking("<think>The answer may be 4") == ""
