"""A durable map from text to text in SQLite, safe across threads and processes."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from selfverify._internal.base import cache_folder
from selfverify.errors import InputError

FORMAT = 1


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        with self._open() as db:
            (found,) = db.execute("PRAGMA user_version").fetchone()
            if found > FORMAT:
                raise InputError(f"{path}: has format {found}, from a newer selfverify. Upgrade to read it.")
            if found == 0:
                db.execute("CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value TEXT NOT NULL)")
                db.execute(f"PRAGMA user_version = {FORMAT}")

    @classmethod
    def cached(cls, name: str) -> "Store":
        """The store of this name in the user's cache folder."""
        return cls(cache_folder() / f"{name}.sqlite")

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=60)) as db, db:
                yield db
        except sqlite3.Error as error:
            raise InputError(f"{self.path}: {error}. If the file is damaged, move it away and run again.") from None

    def get(self, key: str) -> str | None:
        with self._open() as db:
            row = db.execute("SELECT value FROM entries WHERE key = ?", (key,)).fetchone()
        return row[0] if row else None

    def put(self, key: str, value: str) -> None:
        self.put_all({key: value})

    def put_all(self, entries: dict[str, str]) -> None:
        """All of them or none."""
        with self._open() as db:
            db.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?)", entries.items())

    def remember(self, key: str, compute: Callable[[], str]) -> str:
        value = self.get(key)
        if value is None:
            self.put(key, value := compute())
        return value
