"""Other tools' layouts of a conversation, rewritten as messages that have a `role` and a `content`.

A content block is given the form that Anthropic's API uses. What is already in that form, or in OpenAI's, is untouched.
"""

import contextlib
import json
from collections.abc import Mapping, Sequence
from typing import Any

Message = Mapping[str, Any]

ROLES = {
    **dict.fromkeys(("model", "gpt", "ai", "bot", "chatbot"), "assistant"),
    **dict.fromkeys(("observation", "function_response", "ipython"), "tool"),
    "human": "user",
}
_CONTENT_KEYS = ("parts", "value", "text", "message")
_CALL_TYPES = ("tool_use", "tool_call", "tool-call", "function_call")  # or the end of one, as in mcp_tool_use
_RESULT_TYPES = ("tool_result", "tool-result", "_call_output")
_CALL_KEYS = ("toolUse", "functionCall", "function_call")  # Bedrock's and Gemini's blocks have no type
_RESULT_KEYS = ("toolResult", "functionResponse", "function_response")


def unwrapped(value: Message) -> Any:
    """What an endpoint's response, or an object around a conversation, holds. Any other object stays as it is."""
    for key, inside in (("choices", "message"), ("candidates", "content")):
        if isinstance(found := value.get(key), list) and len(found) == 1 and isinstance(found[0], Mapping):
            return found[0].get(inside)
    return value.get("output") if value.get("object") == "response" else value.get("messages", value)


def as_messages(items: Sequence[Any]) -> list[Any]:
    """OpenAI's Responses API lists a turn's reasoning, text and tool calls apart. Here they are one message."""
    found: list[Any] = []
    is_open = False  # whether the last message came from such an item
    for item in items:
        if not isinstance(item, Mapping):
            found.append(item)
            continue
        message, is_item = _message(item), _is_item(item)
        if is_item and is_open and message["role"] == "assistant" and not ("type" in message and "type" in found[-1]):
            found[-1] = {**found[-1], **message, "content": [*_as_blocks(found[-1]), *_as_blocks(message)]}
        else:
            found.append(message)
        is_open = is_item and message["role"] == "assistant"
    return found


def as_block(block: Message) -> Message:
    """It has a type, which is "tool_use" for any tool call and "tool_result" for any result."""
    kind = str(block.get("type") or "")
    if call := (block if kind.endswith(_CALL_TYPES) else first_given(block, *_CALL_KEYS)):
        return tool_use(call)
    if result := (block if kind.endswith(_RESULT_TYPES) else first_given(block, *_RESULT_KEYS)):
        content = (
            first_given(result, "content", "output", "response", "result") if isinstance(result, Mapping) else result
        )
        return {"type": "tool_result", "tool_use_id": _call_id(result), "content": content}
    if kind == "reasoning" or block.get("thought") is True:
        thought = first_given(block, "reasoning", "thinking", "text", "content", "summary") or ""
        if isinstance(thought, list):
            thought = "\n".join(str(part.get("text") or "") for part in thought if isinstance(part, Mapping))
        return {"type": "thinking", "thinking": thought}
    if kind:
        return block
    return {"type": "text", "text": json.dumps(block["json"], default=str)} if block.get("json") else _untyped(block)


def tool_use(call: Any) -> Message:
    """Any tool call, as a block."""
    if not isinstance(call, Mapping):
        return {"type": "tool_use", "id": None, "name": None, "input": call}
    inner = call["function"] if isinstance(call.get("function"), Mapping) else call
    name, arguments = (
        first_given(inner, "name", "toolName", "function"),
        first_given(inner, "arguments", "input", "args"),
    )
    return {"type": "tool_use", "id": _call_id(call), "name": name, "input": arguments}


def listed_calls(calls: Any) -> list[Any]:
    """A data set may store a tool call, or a list of them, as its JSON."""
    if isinstance(calls, str) and calls:
        with contextlib.suppress(ValueError):
            calls = json.loads(calls)
    return list(calls) if isinstance(calls, list | tuple) else [calls] if calls else []


def _untyped(block: Message) -> Message:
    return {**block, "type": "text" if block.get("text") is not None else "other"}


def _is_item(item: Message) -> bool:
    kind = item.get("type")
    if not isinstance(kind, str):
        return False
    if item.get("role"):
        return kind == "message" and "stop_reason" not in item  # which Anthropic's whole turn has
    return kind == "reasoning" or kind.endswith(("_call", "_call_output"))


def _message(item: Message) -> Message:
    if _is_item(item) and not item.get("role"):
        kind = item["type"]
        if kind.endswith("_call"):  # a built-in tool, such as web_search_call, has no other name
            item = {"name": kind.removesuffix("_call"), "args": item.get("action"), **item, "type": "tool_use"}
        return {"role": "tool" if kind.endswith("_output") else "assistant", "content": [as_block(item)]}
    speaker = first_given(item, "role", "from") or (item.get("type") if item.get("type") in ("ai", "human") else None)
    if not isinstance(speaker, str) or (item.get("role") and item.get("content") is not None):
        return item
    content = first_given(item, "content", *(_CONTENT_KEYS if "from" not in item else ("value",)))
    if content is None:
        return item
    if speaker in _CALL_TYPES:  # ShareGPT's
        return {**item, "role": "assistant", "content": list(map(tool_use, listed_calls(content)))}
    return {**item, "role": ROLES.get(speaker.lower(), speaker), "content": content}


def _as_blocks(message: Message) -> list[Any]:
    content = message.get("content")
    return content if isinstance(content, list) else [content] if content else []


def _call_id(call: Any) -> Any:
    keys = ("call_id", "tool_use_id", "toolUseId", "toolCallId", "id")
    return first_given(call, *keys) if isinstance(call, Mapping) else None


def first_given(holder: Mapping[str, Any], *keys: str) -> Any:
    """Parquet gives every object the keys of all the others, as nulls."""
    return next((holder[key] for key in keys if holder.get(key) is not None), None)
