"""What a conversation says: its reply, its turns and its tool calls."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from selfverify.records import layouts

Message = Mapping[str, Any]

_KNOWN_ROLES = {"assistant", "user", "system", "developer", "tool", "function"}
_REASONING_KEYS = ("reasoning_content", "reasoning", "thinking")
_SAID_KEYS = {"content", "value", "tool_calls", "function_call", *_REASONING_KEYS}
_OTHER_KEYS = {"role", "name", "id", "tool_call_id", "refusal", "type", "status"}  # of a message that says nothing
_TEXT_BLOCKS = ("text", "input_text", "output_text", "refusal")
# How models open their reasoning, each with what closes it.
_MARKS = {
    "<think>": "</think>",
    "<thinking>": "</thinking>",
    "<seed:think>": "</seed:think>",
    "[THINK]": "[/THINK]",
    "◁think▷": "◁/think▷",
    "<|channel|>analysis<|message|>": "<|channel|>final<|message|>",
}
_HEADER = r"[\s\ufeff\u200b]*(?:<[|｜][^<>\s]{1,40}[|｜]>(?:assistant)?\s*){0,3}"  # a chat template's, before the turn
_OPENING = re.compile(f"{_HEADER}({'|'.join(map(re.escape, _MARKS))})")
_CLOSING = "</think>"


class AssistantTurn(NamedTuple):
    """An assistant's turn."""

    text: str  # what a user would see
    whole: str  # the same after its reasoning, in <think> tags, as the model wrote it
    reasoning: str | None = None
    cut_off: bool = False  # it ends inside its reasoning
    calls_tools: bool = False


def reply_of(value: Any) -> AssistantTurn | None:
    """The reply in a text, or the last one of a conversation. None for any other value, and if no assistant spoke."""
    if isinstance(value, str):
        return _reply_in(value)
    said = [message for message in messages(value) or [] if role(message) == "assistant"]
    if not said:
        return None
    text, reasoning = _text(said[-1]), _reasoning(said[-1])
    calls_tools = any(call["function"]["name"] for call in calls(said[-1]))
    if reasoning is None:
        reply = _reply_in(text)
        return reply._replace(calls_tools=calls_tools or reply.calls_tools)
    cut_off = not (text or calls_tools) or _is_left_open(text)
    return AssistantTurn(text, f"<think>{reasoning}</think>{text}", reasoning, cut_off, calls_tools)


def may_hold_reasoning(text: str) -> bool:
    """A quick test that is false for most text."""
    return _CLOSING in text or _OPENING.match(text) is not None


def _reply_in(text: str) -> AssistantTurn:
    """Reasoning comes first, and ends at the first closing tag. Any later tag is part of what the user sees."""
    if opening := _OPENING.match(text):
        reasoning, closed, rest = text[opening.end() :].partition(_MARKS[opening[1]])
        if not closed and "<|end|>" in reasoning and text.endswith("<|call|>"):  # gpt-oss ends a tool call so
            return AssistantTurn("", text, reasoning, calls_tools=True)
        return AssistantTurn(rest.lstrip("\r\n "), text, reasoning, cut_off=not closed or _is_left_open(rest))
    # Some chat templates put the opening tag in the prompt. A closing tag in quotes or in code is only talk about one.
    reasoning, closed, rest = text.partition(_CLOSING)
    is_quoted = reasoning.count("```") % 2 or (reasoning[-1:] in tuple("`'\"") and rest[:1] == reasoning[-1:])
    if closed and "<think>" not in reasoning and not is_quoted:
        return AssistantTurn(rest.lstrip("\r\n "), text, reasoning, cut_off=_is_left_open(rest))
    return AssistantTurn(text, text)


def _is_left_open(text: str) -> bool:
    """Whether it starts to reason again, and never stops."""
    return (opening := _OPENING.match(text)) is not None and _MARKS[opening[1]] not in text


def messages(value: Any) -> list[Message] | None:
    """The messages of a conversation, of one message or of a chat endpoint's response. None for anything else."""
    if isinstance(value, Mapping):
        value = layouts.unwrapped(value)
    listed = layouts.as_messages(value if isinstance(value, list | tuple) else [value])
    return listed if listed and all(map(_is_message, listed)) else None


def names_its_roles(conversation: Sequence[Message]) -> bool:
    """Whether each message says who speaks, as those of a saved conversation do."""
    are_named = all(message.keys() & {"role", "from"} for message in conversation)
    return are_named and any(role(message) in _KNOWN_ROLES for message in conversation)


def has_reply(conversation: Sequence[Message]) -> bool:
    return any(role(message) == "assistant" for message in conversation)


def role(message: Message) -> str:
    """A completion often names none."""
    return usual_role(str(message.get("role") or message.get("from") or "assistant"))


def usual_role(name: str) -> str:
    """Such as "assistant", for "Assistant" or "model"."""
    return layouts.ROLES.get(name.lower(), name.lower())


def only_request(conversation: Sequence[Message]) -> str | None:
    """What the user said, if the user spoke just once."""
    asked = [message for message in without_blocks(conversation) if role(message) == "user"]
    return _text(asked[0]) if len(asked) == 1 else None


def as_text(conversation: Sequence[Message]) -> str:
    """Every turn, tool call and tool result, each after its speaker's role. A lone message is just its text."""
    turns = without_blocks(conversation)
    if len(turns) == 1 and not calls(turns[0]):
        return _text(turns[0])
    lines = []
    for message in turns:
        made = [call["function"] for call in calls(message)]
        if _text(message) or not made:
            lines.append(f"{role(message)}: {_text(message)}")
        lines += [f"{role(message)}: {call.get('name')}({arguments_text(call.get('arguments'))})" for call in made]
    return "\n".join(lines)


def arguments_text(arguments: Any) -> str:
    """A tool call's arguments as JSON, which is how OpenAI gives them."""
    return arguments if isinstance(arguments, str) else json.dumps(arguments or {}, ensure_ascii=False, default=str)


def without_blocks(conversation: Sequence[Any]) -> list[Any]:
    """The same conversation with text for content: tool blocks become `tool_calls` and messages of the role "tool"."""
    plain: list[Any] = []
    for message in layouts.as_messages(conversation):
        if not (isinstance(message, Mapping) and (_blocks(message) or message.get("function_call"))):
            plain.append(message)
            continue
        results = _blocks(message, "tool_result")
        plain += [{"role": "tool", "tool_call_id": block["tool_use_id"], "content": _text(block)} for block in results]
        if not results or len(results) < len(_blocks(message)):
            made = calls(message)
            plain.append({**message, "content": _text(message)} | ({"tool_calls": made} if made else {}))
    return plain


def _is_message(value: Any) -> bool:
    """With no role, it must hold nothing but what was said: `{"content": "Hi", "likes": 3}` is no message."""
    if not isinstance(value, Mapping):
        return False
    if not value.keys() & _SAID_KEYS:
        has_more = any(value[key] for key in value.keys() - _OTHER_KEYS)  # which may be what it says
        return "role" in value and role(value) in _KNOWN_ROLES and not has_more
    return "role" in value or {"from", "value"} <= value.keys() or value.keys() <= _SAID_KEYS - {"value"}


def _blocks(message: Message, *types: str) -> list[Message]:
    content = message.get("content")
    if not isinstance(content, list):
        return []
    blocks = [layouts.as_block(block) for block in content if isinstance(block, Mapping)]
    return [block for block in blocks if not types or block["type"] in types]


def _text(message: Message) -> str:
    """Reasoning, images and tool calls are not text."""
    content = message.get("content", message.get("value"))
    if content is None:
        return str(message.get("refusal") or "")
    if not isinstance(content, list):
        return content if isinstance(content, str) else json.dumps(content, ensure_ascii=False, default=str)
    texts = []
    for block in content:
        if isinstance(block, str):
            texts.append(block)
        elif isinstance(block, Mapping) and (block := layouts.as_block(block))["type"] in _TEXT_BLOCKS:
            text = block.get("text") or block.get("refusal") or block.get("content") or ""
            texts.append(str(text.get("value", text) if isinstance(text, Mapping) else text))
    return "\n".join(texts)


def _reasoning(message: Message) -> str | None:
    holders = [message, *_blocks(message, "thinking")]
    found = [holder[key] for holder in holders for key in _REASONING_KEYS if isinstance(holder.get(key), str)]
    return "\n".join(dict.fromkeys(found)) or None


def calls(message: Message) -> list[Message]:
    """Its tool calls, in OpenAI's form."""
    listed = layouts.listed_calls(message.get("tool_calls") or message.get("function_call"))
    uses = list(map(layouts.tool_use, listed)) or _blocks(message, "tool_use")  # some tools give each call both ways
    return [
        {"id": use["id"] or "", "type": "function", "function": {"name": use["name"], "arguments": use["input"] or {}}}
        for use in uses
    ]
