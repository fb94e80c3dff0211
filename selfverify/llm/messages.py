"""What goes to a model and what comes back."""

from typing import Any, Literal, Protocol

from selfverify._internal.base import Frozen


class Message(Frozen):
    role: Literal["system", "user", "assistant"]
    content: str


class Request(Frozen):
    """One prompt, to be answered `samples` times.

    `opening`, `stop`, `banned` and `grammar` steer the embedded server only, so a prompt must not need them.
    A reply's text includes the opening.
    """

    messages: tuple[Message, ...]
    max_tokens: int
    temperature: float = 0.0
    seed: int = 0
    samples: int = 1
    json_schema: dict[str, Any] | None = None
    opening: str = ""
    stop: tuple[str, ...] = ()
    banned: tuple[str, ...] = ()
    grammar: str | None = None


class Reply(Frozen):
    text: str
    cut_off: bool = False
    prompt_tokens: int = 0
    completion_tokens: int = 0
    problem: str | None = None  # why there is no text, to follow "the reply": "was empty", "was a refusal: ..."
    dropped: tuple[str, ...] = ()  # the parameters of the request that the model was not given


class Usage(Frozen):
    """Requests sent and their tokens. Replies served from the cache cost nothing and count under `cached`."""

    calls: int = 0
    cached: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0


class Model(Protocol):
    @property
    def name(self) -> str: ...

    def complete(self, request: Request) -> list[Reply]:
        """Exactly `request.samples` replies, or ModelError."""
