"""Where a page is written. It may replace an earlier page, but no other file."""

import itertools
import re
from pathlib import Path

from selfverify._internal.base import digest
from selfverify._internal.replacing import replacing
from selfverify.errors import InputError

MARK = '<meta name="generator" content="selfverify">'
ENDING = ".report.html"
_HEAD_BYTES = 1000


def given_file(out: str | Path) -> Path:
    """Refuses a file that is not a report. Call it before the work that the page is about."""
    out = Path(out, "report.html") if Path(out).is_dir() else Path(out)
    if out.is_file() and out.stat().st_size and not _starts_with(out, MARK):
        raise InputError(f"{out} is not a report and would be replaced. Choose another file.")
    return out


def file_for(name: str, subject: Path) -> Path:
    """NAME.report.html, or NAME-2.report.html and so on if that is anything but a page about the same subject."""
    name = re.sub(r"[^\w.-]+", "-", name).strip(".-")[:60] or "run"
    files = (Path(f"{name}{f'-{number}' if number > 1 else ''}{ENDING}") for number in itertools.count(1))
    return next(file for file in files if not file.exists() or _starts_with(file, _subject_mark(subject)))


def write_page(out: Path, page: str, subject: Path | None = None) -> Path:
    marks = MARK + (_subject_mark(subject) if subject else "")
    with replacing(out) as staged:
        staged.write_text(page.replace(MARK, marks, 1), encoding="utf-8", errors="backslashreplace")
    return out


def _subject_mark(subject: Path) -> str:
    """A hash, so that a page which is sent on does not tell the sender's folders."""
    return f'<meta name="subject" content="{digest(str(subject.resolve()))[:16]}">'


def _starts_with(file: Path, mark: str) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as opened:
        return mark.encode() in opened.read(_HEAD_BYTES)
