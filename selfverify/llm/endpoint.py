"""Chat completions from any OpenAI-compatible server, adapting to the parameters that it refuses."""

import json
import re
from typing import Any, cast
from urllib.parse import parse_qsl, urlsplit

import httpx2
import openai

from selfverify._internal.base import digest
from selfverify._internal.http import BodyTooLarge, DeadlineClient
from selfverify.errors import BadReply, InputError, ModelError
from selfverify.llm.completions import Completion, describe_error, error_inside
from selfverify.llm.messages import Reply, Request

SPARE_TOKENS = 1024  # a chat model wraps its answer in prose, which the embedded server is kept from doing
THINKING_TOKENS = 16_384  # a reasoning model's thoughts count against the limit too

LIMITS = ("max_tokens", "max_completion_tokens")  # Ollama knows only the first, OpenAI's reasoning models the second
# The parameters that a request can do without, and the words by which a server's complaint names each.
OPTIONAL = {
    "max_tokens": r"max_tokens|max_completion_tokens",
    "max_completion_tokens": r"max_completion_tokens|max_tokens",
    "temperature": r"temperature",
    "seed": r"seed",
    "response_format": r"response_format|json_schema|structured outputs?",
}
TOO_MANY_TOKENS = re.compile(
    r"context (length|size|window)|max\w*tokens\b.*(too (large|high)|at most|less than|<=|>|exceed|maximum|range)",
    re.IGNORECASE,
)
# OpenAI's reasoning models answer 400, and not a reply that is cut off, when thinking has used up the limit.
LIMIT_REACHED = re.compile(r"(limit|max\w*tokens) (was|has been|is) reached|with (a )?higher max", re.IGNORECASE)
FILTERS = ("content_filter", "invalid_prompt", "content_policy_violation")  # codes of a verdict on one prompt


class Endpoint:
    batches = False  # Ollama and OpenAI's reasoning models have no `n`

    def __init__(self, url: str, model: str | None, *, key: str, timeout: float, use_proxy: bool = True) -> None:
        try:
            parts = urlsplit(url.strip())
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError
            httpx2.URL(url.strip())
        except (ValueError, httpx2.InvalidURL):
            raise InputError("The base URL must look like http://localhost:11434/v1.") from None
        if not (key.isascii() and key.isprintable()):
            raise InputError("OPENAI_API_KEY holds a character that no key has. Copy it again.")
        path = parts.path.rstrip("/").removesuffix("/chat/completions")  # Azure's portal shows the whole address
        query = dict(parse_qsl(parts.query))
        self._url = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}"  # safe to show
        tokens = [value for name, value in query.items() if re.search("key|token|sig|code", name, re.IGNORECASE)]
        self._secrets = [secret for secret in (key, parts.password, *tokens) if secret]
        self._sdk = openai.OpenAI(
            base_url=f"{parts.scheme}://{parts.netloc}{path}",
            api_key=key or "none",
            default_query=query,
            default_headers={"api-key": key} if key and "api-version" in query else None,  # where Azure looks for it
            timeout=timeout,
            http_client=_Http(timeout, trust_env=use_proxy),
        )
        self._refused: set[str] = set()
        self._thinks = False
        deployment = re.search(r"/deployments/([^/]+)$", path)
        self.name: str = model or (deployment[1] if deployment else self._only_model())
        self.identity = f"{self._url} {self.name}" + (f" {digest(parts.query)}" if query else "")

    def send(self, request: Request) -> list[Reply]:
        """A reply that thinking cut short is asked for again with room to think, and then with no limit."""
        room = request.max_tokens + SPARE_TOKENS
        limits = [room + THINKING_TOKENS, None] if self._thinks else [room, room + THINKING_TOKENS, None]
        spent = {"prompt_tokens": 0, "completion_tokens": 0}
        for limit in limits:
            try:
                completion, sent = self._negotiate(request, limit)
            except _LimitReached:
                if limit is None:
                    raise
                self._thinks = True
                continue
            reply = completion.replies()[0]
            spent = {name: count + getattr(reply, name) for name, count in spent.items()}
            if not reply.cut_off or limit is None or sent.isdisjoint(LIMITS):
                break
            # A token is at least a byte, so a shorter text shows thinking that the server does not report.
            if not (completion.shows_thinking or len(reply.text.encode()) < limit):
                break
            self._thinks = True
        dropped = [name for name in ("seed", "temperature") if name not in sent]
        dropped += ["max_tokens"] if sent.isdisjoint(LIMITS) else []
        dropped += ["response_format"] if request.json_schema and "response_format" not in sent else []
        problem = reply.problem and self._shown(reply.problem)
        return [reply.model_copy(update=spent | {"dropped": tuple(dropped), "problem": problem})]

    def _negotiate(self, request: Request, limit: int | None) -> tuple[Completion, set[str]]:
        """The completion, and the names of the optional parameters that the server took."""
        wanted: dict[str, Any] = {"temperature": request.temperature, "seed": request.seed}
        if request.json_schema:
            schema = {"name": "reply", "schema": request.json_schema, "strict": _is_closed(request.json_schema)}
            wanted["response_format"] = {"type": "json_schema", "json_schema": schema}
        messages = [message.model_dump() for message in request.messages]
        while True:
            sent = {name: value for name, value in wanted.items() if name not in self._refused}
            if limit and (spellings := [name for name in LIMITS if name not in self._refused]):
                sent[spellings[0]] = limit
            try:
                return self.chat(messages, **sent), set(sent)
            except _Refused as error:
                if sent.keys() & LIMITS and TOO_MANY_TOKENS.search(error.detail):
                    limit = None  # the server's own limit is the lower one
                elif "response_format" in sent and re.search("invalid schema", error.detail, re.IGNORECASE):
                    del wanted["response_format"]  # the next request's schema may do
                elif named := {name for name in sent if re.search(rf"\b({OPTIONAL[name]})\b", error.detail, re.I)}:
                    self._refused |= named
                else:
                    raise

    def chat(self, messages: list[Any], **parameters: Any) -> Completion:
        """One request, as given."""
        try:
            raw = self._sdk.chat.completions.with_raw_response.create(model=self.name, messages=messages, **parameters)
        except openai.OpenAIError as error:
            raise self._failure(error) from None
        try:
            return Completion.model_validate(json.loads(raw.content))  # pydantic's own parser refuses half an emoji
        except (ValueError, RecursionError):
            pass
        if "choices" in raw.text:
            raise ModelError(f"{self._url} sent a garbled or empty chat completion: {self._shown(raw.text)}")
        said = f"but with: {self._shown(raw.text)}" if raw.text.strip() else "but with an empty body."
        raise ModelError(f"{self._url} did not answer with a chat completion, {said}{self._hint()}")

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
        if isinstance(error.__cause__, BodyTooLarge | httpx2.RemoteProtocolError | httpx2.DecodingError):
            return ModelError(f"The reply of {self._url} broke off: {self._shown(str(error.__cause__))}")
        if not isinstance(error, openai.APIStatusError):
            return ModelError(f"Cannot reach {self._url}. Is the server running?")
        if error.status_code == 401:  # servers echo parts of the key here
            return ModelError(f"{self._url} answered 401: the key was refused. Check OPENAI_API_KEY.")
        detail = describe_error(error.body)
        message = f"{self._url} answered {error.status_code}: {self._shown(detail)}"
        if error.code in FILTERS:
            return BadReply(f"A content filter stopped the prompt. {message}")
        if error.status_code == 400 and LIMIT_REACHED.search(detail):
            return _LimitReached(message)
        if error.status_code in (400, 422):
            return _Refused(message, detail)
        return ModelError(message + (self._hint() if error.status_code == 404 else ""))

    def _hint(self) -> str:
        return "" if re.search(r"/(v\d|openai)", urlsplit(self._url).path) else " Does the URL end in /v1?"

    def _shown(self, text: str) -> str:
        """A server's words, fit for a message."""
        for secret in self._secrets:
            text = text.replace(secret, "[key]")
        return " ".join(text.split())[:400]

    def close(self) -> None:
        self._sdk.close()


def _is_closed(schema: Any) -> bool:
    """Strict mode takes only objects that list all their keys and require each one."""
    if isinstance(schema, list):
        return all(map(_is_closed, schema))
    if not isinstance(schema, dict):
        return True
    if schema.get("type") == "object":
        is_all_required = set(schema.get("required", ())) == set(schema.get("properties", ()))
        if schema.get("additionalProperties") is not False or not is_all_required:
            return False
    return all(map(_is_closed, schema.values()))


class _LimitReached(BadReply):
    """The model used up its tokens before it had a reply."""


class _Refused(ModelError):
    """The server found fault with the request."""

    def __init__(self, message: str, detail: str = "") -> None:
        super().__init__(message)
        self.detail = detail


class _Http(DeadlineClient):
    """Gives an error that came with HTTP 200 its own status, so that it is retried and reported like any other."""

    def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        response = super().send(request, **options)
        if response.is_success and (found := error_inside(response.content)):
            status, error = found
            body = json.dumps({"error": error})
            return httpx2.Response(status, headers=response.headers, content=body, request=request)
        return response
