"""A reader for each kind of file. To add a format, write a function from a path to a `Document`, and list it in
`READERS`. A reader raises InputError for a file that it cannot read."""

import gzip
import logging
import re
import zipfile
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from selfverify._internal.base import read_text
from selfverify.errors import InputError
from selfverify.language.text.sentences import unwrapped
from selfverify.records.files import read_rows

DOCUMENT_BYTES = 64 << 20


class Document(NamedTuple):
    pages: Sequence[str]  # a line for each paragraph or row
    is_paged: bool = False  # whether its pages have numbers that a reader can look up
    dating: str | None = None  # where to look for the document's date, if not in its pages
    problems: Sequence[str] = ()  # the parts that could not be read


def read_plain(file: Path) -> Document:
    text = _utf8(file)
    return Document([unwrapped(text)], dating=text)


def read_gzipped(file: Path) -> Document:
    try:
        with gzip.open(file, "rt", encoding="utf-8-sig") as opened:
            text = opened.read(DOCUMENT_BYTES + 1)
    except UnicodeDecodeError:
        raise InputError(f"{file}: not UTF-8 text. Save it as UTF-8.") from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{file}: cannot be unpacked: {error}.") from None
    if len(text) > DOCUMENT_BYTES:
        raise InputError(f"{file}: unpacks to more than the limit of {DOCUMENT_BYTES:,} bytes.")
    return Document([unwrapped(text)], dating=text)


def _utf8(file: Path) -> str:
    text = read_text(file, limit=DOCUMENT_BYTES)
    if "\0" in text[:200]:
        raise InputError(f"{file}: not UTF-8 text. Save it as UTF-8.")
    return text


def read_table(file: Path) -> Document:
    """Each row names its columns, so that it makes sense alone. A title above the header is kept."""
    records = list(read_rows(file))
    rows = [
        "; ".join(f"{name}: {' '.join(str(cell).split())}" for name, cell in record.data.items() if str(cell).strip())
        for record in records
        if not record.problem
    ]
    above_header = _utf8(file).split("\n")[: max(0, records[0].line - 2)] if records else []
    title = "\n".join(line.strip(',;\t|" ') for line in above_header)
    problems = [f"{file}:{record.line}: {record.problem}." for record in records if record.problem]
    return Document(["\n".join([title, *rows])], dating=title, problems=problems)


def read_html(file: Path) -> Document:
    return _from_html(file.read_bytes(), file)


def _from_html(html: str | bytes, file: Path) -> Document:
    from selfverify.qaap.sources.markup import page_and_metadata, page_text

    try:
        page, metadata = page_and_metadata(html)
        text = page_text(page)
    except RecursionError:
        raise InputError(f"{file}: its elements are nested too deeply to be read.") from None
    return Document([text], dating="\n".join([*metadata, text]))


def read_word(file: Path) -> Document:
    """By way of HTML, so that its tables are read as a page's are."""
    import mammoth

    try:
        with zipfile.ZipFile(file) as archive:
            text_bytes = sum(part.file_size for part in archive.infolist() if part.filename.endswith((".xml", ".rels")))
        if text_bytes > DOCUMENT_BYTES:
            raise ValueError(f"it unpacks to more than the limit of {DOCUMENT_BYTES:,} bytes")
        with file.open("rb") as opened:
            html = mammoth.convert_to_html(opened, convert_image=lambda image: []).value
    except Exception as error:  # a damaged file raises almost anything
        raise InputError(f"{file}: cannot be read as a Word document: {error}.") from None
    return _from_html(html, file)


def read_pdf(file: Path) -> Document:
    from pypdf import PdfReader
    from pypdf.errors import FileNotDecryptedError

    logging.getLogger("pypdf").addHandler(logging.NullHandler())
    try:
        pages = [page.extract_text() for page in PdfReader(file).pages]
    except FileNotDecryptedError:
        raise InputError(f"{file}: needs a password. Save a copy without one.") from None
    except Exception as error:  # a damaged file raises almost anything
        raise InputError(f"{file}: cannot be read as a PDF: {error}.") from None
    if not any(page.strip() for page in pages):
        raise InputError(f"{file}: holds no text. A scan needs OCR first.")
    return Document([unwrapped(page) for page in pages], is_paged=True, dating="\n".join(pages))


READERS: dict[str, Callable[[Path], Document]] = {
    ".txt": read_plain,
    ".md": read_plain,
    ".markdown": read_plain,
    ".rst": read_plain,
    ".log": read_plain,
    ".html": read_html,
    ".htm": read_html,
    ".pdf": read_pdf,
    ".docx": read_word,
    ".csv": read_table,
    ".tsv": read_table,
}
# Text by custom, whatever follows the dot: NEWS.Debian, changelog.1, CHANGES-2.4.
_TEXT_BY_NAME = re.compile(r"(?:change(?:log|s)|news|history|release.?notes|readme)(?:[.-]\w*\d|\.debian|\.old)*", re.I)


def reader_for(name: str) -> Callable[[Path], Document] | None:
    """A file with no ending, such as CHANGELOG, is plain text. Plain text may be gzipped."""
    name = name.lower()
    if name.endswith(".gz"):
        return read_gzipped if reader_for(name.removesuffix(".gz")) is read_plain else None
    ending = Path(name).suffix
    return read_plain if not ending or _TEXT_BY_NAME.fullmatch(name) else READERS.get(ending)
