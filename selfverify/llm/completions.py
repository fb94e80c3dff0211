"""Read what OpenAI-compatible servers send back: completions and errors, in each service's dialect."""

import contextlib
import json
from typing import Any

from pydantic import BaseModel, Field

from selfverify._internal.base import whole_characters
from selfverify._internal.thinking import without_thinking
from selfverify.llm.messages import Reply

# Values of `finish_reason`.
OUT_OF_ROOM = ("length", "model_length", "max_tokens")
FILTERED = ("content_filter", "safety", "recitation", "refusal")
FAILED = ("error", "abort", "insufficient_system_resource")

BAD_GATEWAY = 502


class _Part(BaseModel):
    type: str = "text"
    text: str | None = None
    refusal: str | None = None


class _Message(BaseModel):
    content: str | list[_Part] | None = None  # Mistral sends parts, its thinking among them
    refusal: str | None = None
    reasoning: Any = None
    reasoning_content: Any = None

    @property
    def parts(self) -> list[_Part]:
        return self.content if isinstance(self.content, list) else [_Part(text=self.content)]

    @property
    def text(self) -> str:
        return whole_characters("".join(part.text or "" for part in self.parts if part.type in ("text", "output_text")))

    @property
    def shows_thinking(self) -> bool:
        in_parts = any(part.type == "thinking" for part in self.parts)
        return bool(self.reasoning or self.reasoning_content or in_parts or without_thinking(self.text) != self.text)


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None

    def reply(self) -> Reply:
        message, finish = self.message or _Message(), (self.finish_reason or "").lower()
        if refusal := message.refusal or "".join(part.refusal or "" for part in message.parts):
            return Reply(text="", problem=f"was a refusal: {whole_characters(refusal)}")
        if finish.startswith(FILTERED):
            return Reply(text="", problem=f"was stopped by a content filter (finish_reason {finish})")
        return Reply(text=without_thinking(message.text), cut_off=finish in OUT_OF_ROOM)


class _Details(BaseModel):
    reasoning_tokens: int | None = None


class _Tokens(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    completion_tokens_details: _Details | None = None


class Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Tokens | None = None

    def replies(self) -> list[Reply]:
        """The first reply carries the token counts."""
        first, *others = (choice.reply() for choice in self.choices)
        counts = (self.usage or _Tokens()).model_dump(include={"prompt_tokens", "completion_tokens"}, exclude_none=True)
        return [first.model_copy(update=counts), *others]

    @property
    def shows_thinking(self) -> bool:
        details = self.usage and self.usage.completion_tokens_details
        counted = bool(details and details.reasoning_tokens)
        return counted or any(choice.message and choice.message.shows_thinking for choice in self.choices)


def error_inside(content: bytes) -> tuple[int, Any] | None:
    """The status and error of a failure that came with HTTP 200, as OpenRouter's do once the model has started."""
    try:
        body = json.loads(content)
    except (ValueError, RecursionError):
        return None
    if not isinstance(body, dict):
        return None
    choices = body.get("choices")
    choice = choices[0] if isinstance(choices, list) and choices and isinstance(choices[0], dict) else {}
    error = body.get("error") or choice.get("error")
    if not error and choice.get("finish_reason") in FAILED:
        error = f"the model failed while it wrote (finish_reason {choice['finish_reason']})"
    if not error:
        return None
    code = str(error.get("code")) if isinstance(error, dict) else ""
    return (int(code) if code.isdecimal() and 400 <= int(code) < 600 else BAD_GATEWAY), error


def describe_error(error: Any) -> str:
    """The words of an error's body, wherever a service puts them."""
    if isinstance(error, str):
        with contextlib.suppress(ValueError, RecursionError):
            if isinstance(inner := json.loads(error), dict | list):  # a router passes on its provider's body as text
                return describe_error(inner)
        return whole_characters(error)
    if isinstance(error, list):
        return "; ".join(map(describe_error, error))
    if not isinstance(error, dict):
        return "" if error is None else str(error)
    if isinstance(error.get("loc"), list):  # pydantic's, from Mistral or vLLM; its "input" would echo the request
        return f"{'.'.join(map(str, error['loc']))}: {error.get('msg')}"
    words = describe_error(error.get("error") or error.get("message") or error.get("detail") or "") or json.dumps(error)
    if isinstance(parameter := error.get("param"), str) and parameter not in words:
        words += f" ({parameter})"
    metadata = error.get("metadata")
    if isinstance(metadata, dict) and (cause := describe_error(metadata.get("raw") or metadata.get("reasons"))):
        words += f" ({metadata.get('provider_name') or 'the provider'}: {cause})"
    return words
