"""Rank texts against some words, by BM25 in SQLite's FTS5."""

import re
import sqlite3
import threading
import weakref
from collections.abc import Iterable

from selfverify._internal.base import whole_characters

_SMALL_WORDS = frozenset(
    {"a", "an", "the", "of", "for", "in", "at", "on", "to", "by", "with", "and", "it", "that", "who"}
)


def telling(words: str) -> str:
    """Without the small words, which every text holds."""
    return " ".join(word for word in words.split() if word.lower() not in _SMALL_WORDS)


class Index:
    def __init__(self, texts: Iterable[str] = (), *, image: bytes | None = None) -> None:
        """Of these texts, or again from an earlier index's `image`."""
        self._db, self._turn = sqlite3.connect(":memory:", check_same_thread=False), threading.Lock()
        weakref.finalize(self, self._db.close)
        if image:
            self._db.deserialize(image)
        else:
            self._build(texts)

    def _build(self, texts: Iterable[str]) -> None:
        self._db.execute("CREATE VIRTUAL TABLE texts USING fts5(body, content='', tokenize='porter unicode61')")
        self._db.executemany("INSERT INTO texts (rowid, body) VALUES (?, ?)", enumerate(map(whole_characters, texts)))
        self._db.commit()

    def image(self) -> bytes:
        return self._db.serialize()

    def search(self, words: str, *, every: bool = False) -> list[int]:
        """The indices of the texts that hold any, or `every`, word; best first."""
        terms = [f'"{word}"' for word in dict.fromkeys(re.findall(r"[^\W_]+", words))]  # quoted, so never operators
        if not terms:
            return []
        with self._turn:
            query = (" AND " if every else " OR ").join(terms)
            return [row for (row,) in self._db.execute("SELECT rowid FROM texts(?) ORDER BY rank, rowid", (query,))]
