"""Chat completions from any OpenAI-compatible server, adapting to the parameters that it refuses."""

import re
from typing import Any, cast
from urllib.parse import urlsplit

import openai
from pydantic import BaseModel, Field, ValidationError

from selfverify.errors import InputError, ModelError
from selfverify.llm.messages import Reply, Request, without_thinking

OPTIONAL = ("max_tokens", "temperature", "seed", "response_format")
SPARE_TOKENS = 1024  # a chat model wraps its answer in prose, which the embedded server is kept from doing


class _Content(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _Content = _Content()
    finish_reason: str | None = None


class _Tokens(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Tokens | None = None


class Endpoint:
    batches = False  # Ollama and OpenAI's reasoning models have no `n`

    def __init__(self, url: str, model: str | None, *, key: str, timeout: float, **options: Any) -> None:
        try:
            parts = urlsplit(url)
            self._url = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError
        except ValueError:
            raise InputError("The base URL must look like http://localhost:11434/v1.") from None
        if not (key.isascii() and key.isprintable()):
            raise InputError("OPENAI_API_KEY holds a character that no key has. Copy it again.")
        self._secrets = [secret for secret in (key, parts.password) if secret]
        self._sdk = openai.OpenAI(base_url=url, api_key=key or "none", timeout=timeout, **options)
        self._refused: set[str] = set()
        self.name = model or self._only_model()
        self.identity = f"{self._url} {self.name}"

    def send(self, request: Request) -> list[Reply]:
        parameters: dict[str, Any] = {
            "max_tokens": request.max_tokens + SPARE_TOKENS,
            "temperature": request.temperature,
            "seed": request.seed,
        }
        if request.json_schema:
            schema = {"name": "reply", "schema": request.json_schema, "strict": True}
            parameters["response_format"] = {"type": "json_schema", "json_schema": schema}
        messages = [message.model_dump() for message in request.messages]
        while True:
            sent = {name: value for name, value in parameters.items() if name not in self._refused}
            try:
                reply = self.chat(messages, **sent)[0]
            except _Refused as error:
                if not (named := {name for name in OPTIONAL if name in sent and error.names(name)}):
                    raise
                self._refused |= named
                continue
            if reply.cut_off and not reply.text and "max_tokens" in sent:
                self._refused.add("max_tokens")  # a reasoning model spent the whole limit on thinking
                continue
            return [reply]

    def chat(self, messages: list[Any], **parameters: Any) -> list[Reply]:
        """One request, as given. The first reply carries the token counts."""
        try:
            raw = self._sdk.chat.completions.with_raw_response.create(model=self.name, messages=messages, **parameters)
            completion = _Completion.model_validate_json(raw.content)
        except openai.OpenAIError as error:
            raise self._failure(error) from None
        except ValidationError:
            raise ModelError(f"{self._url} did not answer with a chat completion. Does the URL end in /v1?") from None
        tokens = completion.usage or _Tokens()
        return [
            Reply(
                text=without_thinking(choice.message.content or ""),
                cut_off=choice.finish_reason == "length",
                **(tokens.model_dump(exclude_none=True) if index == 0 else {}),
            )
            for index, choice in enumerate(completion.choices)
        ]

    def count_tokens(self, text: str) -> int:
        """Only llama.cpp offers this."""
        try:
            found = self._sdk.post(self._url.removesuffix("/v1") + "/tokenize", cast_to=object, body={"content": text})
        except openai.OpenAIError as error:
            raise self._failure(error) from None
        return len(cast(dict[str, Any], found)["tokens"])

    def _only_model(self) -> str:
        try:
            names = [model.id for model in self._sdk.models.list()]
        except openai.OpenAIError as error:
            raise self._failure(error) from None
        except (AttributeError, TypeError, ValueError):
            names = []
        if len(names) != 1:
            raise InputError(f"Choose a model with --model. {self._url} lists: {', '.join(names[:20]) or 'none'}.")
        return names[0]

    def _failure(self, error: openai.OpenAIError) -> ModelError:
        if isinstance(error, openai.APITimeoutError):
            return ModelError(f"{self._url} did not answer in time. A slow server may need a longer --timeout.")
        if not isinstance(error, openai.APIStatusError):
            return ModelError(f"Cannot reach {self._url}. Is the server running?")
        detail = str(error.body.get("message", error.body) if isinstance(error.body, dict) else error.body)
        for secret in self._secrets:
            detail = detail.replace(secret, "[key]")
        if error.status_code == 401:  # servers echo parts of the key here
            detail = "the key was refused. Check OPENAI_API_KEY."
        kind = _Refused if error.status_code in (400, 422) else ModelError
        return kind(f"{self._url} answered {error.status_code}: {detail[:400]}")

    def close(self) -> None:
        self._sdk.close()


class _Refused(ModelError):
    """The server found fault with the request."""

    def names(self, parameter: str) -> bool:
        also = {"max_tokens": "max_completion_tokens|context length", "response_format": "json_schema"}
        return re.search(rf"\b({parameter}|{also.get(parameter, parameter)})\b", str(self)) is not None
