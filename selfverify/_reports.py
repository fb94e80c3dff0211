"""Find what a path holds, and write its page."""

from pathlib import Path

from selfverify._base import Root, file_errors
from selfverify.errors import InputError
from selfverify.evaluation import run_folder
from selfverify.report import html
from selfverify.runtime import lock
from selfverify.runtime.transcript import FAILURE, failure_folder, read_failure, read_transcript
from selfverify.specs import spec_from_texts

_PARTS = (run_folder.RESULTS, run_folder.SUMMARY, lock.LOCK, lock.TRANSCRIPT, lock.CODE, FAILURE)


@file_errors()
def write_report(path: str | Path, out: str | Path = "report.html", *, root: Root = None) -> Path:
    """Write one self-contained HTML file about the folder of an eval run or a failed synthesis, or about a winner.

    `out` may replace an earlier report, but no other file.
    """
    out = Path(out, "report.html") if Path(out).is_dir() else Path(out)
    if out.is_file() and out.stat().st_size:
        with out.open("rb") as file:
            if html.MARK.encode() not in file.read(1000):
                raise InputError(f"{out} is not a report and would be replaced. Choose another --out.")
    page = _page(Path(path), root)
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(page, encoding="utf-8", errors="backslashreplace")
    return out


def _page(path: Path, root: Root) -> str:
    folder = path.parent if path.is_file() and path.name in _PARTS else path
    if any((folder / name).exists() for name in (run_folder.SUMMARY, f"{run_folder.SUMMARY}.partial")):
        return html.evaluation(run_folder.read_summary(folder), run_folder.read_rows(folder))
    winner = lock.read_winner(folder) if (folder / lock.LOCK).exists() else lock.find_winner(str(path), root)
    for failed in (folder, *([] if winner else [failure_folder(str(path), root)])):
        if failure := read_failure(failed):
            spec = spec_from_texts(failure.constraint, failure.spec)
            return html.failed_synthesis(spec, read_transcript(failed), failure.error)
    if winner is None:
        raise InputError(
            f"{path}: neither a winner nor an eval run. Give generated/NAME, a constraint that has a winner, or the "
            "folder that `selfverify eval FILE --out DIR` wrote."
        )
    changed = winner.changes(root)
    return html.synthesis(
        winner, read_transcript(winner.folder), stale=winner.complaint(changed, root) if changed else None
    )
