"""Read each document once. Its passages are kept in the cache folder by its content, so an edit is noticed."""

import hashlib
import json
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from selfverify._internal.base import Frozen, digest
from selfverify._internal.store import Store
from selfverify.qaap.cases import Passage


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
