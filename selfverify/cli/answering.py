"""Commands that answer with verifiers."""

import contextlib
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Exit, Option

import selfverify
from selfverify.cli.options import (
    BaseUrl,
    Json,
    ModelCommand,
    ModelName,
    ProfileName,
    Seed,
    Timeout,
    VerifierPath,
    connect_model,
    say,
    show,
    show_json,
)
from selfverify.errors import InputError
from selfverify.report import answers, text

if TYPE_CHECKING:
    from selfverify.evaluation.metrics import Row

COMPLAINTS = 50

Constraints = Annotated[
    list[str] | None,
    Option(
        "--constraint", "-c", metavar="NAME", help="For records, questions, and cases that name none. May be repeated."
    ),
]
Checks = Annotated[Literal["all", "grounding", "corroboration", "none"], Option(help="Which halves of Check are on.")]
Docs = Annotated[list[Path] | None, Option("--docs", metavar="PATH...", help="Files or folders of documents.")]
Wikipedia = Annotated[bool, Option("--wikipedia", help="Read the entities' pages on Wikipedia.")]
WikiUrl = Annotated[str | None, Option(metavar="URL", help="Read another MediaWiki, by the URL of its api.php.")]
Memory = Annotated[
    bool | None,
    Option("--memory/--no-memory", help="Use the model's own knowledge. Default: only with nothing to read."),
]
Extract = Annotated[
    Literal["sentence", "passage"] | None,
    Option(help="What the model reads at once. Default: sentence for the small profile, else passage."),
]
Today = Annotated[str | None, Option(metavar="DATE", help='The day that "now" means.')]
FiscalYearStart = Annotated[str, Option(metavar="MONTH", help='The month in which a year such as "FY21" begins.')]
Judge = Annotated[
    bool, Option("--judge/--no-judge", help="Let the model answer directly too, and choose where the dates cannot.")
]
Concurrency = Annotated[int, Option(min=1, max=256, help="Questions in flight at once.")]
Workers = Annotated[
    int | None, Option(min=1, max=1024, help="Processes for Check and Match. Default: one for each core.")
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run Check and Match on this Dask cluster instead.")]


def _workers(given: int | None, path: Path) -> int:
    """A program that writes to a pipe may be waiting for each result, which batches would hold back."""
    from selfverify.evaluation.parallel import cores

    return given or (cores() if path.is_file() or path.is_dir() else 1)


def _day(written: str | None) -> date | None:
    if not written:
        return None
    from selfverify.language.dates import read_day

    return read_day(written)


def _month(written: str) -> int:
    if written == "January":  # scoring cases needs no date reader
        return 1
    from selfverify.language.dates import read_month

    return read_month(written)


def _warn(notices: Sequence[str]) -> None:
    for notice in notices:
        say(f"warning: {notice}")


class _Complaints:
    """Says the first few errors, and each cause only once in a row."""

    def __init__(self) -> None:
        self.count, self._last = 0, ""

    def add(self, error: str | None) -> None:
        if error:
            self.count += 1
            cause, last = error.partition(": ")[2], self._last
            self._last = cause
            if self.count <= COMPLAINTS and not (cause == last and "selfverify " in cause):
                say(f"error: {error}")


def verify(
    cases: Annotated[Path, Argument(help="Cases, or with a plain --constraint its records; - reads stdin.")],
    verifier: VerifierPath = None,
    constraint: Constraints = None,
    checks: Checks = "all",
    workers: Workers = None,
    scheduler: Scheduler = None,
    table: Annotated[bool, Option("--table", help="Print a table for people instead.")] = False,
    json: Annotated[bool, Option("--json", help="Print JSON Lines, which is the default.")] = False,
) -> None:
    """Run verifiers on cases or records, with no model. Prints one JSON result a line."""
    complaints, rows, result = _Complaints(), [], None
    with selfverify.Verifiers(verifier=verifier, constraint=constraint or (), checks=checks) as verifiers:
        for result in verifiers.verify_file(cases, workers=_workers(workers, cases), scheduler=scheduler):
            complaints.add(result.error)
            if table and not json:
                rows.append(result)
            else:
                show_json(result)
    if result is None:
        say(f"warning: {cases} holds no records.")
    if rows:
        show(answers.results(rows))
    raise Exit(1 if complaints.count else 0)


def ask(
    question: str,
    more: Annotated[list[Path] | None, Argument(hidden=True, metavar="")] = None,
    check: Annotated[
        str | None, Option(metavar="ANSWER", help="Audit this answer: supported, contradicted or undetermined.")
    ] = None,
    docs: Docs = None,
    wikipedia: Wikipedia = False,
    wiki_url: WikiUrl = None,
    memory: Memory = None,
    constraint: Constraints = None,
    today: Today = None,
    fiscal_year_start: FiscalYearStart = "January",
    judge: Judge = True,
    extract: Extract = None,
    verifier: VerifierPath = None,
    model: ModelName = None,
    base_url: BaseUrl = None,
    model_command: ModelCommand = None,
    profile: ProfileName = None,
    timeout: Timeout = 600,
    json: Json = False,
) -> None:
    """Answer a question from documents, with its evidence."""
    if more and not docs:
        raise InputError("Put quotes round the question, and --docs before any paths.")
    with connect_model(model, base_url, model_command, profile, timeout) as client:
        answer = selfverify.ask(
            question,
            client,
            check=check,
            docs=[*(docs or ()), *(more or ())],
            wikipedia=wiki_url or wikipedia,
            memory=memory,
            constraint=constraint or (),
            today=_day(today),
            fiscal_year_start=_month(fiscal_year_start),
            judge=judge,
            extract=extract,
            verifier=verifier,
        )
    problems = [problem for problem in (*answer.problems, answer.error) if problem and problem not in answer.notices]
    _warn(answer.notices)
    for problem in problems:
        say(f"error: {problem}")
    say(text.usage(client.usage))
    show_json(answer, errors=len(problems)) if json else show(answers.answer(answer))
    raise Exit(1 if problems else 0)


def audit(
    file: Annotated[Path, Argument(help="JSON Lines, JSON, CSV or TSV with question, answer and perhaps context.")],
    more: Annotated[list[Path] | None, Argument(hidden=True, metavar="")] = None,
    column: Annotated[str, Option(metavar="NAME", help="The column of the answers to audit.")] = "answer",
    concurrency: Concurrency = 4,
    docs: Docs = None,
    wikipedia: Wikipedia = False,
    wiki_url: WikiUrl = None,
    constraint: Constraints = None,
    today: Today = None,
    fiscal_year_start: FiscalYearStart = "January",
    extract: Extract = None,
    verifier: VerifierPath = None,
    model: ModelName = None,
    base_url: BaseUrl = None,
    model_command: ModelCommand = None,
    profile: ProfileName = None,
    timeout: Timeout = 600,
    json: Annotated[bool, Option("--json", help="Print one JSON result a line.")] = False,
) -> None:
    """Judge each answer in a file by the documents: supported, contradicted or undetermined."""
    if more and not docs:
        raise InputError("audit takes one FILE.")
    complaints, rows = _Complaints(), []
    with connect_model(model, base_url, model_command, profile, timeout) as client:
        for result in selfverify.audit(
            file,
            client,
            column=column,
            concurrency=concurrency,
            docs=[*(docs or ()), *(more or ())],
            wikipedia=wiki_url or wikipedia,
            constraint=constraint or (),
            today=_day(today),
            fiscal_year_start=_month(fiscal_year_start),
            extract=extract,
            verifier=verifier,
            notice=lambda notice: _warn([notice]),
        ):
            complaints.add(result.error)
            if json:
                show_json(result)
            else:
                rows.append(result)
    say(text.usage(client.usage))
    if not json:
        show(answers.audits(rows))
    raise Exit(1 if complaints.count else 0)


def evaluate(
    file: Annotated[Path, Argument(help="Labelled records, cases, questions, or an earlier run's folder.")],
    more: Annotated[list[Path] | None, Argument(hidden=True, metavar="")] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Keep the run here.")] = None,
    method: Annotated[
        list[str] | None,
        Option(help="pipeline (default), direct, cot, cot-context, program, react or model-choice. Repeatable."),
    ] = None,
    limit: Annotated[int | None, Option(min=1, help="Score a random sample of this size.")] = None,
    seed: Seed = 0,
    concurrency: Concurrency = 4,
    workers: Workers = None,
    scheduler: Scheduler = None,
    verifier: VerifierPath = None,
    checks: Checks = "all",
    constraint: Constraints = None,
    docs: Docs = None,
    wikipedia: Wikipedia = False,
    wiki_url: WikiUrl = None,
    memory: Memory = None,
    today: Today = None,
    fiscal_year_start: FiscalYearStart = "January",
    judge: Judge = True,
    extract: Extract = None,
    model: ModelName = None,
    base_url: BaseUrl = None,
    model_command: ModelCommand = None,
    profile: ProfileName = None,
    timeout: Timeout = 600,
    json: Json = False,
) -> None:
    """Score labelled records, cases or questions. The same command resumes an interrupted run."""
    from selfverify.report.progress import counting

    if more and not docs:
        raise InputError("eval takes one FILE.")
    complaints = _Complaints()
    with contextlib.ExitStack() as stack:
        advance = stack.enter_context(counting(limit))

        def connect() -> Any:
            client = stack.enter_context(connect_model(model, base_url, model_command, profile, timeout))
            stack.callback(lambda: say(text.usage(client.usage)))
            return client

        def progress(rows: "Sequence[Row]") -> None:
            advance()
            for error in dict.fromkeys(row.result.error for row in rows):
                complaints.add(error)

        summary = selfverify.evaluate(
            file,
            connect,
            out=out,
            methods=method or ["pipeline"],
            limit=limit,
            seed=seed,
            concurrency=concurrency,
            workers=_workers(workers, file),
            scheduler=scheduler,
            verifier=verifier,
            checks=checks,
            constraint=constraint or (),
            docs=[*(docs or ()), *(more or ())],
            wikipedia=wiki_url or wikipedia,
            memory=memory,
            today=_day(today),
            fiscal_year_start=_month(fiscal_year_start),
            judge=judge,
            extract=extract,
            progress=progress,
        )
    _warn(summary.settings["skipped"])
    for problem in summary.settings["unreadable"]:
        complaints.add(problem)
    if summary.settings.get("unlabelled"):
        say(f"warning: {file}: {answers.unlabelled(summary)}")
    show_json(summary) if json else show(answers.summary(summary))
    raise Exit(1 if complaints.count else 0)


def report(
    path: Annotated[Path, Argument(help="The folder of an eval run or of a winner, or a constraint's name.")],
    out: Annotated[Path, Option("--out", "-o", metavar="FILE", help="Where to write.")] = Path("report.html"),
    json: Json = False,
) -> None:
    """Write one self-contained HTML page about an eval run or a synthesis."""
    written = selfverify.write_report(path, out)
    show_json(report=written) if json else show(str(written))
