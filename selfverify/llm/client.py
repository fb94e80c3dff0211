"""The cached, counted client, and the choice between an endpoint, a command and the embedded server."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from typing import Any, Protocol, Self

from selfverify._internal.background import in_background
from selfverify._internal.base import whole_characters
from selfverify.errors import BadReply, InputError, ModelError
from selfverify.llm.cache import ReplyCache
from selfverify.llm.messages import Model, Reply, Request, Usage
from selfverify.llm.profiles import CAPABLE, SMALL, Profile, profile_named

OPENAI_URL = "https://api.openai.com/v1"

Usable = Callable[[Reply], bool]


class Backend(Protocol):
    name: str
    identity: str  # what makes two backends give the same replies; never holds a key
    batches: bool  # whether one request gives all its samples, the same ones each time

    def send(self, request: Request) -> list[Reply]: ...

    def close(self) -> None: ...


class Client:
    """A model whose usable replies are kept in SQLite. Thread-safe; close it, or use it in a `with` block."""

    def __init__(self, backend: Backend, profile: Profile = CAPABLE) -> None:
        self._backend = backend
        self._cache = ReplyCache(backend.identity)
        self._lock = threading.Lock()
        self._waiting = 0  # calls that wait for the model
        self._interrupted: Future[None] = Future()  # done once the client is closed under such a call
        self.profile = profile
        self.usage = Usage()
        self.dropped: tuple[str, ...] = ()
        """The parameters, such as "seed", that the model was not given for some reply so far, cached or not."""

    @property
    def name(self) -> str:
        return self._backend.name

    def complete(self, request: Request) -> list[Reply]:
        """`request.samples` replies. BadReply if the model's service declined every one."""
        return self._complete(request, lambda reply: True)

    def _complete(self, request: Request, usable: Usable) -> list[Reply]:
        parts = self._split(request)
        found = {at: replies for at, part in enumerate(parts) if (replies := self._recall(part, usable))}
        missing = [at for at in range(len(parts)) if at not in found]
        found |= zip(missing, self._ask_all([parts[at] for at in missing], usable), strict=True)
        replies = [reply for at in range(len(parts)) for reply in found[at]]
        if replies and all(reply.problem for reply in replies):
            raise BadReply(f"The reply of {self.name} {replies[0].problem}")
        return [r if r.text.strip() or r.problem else r.model_copy(update={"problem": _silence(r)}) for r in replies]

    def _split(self, request: Request) -> list[Request]:
        """The requests that the backend is sent."""
        messages = tuple(m.model_copy(update={"content": whole_characters(m.content)}) for m in request.messages)
        request = request.model_copy(update={"messages": messages})
        if self._backend.batches:
            return [request]
        return [request.model_copy(update={"samples": 1, "seed": request.seed + i}) for i in range(request.samples)]

    def _worth_keeping(self, replies: list[Reply], usable: Usable) -> bool:
        if self._backend.batches:  # asking again would give the same
            return True
        return all(reply.text.strip() and not reply.cut_off and usable(reply) for reply in replies)

    def _recall(self, request: Request, usable: Usable) -> list[Reply] | None:
        replies = self._cache.get(request)
        if replies is None or not self._worth_keeping(replies, usable):
            return None
        self._count(replies, cached=len(replies))
        return replies

    def _ask_all(self, requests: list[Request], usable: Usable) -> list[list[Reply]]:
        """Asks at once, and waits for all: what was paid for is kept even if another request fails."""
        jobs: list[Future[list[Reply]]] = []
        with self._lock:
            self._waiting += 1
        try:
            if not self._interrupted.done():
                jobs = [in_background(partial(self._ask, request, usable)) for request in requests]
            for job in jobs:
                either: list[Future[Any]] = [job, self._interrupted]
                wait(either, return_when=FIRST_COMPLETED)
        finally:
            with self._lock:
                self._waiting -= 1
        if self._interrupted.done():
            raise ModelError(f"The client of {self.name} was closed while in use.")
        return [job.result() for job in jobs]

    def _ask(self, request: Request, usable: Usable) -> list[Reply]:
        replies = self._backend.send(request)
        if self._worth_keeping(replies, usable):
            self._cache.put(request, replies)
        self._count(
            replies,
            calls=1,
            prompt_tokens=sum(reply.prompt_tokens for reply in replies),
            completion_tokens=sum(reply.completion_tokens for reply in replies),
        )
        return replies

    def _count(self, replies: list[Reply], **more: int) -> None:
        with self._lock:
            self.usage = Usage(**{name: count + more.get(name, 0) for name, count in self.usage})
            self.dropped = tuple(sorted({*self.dropped, *(name for reply in replies for name in reply.dropped)}))

    def close(self) -> None:
        """Calls that still wait for the model, in any thread, end at once with ModelError, and so do later ones."""
        with self._lock:
            if self._waiting and not self._interrupted.done():
                self._interrupted.set_result(None)
        self._backend.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _silence(reply: Reply) -> str:
    return "was cut off before any text" if reply.cut_off else "was empty"


def complete(model: Model, request: Request, *, usable: Usable) -> list[Reply]:
    """`model.complete(request)`. A reply that is not `usable` is returned, but a later run asks for it again.

    `usable` may be called from other threads.
    """
    return model._complete(request, usable) if type(model) is Client else model.complete(request)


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
    from selfverify.llm.embedded import weights

    if isinstance(profile, str):
        profile = profile_named(profile)
    if command is not None and base_url:
        raise InputError("Give either --model-command or --base-url, not both.")
    if command is None and not base_url and not (model and weights.is_embeddable(model)):
        command = os.environ.get("SELFVERIFY_MODEL_COMMAND", "").strip() or None
    if command is not None:
        from selfverify.llm.command import Command

        return Client(Command(command, model, timeout=timeout), profile or CAPABLE)

    from selfverify.llm.embedded.server import Embedded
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
