"""Passages from the user's files and folders. Every file is either read or named."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from selfverify.errors import InputError
from selfverify.language.dates.document_date import document_date
from selfverify.qaap.cases import Passage
from selfverify.qaap.sources.formats import DOCUMENT_BYTES, READERS
from selfverify.qaap.sources.kept import KeptDocuments, Read
from selfverify.qaap.sources.passages import passages


@dataclass
class Documents:
    passages: list[Passage] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # what should have been readable, and was not
    notices: list[str] = field(default_factory=list)  # what was passed over, such as an image in a folder


def load_documents(paths: Iterable[str | Path]) -> Documents:
    """InputError if paths were given and nothing could be read."""
    found, paths = Documents(), [Path(path) for path in paths]
    if not paths:
        return found
    kept = KeptDocuments()
    for file in dict.fromkeys(file for path in paths for file in _files(path, found)):
        try:
            _require_readable(file)
            read = kept.read(file, _read)
        except InputError as error:
            found.problems.append(str(error))
        except OSError as error:
            found.problems.append(f"{file}: {error.strerror}.")
        else:
            found.passages += read.passages
            found.problems += read.problems
            found.notices += read.notices
    if not found.passages:
        summary = f"No text in {', '.join(map(str, paths))}. Readable: {' '.join(READERS)}"
        raise InputError("\n".join([*found.notices, *(found.problems or [summary])]))
    return found


def _files(path: Path, found: Documents) -> Iterator[Path]:
    """The file itself, or those in the folder that have a reader."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder.")
    if not path.is_dir():
        yield path
        return
    try:
        entries = sorted(path.iterdir())
    except OSError as error:
        found.problems.append(f"{path}: {error.strerror}.")
        return
    for entry in entries:
        if reason := _reason_to_skip(entry):
            found.notices.append(f"{entry}: skipped, since {reason}.")
        else:
            yield from _files(entry, found)


def _reason_to_skip(entry: Path) -> str | None:
    if entry.name.startswith((".", "~$")):  # Word keeps a lock file named ~$... beside an open document
        return "it is hidden"
    if entry.is_dir():
        return "it is a link to a folder" if entry.is_symlink() else None
    if not entry.is_file():
        return "it is not an ordinary file"
    return None if entry.suffix.lower() in READERS else "this kind of file cannot be read"


def _require_readable(file: Path) -> None:
    if file.suffix.lower() not in READERS:
        raise InputError(f"{file}: not a kind of file that can be read. Readable: {' '.join(READERS)}")
    if file.stat().st_size > DOCUMENT_BYTES:
        raise InputError(f"{file}: larger than the limit of {DOCUMENT_BYTES:,} bytes.")


def _read(file: Path) -> Read:
    document, notices = READERS[file.suffix.lower()](file), []
    meta: dict[str, Any] = {"file": file.as_posix()}
    if dated := document_date("\n".join(document.pages) if document.dating is None else document.dating):
        meta |= {"date": dated.date, "date_line": dated.line} if dated.date else {}
        notices += [f'{file}: the date in "{dated.line}" {dated.problem}.'] if dated.problem else []
    found = [
        passage
        for number, text in enumerate(document.pages, 1)
        for passage in passages(text, meta | {"page": number} if document.is_paged else meta)
    ]
    empty = [str(number) for number, text in enumerate(document.pages, 1) if not text.strip()]
    if empty and document.is_paged:
        notices.append(f"{file}: no text on page {', '.join(empty)}. A scanned page needs OCR first.")
    elif empty:
        notices.append(f"{file}: holds no text.")
    return Read(passages=tuple(found), problems=tuple(document.problems), notices=tuple(notices))
