"""The cached, counted client, and the choice between an endpoint, a command and the embedded server."""

import json
import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol, Self

from selfverify._base import digest
from selfverify._store import Store
from selfverify.errors import InputError
from selfverify.llm.messages import Reply, Request, Usage
from selfverify.llm.profiles import CAPABLE, SMALL, Profile, profile_named

OPENAI_URL = "https://api.openai.com/v1"


class Backend(Protocol):
    name: str
    identity: str  # what makes two backends give the same replies; never holds a key
    batches: bool  # whether one request can ask for several samples

    def send(self, request: Request) -> list[Reply]: ...

    def close(self) -> None: ...


class Client:
    """A model whose replies are kept in SQLite. Thread-safe; close it, or use it in a `with` block."""

    def __init__(self, backend: Backend, profile: Profile | None = None) -> None:
        self._backend = backend
        self.profile = profile or (SMALL if backend.batches else CAPABLE)
        self._cache = Store.cached("replies")
        self._counting = threading.Lock()
        self.usage = Usage()

    @property
    def name(self) -> str:
        return self._backend.name

    @property
    def embedded(self) -> bool:
        return self._backend.batches

    def complete(self, request: Request) -> list[Reply]:
        if request.samples == 1 or self._backend.batches:
            return self._cached(request)
        singles = [request.model_copy(update={"samples": 1, "seed": request.seed + i}) for i in range(request.samples)]
        with ThreadPoolExecutor(len(singles)) as threads:
            return [reply for replies in threads.map(self._cached, singles) for reply in replies]

    def _cached(self, request: Request) -> list[Reply]:
        key = digest(json.dumps([self._backend.identity, request.model_dump(exclude_defaults=True)]))
        if (stored := self._cache.get(key)) is not None:
            self._count(cached=request.samples)
            return [Reply(**reply) for reply in json.loads(stored)]
        replies = self._backend.send(request)
        self._cache.put(key, json.dumps([reply.model_dump() for reply in replies]))
        self._count(
            calls=1,
            prompt_tokens=sum(reply.prompt_tokens for reply in replies),
            completion_tokens=sum(reply.completion_tokens for reply in replies),
        )
        return replies

    def _count(self, **more: int) -> None:
        with self._counting:
            self.usage = Usage(**{name: count + more.get(name, 0) for name, count in self.usage})

    def close(self) -> None:
        self._backend.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def connect(
    model: str | None = None,
    *,
    base_url: str | None = None,
    command: str | Sequence[str] | None = None,
    profile: Profile | str | None = None,
    timeout: float = 600,
    progress: bool = False,
) -> Client:
    """The model behind `command` or at `base_url`; else OpenAI's, given a name and OPENAI_API_KEY; else embedded.

    `command` reads a prompt on stdin and prints a reply; `model` then only names it. An embedded model is a GGUF file,
    `owner/repo/file.gguf` on the Hugging Face hub, or a SmolLM repository. Its `profile` is "small", and that of any
    other model "capable", unless one is given. An argument wins over SELFVERIFY_MODEL_COMMAND, and that over
    OPENAI_BASE_URL. Nothing is downloaded or started until a reply is needed. `progress` shows downloads on stderr.
    """
    from selfverify.llm import weights

    if isinstance(profile, str):
        profile = profile_named(profile)
    if command is not None and base_url:
        raise InputError("Give either --model-command or --base-url, not both.")
    if command is None and not base_url and not (model and weights.is_embeddable(model)):
        command = os.environ.get("SELFVERIFY_MODEL_COMMAND", "").strip() or None
    if command is not None:
        from selfverify.llm.command import Command

        return Client(Command(command, model, timeout=timeout), profile or CAPABLE)

    from selfverify.llm.embedded import Embedded
    from selfverify.llm.endpoint import Endpoint

    model = model or os.environ.get("OPENAI_MODEL")
    base_url = base_url or os.environ.get("OPENAI_BASE_URL")
    key = os.environ.get("OPENAI_API_KEY", "").strip()
    if not base_url and (not model or weights.is_embeddable(model)):
        profile = profile or SMALL
        embedded = Embedded(model or weights.DEFAULT, context_tokens=profile.context_tokens, progress=progress)
        return Client(embedded, profile)
    if not base_url and not key:
        raise InputError(
            f'No endpoint serves model "{model}". Give --base-url or --model-command, set OPENAI_API_KEY for a model '
            "of OpenAI, or name a .gguf file."
        )
    return Client(Endpoint(base_url or OPENAI_URL, model, key=key, timeout=timeout), profile or CAPABLE)
