"""The cached, counted client, and the choice between an endpoint and the embedded server."""

import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol, Self

from selfverify._base import digest
from selfverify._store import Store
from selfverify.errors import InputError
from selfverify.llm.messages import Reply, Request, Usage

OPENAI_URL = "https://api.openai.com/v1"


class Backend(Protocol):
    name: str
    identity: str  # what makes two backends give the same replies; never holds a key
    batches: bool  # whether one request can ask for several samples

    def send(self, request: Request) -> list[Reply]: ...

    def close(self) -> None: ...


class Client:
    """A model whose replies are kept in SQLite. Thread-safe; close it, or use it in a `with` block."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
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
    model: str | None = None, *, base_url: str | None = None, timeout: float = 600, progress: bool = False
) -> Client:
    """The model at `base_url` or OPENAI_BASE_URL; else OpenAI's, given a model name and OPENAI_API_KEY; else embedded.

    An embedded model is a GGUF file, `owner/repo/file.gguf` on the Hugging Face hub, or a SmolLM2 repository.
    Nothing is downloaded or started until a reply is needed. `progress` shows downloads on stderr.
    """
    from selfverify.llm import weights
    from selfverify.llm.embedded import Embedded
    from selfverify.llm.endpoint import Endpoint

    model = model or os.environ.get("OPENAI_MODEL")
    base_url = base_url or os.environ.get("OPENAI_BASE_URL")
    key = os.environ.get("OPENAI_API_KEY", "").strip()
    if not base_url and (not model or weights.is_embeddable(model)):
        return Client(Embedded(model or weights.DEFAULT, progress=progress))
    if not base_url and not key:
        raise InputError(
            f'No endpoint serves model "{model}". Give --base-url, set OPENAI_API_KEY for a model of OpenAI, '
            "or name a .gguf file."
        )
    return Client(Endpoint(base_url or OPENAI_URL, model, key=key, timeout=timeout))
