"""The reply cache."""

import json

from selfverify._internal.base import digest
from selfverify._internal.store import Store
from selfverify.llm.messages import Reply, Request

STORED_FIELDS = {"text", "cut_off", "prompt_tokens", "completion_tokens"}  # format 1 allows no others


class ReplyCache:
    """The replies of one model, by request. What was dropped from a request has an entry of its own."""

    def __init__(self, identity: str) -> None:
        self._identity = identity
        self._store = Store.cached("replies")

    def get(self, request: Request) -> list[Reply] | None:
        key = self._key(request)
        if (stored := self._store.get(key)) is None:
            return None
        try:
            dropped = json.loads(self._store.get(f"{key} dropped") or "[]")
            replies = [Reply(**reply, dropped=dropped) for reply in json.loads(stored)]
        except (ValueError, TypeError):  # a damaged entry is asked for again, and replaced
            return None
        return replies if len(replies) == request.samples else None

    def put(self, request: Request, replies: list[Reply]) -> None:
        key = self._key(request)
        stored = [reply.model_dump(include=STORED_FIELDS) for reply in replies]
        self._store.put_all({key: json.dumps(stored), f"{key} dropped": json.dumps(replies[0].dropped)})

    def _key(self, request: Request) -> str:
        return digest(json.dumps([self._identity, request.model_dump(exclude_defaults=True)]))
