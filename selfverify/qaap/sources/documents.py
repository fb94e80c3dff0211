"""Passages from the user's files and folders."""

import logging
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from selfverify._base import read_text
from selfverify.errors import InputError
from selfverify.language.dates import find_dates
from selfverify.language.sentences import unwrapped
from selfverify.qaap.cases import Passage
from selfverify.qaap.sources.passages import passages

DOCUMENT_BYTES = 64 << 20
SUFFIXES = (".txt", ".md", ".markdown", ".html", ".htm", ".pdf")

_EFFECTIVE = re.compile(r"^\W*(?:effective(?:[ _]date| from)?|date)\W*:(.*)$", re.IGNORECASE | re.MULTILINE)


def read_documents(paths: Iterable[str | Path]) -> tuple[list[Passage], list[str]]:
    """The passages, and a message for each file that could not be read. InputError if none could."""
    found: list[Passage] = []
    problems = []
    paths = [Path(path) for path in paths]
    for file in dict.fromkeys(file for path in paths for file in _files(path)):
        try:
            found += _read(file)
        except InputError as error:
            problems.append(str(error))
    if paths and not found:
        raise InputError(
            "\n".join(problems) or f"No text in {', '.join(map(str, paths))}. Readable: {' '.join(SUFFIXES)}"
        )
    return found, problems


def _files(path: Path) -> Iterator[Path]:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder.")
    if not path.is_dir():
        yield path
    for file in sorted(path.rglob("*")):
        hidden = any(part.startswith(".") for part in file.relative_to(path).parts)
        if file.suffix.lower() in SUFFIXES and file.is_file() and not hidden:
            yield file


def _read(file: Path) -> list[Passage]:
    suffix = file.suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"{file}: not a kind of file that can be read. Readable: {' '.join(SUFFIXES)}")
    if file.stat().st_size > DOCUMENT_BYTES:
        raise InputError(f"{file}: larger than the limit of {DOCUMENT_BYTES:,} bytes.")
    if suffix == ".pdf":
        pages = _pdf_pages(file)
    elif suffix in (".html", ".htm"):
        pages = [_html_text(file)]
    else:
        pages = [unwrapped(read_text(file, limit=DOCUMENT_BYTES))]
    if "\0" in pages[0][:200] and suffix != ".pdf":
        raise InputError(f"{file}: not UTF-8 text. Save it as UTF-8.")
    meta: dict[str, Any] = {"file": file.as_posix(), **_effective_date(pages[0][:600])}
    return [
        passage
        for number, text in enumerate(pages, 1)
        for passage in passages(text, meta | {"page": number} if suffix == ".pdf" else meta)
    ]


def _effective_date(head: str) -> dict[str, str]:
    """From a line near the top, such as `effective: 1 March 2024`. An ambiguous date gives its year alone."""
    mentions = [mention for line in _EFFECTIVE.findall(head) for mention in find_dates(line) if mention.start]
    return {"date": mentions[0].start} if mentions else {}


def _html_text(file: Path) -> str:
    from selfverify.qaap.sources.markup import page_text, parse_html

    try:
        return page_text(parse_html(file.read_bytes()))
    except (OSError, RecursionError) as error:
        raise InputError(f"{file}: cannot be read: {error}.") from None


def _pdf_pages(file: Path) -> list[str]:
    from pypdf import PdfReader

    logging.getLogger("pypdf").addHandler(logging.NullHandler())
    try:
        pages = [unwrapped(page.extract_text()) for page in PdfReader(file).pages]
    except Exception as error:  # a damaged PDF raises almost anything
        raise InputError(f"{file}: cannot be read as a PDF: {error}.") from None
    if not any(page.strip() for page in pages):
        raise InputError(f"{file}: holds no text. A scan needs OCR first.")
    return pages
