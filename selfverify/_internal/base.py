"""What every package shares: the base of our data types, hashing, and where files live."""

import contextlib
import hashlib
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

from platformdirs import user_cache_path
from pydantic import BaseModel, ConfigDict, ValidationError

from selfverify.errors import InputError

Root = str | Path | None
"""The folder that holds the user's `specs` and `generated`. None is the working folder."""


class Frozen(BaseModel):
    """Data that crosses a seam: immutable, and an unknown key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


def explain(error: ValidationError, where: str = "") -> str:
    """The first problem that pydantic found, as `field.path: what is wrong`."""
    problem = error.errors()[0]
    path = where + "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in problem["loc"])
    message = "unknown key" if problem["type"] == "extra_forbidden" else problem["msg"].removeprefix("Value error, ")
    return f"{path.lstrip('.')}: {message}" if path else message


def digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()


def json_text(value: object) -> str:
    """As a person or a model reads it: letters unescaped, and a date as its text."""
    return json.dumps(value, ensure_ascii=False, default=str)


def whole_characters(text: str) -> str:
    """JSON can hold half of an emoji, which UTF-8 cannot. Each half becomes U+FFFD, so that positions stay."""
    return re.sub("[\ud800-\udfff]", "\ufffd", text)


def read_text(path: Path, *, limit: int) -> str:
    """A UTF-8 file of at most `limit` bytes, without its BOM and with plain newlines."""
    try:
        if path.stat().st_size > limit:
            raise InputError(f"{path}: larger than the limit of {limit:,} bytes.")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None


@contextlib.contextmanager
def file_errors() -> Iterator[None]:
    """Decorates a public function that writes files, so that it raises only our own exceptions."""
    try:
        yield
    except OSError as error:
        if error.filename is None:  # not about a path: it may be the caller's own, from a retriever
            raise
        raise InputError(f"{error.filename}: {error.strerror}.") from error


@file_errors()
def cache_folder() -> Path:
    folder = Path(os.environ.get("SELFVERIFY_CACHE") or user_cache_path("selfverify"))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def builtin_root() -> Path:
    """The folder with the built-in `specs` and `generated`: inside the wheel, or the top of a checkout."""
    package = Path(__file__).parent.parent
    return package / "builtin" if (package / "builtin").is_dir() else package.parent
