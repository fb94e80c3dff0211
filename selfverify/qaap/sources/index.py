"""Rank texts against some words, by BM25 in SQLite's FTS5."""

import base64
import json
import re
import sqlite3
import threading
import weakref
from collections.abc import Iterable

from selfverify._internal.base import digest
from selfverify._internal.store import Store
from selfverify.language.text.sentences import whole_characters


class Index:
    def __init__(self, texts: Iterable[str], *, kept_as: str | None = None) -> None:
        """With `kept_as`, it is kept in the cache folder under that name until the texts change."""
        self._db, self._turn = sqlite3.connect(":memory:", check_same_thread=False), threading.Lock()
        weakref.finalize(self, self._db.close)
        whole = list(map(whole_characters, texts))
        if kept_as is None:
            self._build(whole)
            return
        store, content = Store.cached("indexes"), digest(json.dumps([sqlite3.sqlite_version, whole]))
        stored_content, _, image = (store.get(kept_as) or "").partition(" ")
        if stored_content == content:
            self._db.deserialize(base64.b64decode(image))
        else:
            self._build(whole)
            store.put(kept_as, f"{content} {base64.b64encode(self._db.serialize()).decode()}")

    def _build(self, texts: list[str]) -> None:
        self._db.execute("CREATE VIRTUAL TABLE texts USING fts5(body, content='', tokenize='porter unicode61')")
        self._db.executemany("INSERT INTO texts (rowid, body) VALUES (?, ?)", enumerate(texts))
        self._db.commit()

    def search(self, words: str, *, every: bool = False) -> list[int]:
        """The indices of the texts that hold any, or `every`, word; best first."""
        terms = [f'"{word}"' for word in dict.fromkeys(re.findall(r"[^\W_]+", words))]  # quoted, so never operators
        if not terms:
            return []
        with self._turn:
            query = (" AND " if every else " OR ").join(terms)
            return [row for (row,) in self._db.execute("SELECT rowid FROM texts(?) ORDER BY rank, rowid", (query,))]
