"""Passages from the user's files and folders. Every file is either read or named."""

import functools
import mimetypes
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from selfverify.errors import InputError
from selfverify.language.dates.document_date import document_date
from selfverify.qaap.cases import Passage
from selfverify.qaap.sources.formats import DOCUMENT_BYTES, READERS, Document, reader_for
from selfverify.qaap.sources.kept import FileText, KeptDocuments
from selfverify.qaap.sources.passages import passages

_HIDDEN = (".", "~$")  # Word keeps a lock file named ~$... beside an open document


@dataclass
class Documents:
    passages: list[Passage] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # what should have been readable, and was not
    notices: list[str] = field(default_factory=list)  # what was passed over, such as an image in a folder
    unread: list[str] = field(default_factory=list)  # the files that may hold text which was not read


def load_documents(paths: Iterable[str | Path]) -> Documents:
    """InputError if paths were given and nothing could be read."""
    found, paths = Documents(), [Path(path) for path in paths]
    if not paths:
        return found
    kept = KeptDocuments()
    for file in dict.fromkeys(file for path in paths for file in _files(path, found)):
        try:
            read = kept.read(file, functools.partial(_read, reader=_reader(file)))
        except InputError as error:
            found.problems.append(str(error))
            found.unread.append(str(file))
        except OSError as error:
            found.problems.append(f"{file}: {error.strerror}.")
            found.unread.append(str(file))
        else:
            found.passages += read.passages
            found.problems += read.problems
            found.notices += read.notices
            found.unread += [] if read.is_whole else [str(file)]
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
        found.unread.append(str(path))
        return
    for entry in entries:
        if reason := _reason_to_skip(entry):
            found.notices.append(f"{entry}: skipped, since {reason}.")
            found.unread += [] if _holds_no_text(entry) else [str(entry)]
        else:
            yield from _files(entry, found)


def _holds_no_text(entry: Path) -> bool:
    kind = mimetypes.guess_type(entry.name)[0] or ""
    return entry.name.startswith(_HIDDEN) or kind.startswith(("image/", "audio/", "video/", "font/", "text/css"))


def _reason_to_skip(entry: Path) -> str | None:
    if entry.name.startswith(_HIDDEN):
        return "it is hidden"
    if entry.is_dir():
        return "it is a link to a folder" if entry.is_symlink() else None
    if not entry.is_file():
        return "it is not an ordinary file"
    return None if reader_for(entry.name) else "this kind of file cannot be read"


def _reader(file: Path) -> Callable[[Path], Document]:
    if not (reader := reader_for(file.name)):
        raise InputError(f"{file}: not a kind of file that can be read. Readable: {' '.join(READERS)}")
    if file.stat().st_size > DOCUMENT_BYTES:
        raise InputError(f"{file}: larger than the limit of {DOCUMENT_BYTES:,} bytes.")
    return reader


def _read(file: Path, reader: Callable[[Path], Document]) -> FileText:
    document, notices = reader(file), []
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
    is_whole = not document.problems and not (empty and document.is_paged)
    return FileText(passages=tuple(found), problems=tuple(document.problems), notices=tuple(notices), is_whole=is_whole)
