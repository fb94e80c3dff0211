"""Text out of the chat formats that training and inference tools write."""

from collections.abc import Mapping
from typing import Any

_ROLES = {"assistant": "assistant", "model": "assistant", "gpt": "assistant", "user": "user", "human": "user"}
_TEXT_PARTS = ("text", "input_text", "output_text")


def messages(value: Any) -> list[Mapping[str, Any]] | None:
    """The messages of a conversation, of one message or of a chat endpoint's response. None for anything else."""
    if isinstance(value, Mapping):
        choices = value.get("choices")
        if isinstance(choices, list) and len(choices) == 1 and isinstance(choices[0], Mapping):
            value = choices[0].get("message")
        else:
            value = value.get("messages", value)
    listed = list(value) if isinstance(value, list | tuple) else [value]
    return listed if listed and all(map(_is_message, listed)) else None


def last_text(conversation: list[Mapping[str, Any]], role: str) -> str | None:
    """What the "assistant" or the "user" said last. Reasoning, images and tool calls are not text."""
    said = [message for message in conversation if _role(message) == role]
    content = said[-1].get("content", said[-1].get("value")) if said else None
    if isinstance(content, list):
        parts = [part.get("text") for part in content if isinstance(part, Mapping) and part.get("type") in _TEXT_PARTS]
        return "\n".join(part for part in parts if isinstance(part, str)) if parts else None
    return content if isinstance(content, str) else None


def has_reply(conversation: list[Mapping[str, Any]]) -> bool:
    return any(_role(message) == "assistant" for message in conversation)


def _is_message(value: Any) -> bool:
    """OpenAI's keys, or ShareGPT's."""
    return isinstance(value, Mapping) and ("role" in value or "content" in value or {"from", "value"} <= value.keys())


def _role(message: Mapping[str, Any]) -> str | None:
    """A completion often names no role."""
    return _ROLES.get(str(message.get("role", message.get("from", "assistant"))).lower())
