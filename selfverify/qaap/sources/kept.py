"""Read and index each document once. The work is kept in the cache folder by its content, so an edit is noticed."""

import base64
import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterable
from importlib.metadata import version
from pathlib import Path

from selfverify._internal.base import Frozen, digest
from selfverify._internal.store import Store
from selfverify.qaap.cases import Passage
from selfverify.qaap.sources.index import Index


class Read(Frozen):
    """What one file gave."""

    passages: tuple[Passage, ...]
    problems: tuple[str, ...]
    notices: tuple[str, ...]


class KeptDocuments:
    """Another release may read a file better, so it starts afresh."""

    def __init__(self) -> None:
        self._store, self._release = Store.cached("passages"), version("selfverify")

    def read(self, file: Path, reader: Callable[[Path], Read]) -> Read:
        with file.open("rb") as opened:
            content = hashlib.file_digest(opened, "sha256").hexdigest()
        key = digest(json.dumps([self._release, str(file), content]))  # passages and messages name the file
        return Read.model_validate(json.loads(self._store.remember(key, lambda: json.dumps(reader(file).model_dump()))))


def kept_index(name: str, content: str, texts: Iterable[str]) -> Index:
    """The index of these texts. It is kept under `name` until their digest, `content`, changes."""
    store, stamp = Store.cached("indexes"), f"{sqlite3.sqlite_version}:{content}"
    stored_stamp, _, image = (store.get(name) or "").partition(" ")
    if stored_stamp == stamp:
        return Index(image=base64.b64decode(image))
    index = Index(texts)
    store.put(name, f"{stamp} {base64.b64encode(index.image()).decode()}")
    return index
