"""Read each document once. Its text is kept in the cache folder, by its content, so an edited file is read again."""

import hashlib
import json
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from selfverify._base import digest
from selfverify._store import Store
from selfverify.qaap.sources.formats import Document, read_plain


def read_once(file: Path, reader: Callable[[Path], Document]) -> Document:
    """A plain text is quicker to read than to look up. Another release may read a file better, so it starts afresh."""
    if reader is read_plain:
        return reader(file)
    with file.open("rb") as opened:
        content = hashlib.file_digest(opened, "sha256").hexdigest()
    key = digest(json.dumps([version("selfverify"), str(file), content]))  # a problem's message names the file
    return Document(*json.loads(Store.cached("documents").remember(key, lambda: json.dumps(reader(file)))))
