"""Find what a path holds, and write its page."""

import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from selfverify._internal.base import Root, digest, file_errors
from selfverify.errors import InputError, SelfverifyError, VerifierError
from selfverify.evaluation import run_folder
from selfverify.evaluation.metrics import exact_match
from selfverify.evaluation.stored_results import completed
from selfverify.records.values import as_json
from selfverify.report import answer_page, labelling_page, score_page, set_page, synthesis_page
from selfverify.report.labelling_page import RecordToLabel
from selfverify.report.page_file import file_for, given_file, write_page
from selfverify.report.score_rows import ListedRows
from selfverify.review.question import Question, Review
from selfverify.runtime import lock, sentence_checks
from selfverify.runtime.laws import read_laws
from selfverify.runtime.transcript import FAILURE, failure_folder, read_failure, read_transcript
from selfverify.scoring import scored_rows
from selfverify.specs import Spec, load_spec, sets, spec_from_texts, trusted
from selfverify.specs.examples import SOURCE, ReadRow, read_examples, rows_of

_PARTS = (run_folder.RESULTS, run_folder.SUMMARY, lock.LOCK, lock.TRANSCRIPT, lock.CODE, FAILURE)


class _Page(NamedTuple):
    name: str
    subject: Path
    text: str


@file_errors()
def write_report(path: str | Path, out: str | Path | None = None, *, root: Root = None) -> Path:
    """Write a self-contained page about an eval run, a verifier or set, a failed synthesis, or what `score` wrote.

    `out` may replace an earlier report, but no other file. Without it, the file is named after its subject.
    """
    file = None if out is None else given_file(out)
    page = _page(Path(path), root)
    return write_page(file or file_for(page.name, page.subject), page.text, page.subject)


@file_errors()
def write_labelling_page(constraint: str, out: str | Path | None = None, *, root: Root = None) -> Path:
    """Write a page on which a person labels a rule's records, and saves a file that `examples=` reads.

    The open questions about its verifier come first, and then the records that have no label.
    """
    spec = load_spec(constraint, root=root)
    rule, winner = spec.entry_rule, lock.find_winner(constraint, root)
    path = spec.records_path(rule)
    rows = list(read_examples(rule, list(rows_of(path)), spec.label)) if path and path.exists() else []
    questions = Review.stored(winner.lock.tested.review, winner.spec.main_rule).questions if winner else ()
    questions = tuple(question for question in questions if list(question.args) == list(rule.parameters))
    if not rows and not questions:
        raise InputError(f'"{constraint}" has no records to label. Give it some with --examples FILE.')
    page, subject = labelling_page.labelling(spec, _items(spec, rows, questions)), spec.folders[constraint]
    return write_page(given_file(out) if out else file_for(f"{constraint}.label", subject), page, subject)


def _items(spec: Spec, rows: Sequence[ReadRow], questions: Sequence[Question]) -> list[RecordToLabel]:
    """Every record, each with the question about it, and then the questions about made-up ones."""
    items, unplaced = [], list(questions)
    for read in rows:
        if read.arguments is None or (read.example and not read.example.valid):
            continue
        args = spec.entry_rule.reader.as_record(read.arguments)
        stored = {key: value for key, value in read.row.data.items() if key not in (SOURCE, spec.label)}
        label = read.example and (as_json(read.example.expected) if read.example.applies else "n/a")
        question = next((question for question in unplaced if question.args == args), None)
        unplaced = [other for other in unplaced if other is not question]
        items.append(RecordToLabel(args, stored, label, question))
    return [
        *items,
        *(RecordToLabel(question.args, question.args, None, question, is_made_up=True) for question in unplaced),
    ]


def _page(path: Path, root: Root) -> _Page:
    if not _is_run(path) and (place := _set_at(path, root)):
        return _set_page(*place)
    if path.is_file() and path.suffix.lower() in scored_rows.ENDINGS and not _is_part(path):
        rows = ListedRows()
        return _Page(path.stem, path, score_page.score(scored_rows.read_scored(path, rows.add), rows))
    folder = path.parent if _is_part(path) else path
    if _is_run(folder):
        summary, stored = run_folder.read_summary(folder), completed(run_folder.read_rows(folder), root)
        return _Page(folder.resolve().name, folder, answer_page.evaluation(summary, stored, exact_match))
    winner = lock.read_winner(folder) if (folder / lock.LOCK).exists() else lock.find_winner(str(path), root)
    for failed in (folder, *([] if winner else [failure_folder(str(path), root)])):
        if failure := read_failure(failed):
            spec = spec_from_texts(failure.constraint, failure.spec)
            page = synthesis_page.failed_synthesis(spec, read_transcript(failed), failure.error)
            return _Page(f"{failure.constraint}.failed", failed, page)
    if winner is None:
        raise InputError(
            f"{path}: neither a verifier nor an eval run. Give generated/NAME, the name of a locked verifier, the "
            "folder that `selfverify eval FILE --out DIR` wrote, or the file that `selfverify score --out` wrote."
        )
    stale = winner.complaint(changed, root) if (changed := winner.changes(root)) else None
    page = synthesis_page.synthesis(winner, _tests(winner, root), read_transcript(winner.folder), stale=stale)
    return _Page(winner.lock.constraint, winner.folder, page)


def _set_at(path: Path, root: Root) -> tuple[str, Root] | None:
    """The name and the root of a set of rules, given its name, its folder or its file."""
    folder = (path.parent if path.name == sets.FILE else path).resolve()
    if folder.parent.name == "generated" and sets.is_set(folder.name, folder.parent.parent):
        return folder.name, folder.parent.parent
    return (str(path), root) if sets.is_set(str(path), root) else None


def _set_page(name: str, root: Root) -> _Page:
    """A set that is unfinished or out of date has a page too, which says so."""
    rule_set, rules, problem = sets.read_set(name, root), [], None
    try:
        sets.current_set(name, root)
    except VerifierError as error:
        problem = str(error)
    for member in rule_set.members:
        is_written = (rule_set.folder / "generated" / member.name / lock.LOCK).exists()
        winner = lock.find_winner(member.name, rule_set.folder) if is_written else None
        is_current = winner is not None and not winner.changes(rule_set.folder)
        rules.append(set_page.SetRule(member, winner if is_current else None))
    lines = sentence_checks.lines(rule_set, {member.name: winner.lock.sentences for member, winner in rules if winner})
    return _Page(name, rule_set.folder, set_page.of_rules(rule_set, rules, lines, problem))


def _is_run(folder: Path) -> bool:
    return any((folder / name).exists() for name in (run_folder.SUMMARY, f"{run_folder.SUMMARY}.partial"))


def _is_part(path: Path) -> bool:
    """A scored file may be called results.jsonl too."""
    return path.is_file() and path.name in _PARTS and (path.name != run_folder.RESULTS or _is_run(path.parent))


def _tests(winner: lock.Winner, root: Root) -> synthesis_page.Tests:
    """A lock holds neither the labelled records nor the laws. The spec's folder does, if it can be found."""
    locked = winner.lock.hashes
    beside = winner.folder.resolve().parent.parent
    is_beside = (beside / "specs" / winner.lock.constraint).is_dir()
    with contextlib.suppress(SelfverifyError):
        spec = load_spec(winner.lock.constraint, root=beside if is_beside else root)
        now = lock.Hashes.of(spec, winner.code)
        is_same = (now.spec, now.records) == (locked.spec, locked.records)
        laws = read_laws(spec)
        references = {
            f"{path.parent.name}/{path.name}": source
            for path, source in trusted.sources(spec, trusted.REFERENCE).items()
            if digest(source) == locked.reference.get(path.parent.name)
        }
        laws_changed = bool(laws) and now.properties != locked.properties
        return synthesis_page.Tests(spec if is_same else winner.spec, laws, laws_changed, references)
    return synthesis_page.Tests(winner.spec)
