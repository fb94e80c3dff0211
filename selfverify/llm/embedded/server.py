"""The embedded model: llama.cpp on loopback, in a child process that starts at the first request."""

import importlib.util
import json
import secrets
import subprocess
import sys
import tempfile
import threading
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any

from selfverify.errors import ModelError
from selfverify.llm.embedded import weights
from selfverify.llm.endpoint import Endpoint
from selfverify.llm.messages import Reply, Request

SLOTS = 8
TEMPLATE_TOKENS, TURN_TOKENS = 64, 12  # the most that a chat template adds, once and for each message


class Embedded:
    batches = True

    def __init__(self, model: str, *, context_tokens: int, progress: bool) -> None:
        self.name, self.identity = weights.describe(model)
        self._model, self._context_tokens, self._progress = model, context_tokens, progress
        self._endpoint: Endpoint | None = None
        self._stop: Callable[[], object] = lambda: None  # ends the server, also while it loads
        self._closings = 0
        self._turn = threading.Lock()  # one prompt at a time keeps the shared prefix in the server's prompt cache

    def send(self, request: Request) -> list[Reply]:
        closings = self._closings
        with self._turn:
            if closings != self._closings:  # it must not start the server again
                raise ModelError(f"{self.name} was closed while a request waited for it.")
            server = self._endpoint = self._endpoint or self._start()
            request = _healed(server, request)
            size = self._batch_size(server, request)
            batches = [
                request.model_copy(update={"samples": min(size, request.samples - done), "seed": request.seed + done})
                for done in range(0, request.samples, size)
            ]
            return [reply for batch in batches for reply in _sample(server, batch)]

    def _batch_size(self, server: Endpoint, request: Request) -> int:
        """Samples share one context, and the server fails them all if they outgrow it."""
        if request.samples == 1:
            return 1
        prompt = server.count_tokens("".join(message.content for message in request.messages) + request.opening)
        room = self._context_tokens - prompt - TEMPLATE_TOKENS - TURN_TOKENS * len(request.messages)
        return max(1, min(SLOTS, room // request.max_tokens))

    def _start(self) -> Endpoint:
        if importlib.util.find_spec("xllamacpp") is None:
            raise ModelError(
                "The embedded model needs xllamacpp, which is not installed: it has no wheel for some platforms. "
                "Give --base-url or --model-command, or compile it with: pip install xllamacpp"
            )
        path = weights.fetch(self._model, progress=self._progress)
        key = secrets.token_hex(16)  # other users of this machine can reach loopback too
        with tempfile.TemporaryFile() as log:
            process = subprocess.Popen(
                [sys.executable, "-P", str(Path(__file__).with_name("child.py"))],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
            self._stop = weakref.finalize(self, _stop, process)
            assert process.stdin and process.stdout
            settings = {"path": str(path), "key": key, "slots": SLOTS, "context": self._context_tokens}
            print(json.dumps(settings), file=process.stdin, flush=True)
            address = process.stdout.readline().strip()
            if not address:
                self._stop()
                log.seek(0)
                cause = "\n".join(log.read().decode(errors="replace").strip().splitlines()[-3:])
                raise ModelError(f"llama.cpp could not serve {path}:\n{cause}")
        return Endpoint(f"{address}/v1", self.name, key=key, timeout=3600, use_proxy=False)

    def close(self) -> None:
        self._closings += 1
        self._stop()
        if self._endpoint:
            self._endpoint.close()
            self._endpoint = None


def _healed(server: Endpoint, request: Request) -> Request:
    """An opening loses a last newline that is a token by itself.

    Such a tokenizer joins a newline to the indent after it, so the model takes a bare one for the code's end.
    """
    shorter = request.opening.removesuffix("\n")
    if shorter == request.opening or server.count_tokens(shorter) == server.count_tokens(request.opening):
        return request
    return request.model_copy(update={"opening": shorter})


def _sample(server: Endpoint, request: Request) -> list[Reply]:
    messages = [message.model_dump() for message in request.messages]
    if request.opening:
        messages.append({"role": "assistant", "content": request.opening})
    extra: dict[str, Any] = {"logit_bias": [[text, False] for text in request.banned], "id_slot": 0}
    if request.grammar:
        extra["grammar"] = request.grammar
    elif request.json_schema:
        extra["json_schema"] = request.json_schema
    replies = server.chat(
        messages,
        n=request.samples,
        max_tokens=request.max_tokens,
        temperature=request.temperature,
        seed=request.seed,
        stop=list(request.stop),
        extra_body=extra,
    ).replies()
    texts = [reply.text.removeprefix(request.opening) for reply in replies]
    # The server reports the tokens of the first sample alone.
    counts = [replies[0].completion_tokens, *map(server.count_tokens, texts[1:])]
    return [
        reply.model_copy(update={"text": request.opening + text, "completion_tokens": count})
        for reply, text, count in zip(replies, texts, counts, strict=True)
    ]


def _stop(process: "subprocess.Popen[str]") -> None:
    process.kill()
    process.communicate()
