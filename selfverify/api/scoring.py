"""Score a file of records, and write its rows and its page."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from selfverify._internal.base import Root, digest, file_errors
from selfverify.errors import InputError
from selfverify.report.page_file import given_file, write_page
from selfverify.report.score_rows import ListedRows
from selfverify.runtime.catalogue import REFERENCE, Program
from selfverify.scoring.binding import Binding
from selfverify.scoring.pass_rates import About, ScoredRow, ScoreSummary, Totals
from selfverify.scoring.record_file import RecordFile
from selfverify.scoring.rubric import Constraints, Rubric
from selfverify.scoring.scored_rows import ScoredRows

if TYPE_CHECKING:
    from selfverify.llm import Model

PROGRESS_ROWS = 10


@file_errors()
def score(
    path: str | Path,
    constraint: Constraints,
    *,
    columns: Mapping[str, str] | None = None,
    values: Mapping[str, Any] | None = None,
    out: str | Path | None = None,
    report: str | Path | None = None,
    pass_at: float | None = None,
    model: "Model | str | None" = None,
    workers: int = 1,
    scheduler: str | None = None,
    verifier: str | Path | None = None,
    root: Root = None,
    progress: Callable[[int], None] | None = None,
) -> ScoreSummary:
    """The pass rate of a file of records, and the commonest reasons for failing.

    `columns` gives a field another column or a nested path, and `values` the same value in every row.
    `out` gets the rows with their verdicts, and `report` an HTML page. `progress` is told how many rows are done.
    `model` judges the sentences that code cannot check. If it is needed, all the work is done in this process.
    """
    path, page, listed = Path(path), given_file(report) if report else None, ListedRows()
    if scheduler and verifier == REFERENCE:
        raise InputError("A cluster is sent locked verifiers and files, never a reference. Drop one of the options.")
    if page and out and page.resolve() == Path(out).resolve():
        raise InputError(f"{page}: the rows and the page cannot share a file.")
    with contextlib.ExitStack() as stack:
        rubric = Rubric.load(
            constraint, columns=columns, values=values, pass_at=pass_at, model=model, verifier=verifier, root=root
        )
        stack.callback(rubric.close)
        asks_model = model is not None and rubric.needs_model
        if asks_model and scheduler:
            raise InputError("A cluster cannot reach the model that judges sentences. Drop --scheduler.")
        written = stack.enter_context(ScoredRows(Path(out), source=path)) if out else None
        file, totals = RecordFile(path, rubric, small_chunks=asks_model), Totals()
        if not file.first:
            raise InputError(f"{path}: holds no rows.")
        judged = file.judged(workers=1 if asks_model else workers, scheduler=scheduler, trace=True)
        for done, (record, verdicts) in enumerate(judged, 1):
            scored = ScoredRow(record, *verdicts)
            totals.add(scored)
            if page:
                listed.add(scored)
            if written:
                written.add(scored, file.place)
            if progress and done % PROGRESS_ROWS == 0:
                progress(done)
        if progress and done % PROGRESS_ROWS:
            progress(done)
    about = dict(each for binding in file.rubric.bindings for each in _about(binding))
    settings = {
        "out": str(out) if out else None,
        "verifier": str(verifier) if verifier else None,
        "model": (model if isinstance(model, str) else model.name) if model and asks_model else None,
        "place": file.place,
    }
    summary = totals.summary(str(path), about).model_copy(update=settings)
    if page:
        from selfverify.report import score_page

        write_page(page, score_page.score(summary, listed))
    return summary


def _about(binding: Binding) -> Iterator[tuple[str, About]]:
    """A rule, or a set and then each of its rules."""
    sources, program = binding.sources, binding.grader.program
    columns = {field: sources.path(field) for field in binding.fields if field not in sources.values}
    about = _about_code(program, binding.grader.wording)
    yield binding.name, about.model_copy(update={"columns": columns, "values": dict(sources.values)})
    for member, own in zip(program.rule_set.members if program.rule_set else (), program.members, strict=True):
        yield f"{binding.name}.{member.name}", _about_code(own, " ".join(member.sentences))


def _about_code(program: Program, english: str) -> About:
    return About(
        rule=english,
        evidence_level=program.evidence_level,
        code=program.code and digest(program.code),
        judged=program.judged,
        unchecked=program.unchecked,
    )
