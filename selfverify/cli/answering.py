"""Commands that answer with verifiers."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Exit, Option

import selfverify
from selfverify.cli.options import (
    Json,
    ModelOptions,
    Seed,
    VerifierPath,
    say,
    show,
    show_json,
    with_option_groups,
)
from selfverify.errors import InputError
from selfverify.report import answers, text

if TYPE_CHECKING:
    from selfverify.evaluation.metrics import EvalRow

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
MaxPassages = Annotated[int, Option(min=1, metavar="N", help="The most passages to read for one question.")]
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


@dataclass(frozen=True)
class ReadingOptions:
    """What to read, and how. `--docs a b` gives `a` to the option, and leaves `b` in `more`."""

    more: Annotated[list[Path] | None, Argument(hidden=True, metavar="")] = None
    docs: Docs = None
    wikipedia: Wikipedia = False
    wiki_url: WikiUrl = None
    constraint: Constraints = None
    today: Today = None
    fiscal_year_start: FiscalYearStart = "January"
    extract: Extract = None
    max_passages: MaxPassages = 200
    verifier: VerifierPath = None

    @property
    def has_stray_paths(self) -> bool:
        return bool(self.more and not self.docs)

    def arguments(self) -> dict[str, Any]:
        """As `ask`, `audit` and `evaluate` take them."""
        return {
            "docs": [*(self.docs or ()), *(self.more or ())],
            "wikipedia": self.wiki_url or self.wikipedia,
            "constraint": self.constraint or (),
            "today": _day(self.today),
            "fiscal_year_start": _month(self.fiscal_year_start),
            "extract": self.extract,
            "max_passages": self.max_passages,
            "verifier": self.verifier,
        }


def _workers(given: int | None, path: Path) -> int:
    """A program that writes to a pipe may be waiting for each result, which batches would hold back."""
    from selfverify._internal.parallel import cores

    return given or (cores() if path.is_file() or path.is_dir() else 1)


def _day(written: str | None) -> date | None:
    if not written:
        return None
    from selfverify.language.dates.mentions import read_day

    return read_day(written)


def _month(written: str) -> int:
    if written == "January":  # scoring cases needs no date reader
        return 1
    from selfverify.language.dates.mentions import read_month

    return read_month(written)


def _reading_progress(bars: contextlib.ExitStack) -> Callable[[int, int], None]:
    """A bar for each round of reading."""
    from selfverify.report.progress import counting

    advances: list[Callable[[], None]] = []

    def progress(done: int, total: int) -> None:
        if done == 1:
            bars.close()
            advances.append(bars.enter_context(counting(total)))
        advances[-1]()

    return progress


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


@with_option_groups
def ask(
    question: str,
    *,
    check: Annotated[
        str | None, Option(metavar="ANSWER", help="Audit this answer: supported, contradicted or undetermined.")
    ] = None,
    reading: ReadingOptions,
    memory: Memory = None,
    judge: Judge = True,
    facts: Annotated[bool, Option("--facts", help="Also list every fact that was extracted, and its outcome.")] = False,
    models: ModelOptions,
    json: Json = False,
) -> None:
    """Answer a question from documents, with its evidence."""
    if reading.has_stray_paths:
        raise InputError("Put quotes round the question, and --docs before any paths.")
    with models.connect() as client, contextlib.ExitStack() as bars:
        progress = _reading_progress(bars)
        answer = selfverify.ask(
            question, client, check=check, memory=memory, judge=judge, progress=progress, **reading.arguments()
        )
    problems = [problem for problem in (*answer.problems, answer.error) if problem and problem not in answer.notices]
    _warn(answer.notices)
    for problem in problems:
        say(f"error: {problem}")
    say(text.usage(client.usage))
    show_json(answer, errors=len(problems)) if json else show(answers.answer(answer, with_facts=facts))
    raise Exit(1 if problems else 0)


@with_option_groups
def audit(
    file: Annotated[Path, Argument(help="JSON Lines, JSON, CSV or TSV with question, answer and perhaps context.")],
    *,
    column: Annotated[str, Option(metavar="NAME", help="The column of the answers to audit.")] = "answer",
    concurrency: Concurrency = 4,
    reading: ReadingOptions,
    models: ModelOptions,
    json: Annotated[bool, Option("--json", help="Print one JSON result a line.")] = False,
) -> None:
    """Judge each answer in a file by the documents: supported, contradicted or undetermined."""
    if reading.has_stray_paths:
        raise InputError("audit takes one FILE.")
    complaints, rows = _Complaints(), []
    with models.connect() as client:
        for result in selfverify.audit(
            file,
            client,
            column=column,
            concurrency=concurrency,
            notice=lambda notice: _warn([notice]),
            **reading.arguments(),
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


@with_option_groups
def evaluate(
    file: Annotated[Path, Argument(help="Labelled records, cases, questions, or an earlier run's folder.")],
    *,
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
    checks: Checks = "all",
    reading: ReadingOptions,
    memory: Memory = None,
    judge: Judge = True,
    models: ModelOptions,
    json: Json = False,
) -> None:
    """Score labelled records, cases or questions. The same command resumes an interrupted run."""
    from selfverify.report.progress import counting

    if reading.has_stray_paths:
        raise InputError("eval takes one FILE.")
    complaints = _Complaints()
    with contextlib.ExitStack() as stack:
        advance = stack.enter_context(counting(limit))

        def connect() -> Any:
            client = stack.enter_context(models.connect())
            stack.callback(lambda: say(text.usage(client.usage)))
            return client

        def progress(rows: "Sequence[EvalRow]") -> None:
            advance()
            for error in dict.fromkeys(row.result.error for row in rows):
                complaints.add(error)

        summary = selfverify.evaluate(
            file,
            connect() if models.model or models.base_url or models.model_command else connect,
            out=out,
            methods=method or ["pipeline"],
            limit=limit,
            seed=seed,
            concurrency=concurrency,
            workers=_workers(workers, file),
            scheduler=scheduler,
            checks=checks,
            memory=memory,
            judge=judge,
            progress=progress,
            **reading.arguments(),
        )
    _warn(summary.settings["skipped"])
    for problem in summary.settings["unreadable"]:
        complaints.add(problem)
    if summary.settings.get("unlabelled"):
        say(f"warning: {file}: {answers.unlabelled(summary)}")
    show_json(summary) if json else show(answers.summary(summary))
    raise Exit(1 if complaints.count else 0)


def report(
    path: Annotated[
        Path,
        Argument(help="The folder of an eval run or of a verifier, a constraint's name, or what score --out wrote."),
    ],
    out: Annotated[
        Path | None, Option("--out", "-o", metavar="FILE", help="Where to write. Default: SUBJECT.report.html.")
    ] = None,
    json: Json = False,
) -> None:
    """Write one self-contained HTML page about an eval run, a verifier or a scored file."""
    written = selfverify.write_report(path, out)
    show_json(report=written) if json else show(str(written))
