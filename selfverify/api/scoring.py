"""Score a file of records, and write its rows and its page."""

import contextlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from selfverify._internal.base import Root, digest, file_errors
from selfverify.errors import InputError
from selfverify.report import score_page
from selfverify.report.page_file import given_file, write_page
from selfverify.report.score_rows import ListedRows
from selfverify.runtime.catalogue import REFERENCE
from selfverify.scoring.binding import Binding
from selfverify.scoring.files import RecordFile
from selfverify.scoring.pass_rates import RulePassRate, ScoreSummary, Totals
from selfverify.scoring.rubric import Constraints, Rubric
from selfverify.scoring.scored_rows import ScoredRows

PROGRESS_ROWS = 100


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
    workers: int = 1,
    scheduler: str | None = None,
    verifier: str | Path | None = None,
    root: Root = None,
    progress: Callable[[int], None] | None = None,
) -> ScoreSummary:
    """The pass rate of a JSON Lines, JSON, CSV or TSV file, and the commonest reasons for failing.

    `columns` gives a field another column or a nested path, and `values` the same value in every row.
    `out` gets the rows with their verdicts, and `report` an HTML page. `progress` is told how many rows are done.
    """
    path, page, listed = Path(path), given_file(report) if report else None, ListedRows()
    if scheduler and verifier == REFERENCE:
        raise InputError("A cluster is sent winners and verifier files, never a reference. Drop one of the options.")
    if page and out and page.resolve() == Path(out).resolve():
        raise InputError(f"{page}: the rows and the page cannot share a file.")
    with contextlib.ExitStack() as stack:
        rubric = Rubric.load(constraint, columns=columns, values=values, pass_at=pass_at, verifier=verifier, root=root)
        stack.callback(rubric.close)
        written = stack.enter_context(ScoredRows(Path(out), source=path)) if out else None
        file, totals = RecordFile(path, rubric), Totals(rubric.names)
        if not file.first:
            raise InputError(f"{path}: holds no rows.")
        for done, (record, judged) in enumerate(file.judged(workers=workers, scheduler=scheduler), 1):
            totals.add(record.line, *judged)
            if page:
                listed.add(record, *judged)
            if written:
                written.add(record, *judged)
            if progress and done % PROGRESS_ROWS == 0:
                progress(done)
        if progress and done % PROGRESS_ROWS:
            progress(done)
        summary = totals.summary(str(path), {rule.name: _about(rule, totals) for rule in file.rubric.bindings})
    summary = summary.model_copy(update={"out": str(out) if out else None})
    if page:
        write_page(page, score_page.score(summary, listed))
    return summary


def _about(binding: Binding, totals: Totals) -> RulePassRate:
    sources, program = binding.sources, binding.grader.program
    return RulePassRate(
        **dict(totals.by_rule[binding.name].rate()),
        rule=binding.grader.wording,
        evidence_level=program.evidence_level,
        code=program.code and digest(program.code),
        columns={field: sources.path(field) for field in binding.fields if field not in sources.values},
        values=dict(sources.values),
    )
