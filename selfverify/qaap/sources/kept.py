"""Read and index each document once. The work is kept in the cache folder by its content, so an edit is noticed."""

import base64
import hashlib
import json
import sqlite3
import threading
from collections.abc import Callable, Iterable
from importlib.metadata import version
from pathlib import Path

from selfverify._internal.base import Frozen, digest
from selfverify._internal.store import Store
from selfverify.language.text.phrases import holds
from selfverify.qaap.cases import Passage
from selfverify.qaap.sources.index import Index

LAYOUT = 2  # of the passages; a new one sets aside what is kept
TOPICS = 8  # that Parse is shown


class FileText(Frozen):
    """What one file gave."""

    passages: tuple[Passage, ...]
    problems: tuple[str, ...]
    notices: tuple[str, ...]
    is_whole: bool


class KeptDocuments:
    """Another release may read a file better, so it starts afresh."""

    def __init__(self) -> None:
        self._store, self._release = Store.cached("passages"), version("selfverify")

    def read(self, file: Path, reader: Callable[[Path], FileText]) -> FileText:
        with file.open("rb") as opened:
            content = hashlib.file_digest(opened, "sha256").hexdigest()
        key = digest(json.dumps([self._release, LAYOUT, str(file), content]))  # passages and messages name the file
        return FileText.model_validate(
            json.loads(self._store.remember(key, lambda: json.dumps(reader(file).model_dump())))
        )


def kept_index(name: str, content: str, texts: Iterable[str]) -> Index:
    """The index of these texts. It is kept under `name` until their digest, `content`, changes."""
    store, stamp = Store.cached("indexes"), f"{sqlite3.sqlite_version}:{content}"
    stored_stamp, _, image = (store.get(name) or "").partition(" ")
    if stored_stamp == stamp:
        return Index(image=base64.b64decode(image))
    index = Index(texts)
    store.put(name, f"{stamp} {base64.b64encode(index.image()).decode()}")
    return index


class ExtractionTopic(Frozen):
    """What a passage's facts are extracted for."""

    entity: str
    relation: str
    events: bool


class KeptTopics:
    """The topics of earlier questions about some documents. One that is worded alike finds its replies in the cache."""

    def __init__(self, documents: str | None) -> None:
        self._documents, self._turn = documents or "", threading.Lock()
        self._store = Store.cached("topics") if documents else None

    def before(self, question: str) -> list[ExtractionTopic]:
        """Those whose entity it names, as they stood when it was first asked, so that its own prompt stays the same."""
        if not self._store:
            return []
        named = [topic.model_dump() for topic in self._all() if holds(question, topic.entity)][-TOPICS:]
        shown = self._store.remember(digest(f"{self._documents} {question}"), lambda: json.dumps(named))
        return list(map(ExtractionTopic.model_validate, json.loads(shown)))

    def add(self, topic: ExtractionTopic) -> None:
        with self._turn:
            if self._store and topic not in (known := self._all()):
                self._store.put(self._documents, json.dumps([each.model_dump() for each in [*known, topic]]))

    def _all(self) -> list[ExtractionTopic]:
        stored = self._store.get(self._documents) if self._store else None
        return list(map(ExtractionTopic.model_validate, json.loads(stored or "[]")))
