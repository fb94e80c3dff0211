"""Commands that put a rule over records to use."""

import contextlib
import os
import time
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Exit, Option

import selfverify
from selfverify.cli.options import (
    Constraint,
    Json,
    ModelOptions,
    Report,
    VerifierPath,
    say,
    show,
    show_json,
    with_option_groups,
)
from selfverify.errors import InputError
from selfverify.report import scores

PROGRESS_SECONDS = 10

Columns = Annotated[
    list[str] | None,
    Option("--map", metavar="FIELD=COLUMN", help="Read a field from another column, or a path such as a.b[0].c."),
]
Values = Annotated[
    list[str] | None, Option("--set", metavar="FIELD=VALUE", help="Give a field one value in every record.")
]


def _share(written: str) -> float:
    try:
        share = float(written[:-1]) / 100 if written.endswith("%") else float(written)
    except ValueError:
        share = -1
    if not 0 <= share <= 1:
        raise BadParameter(f"expected a share from 0 to 1, such as 0.9 or 90%, not {written!r}.")
    return round(share, 12)


def pairs(option: str, written: list[str] | None) -> dict[str, str]:
    found: dict[str, str] = {}
    for pair in written or ():
        field, equals, other = pair.partition("=")
        if not (equals and (field := field.strip())):
            raise InputError(f'{option} "{pair}": expected FIELD={"COLUMN" if option == "--map" else "VALUE"}.')
        if found.setdefault(field, other) != other:
            raise InputError(f'{option}: "{field}" is given twice.')
    return found


class _Progress:
    def __init__(self) -> None:
        self._said = time.monotonic()

    def __call__(self, done: int) -> None:
        if time.monotonic() - self._said > PROGRESS_SECONDS:
            self._said = time.monotonic()
            say(f"{done:,} records done")


@with_option_groups
def score(
    records: Annotated[Path, Argument(help="JSON Lines, JSON, CSV, TSV, Parquet or Excel; - reads stdin.")],
    *,
    constraint: Annotated[
        list[str],
        Option(
            "--constraint",
            "-c",
            metavar="NAME",
            help="A rule, or a set of them, that records must meet. May be repeated.",
        ),
    ],
    columns: Columns = None,
    values: Values = None,
    out: Annotated[
        Path | None,
        Option("--out", "-o", metavar="FILE", help="Write records and verdicts: .jsonl, .json, .csv or .tsv."),
    ] = None,
    report: Report = None,
    fail_under: Annotated[
        float | None, Option(metavar="SHARE", parser=_share, help="Exit 1 if fewer records pass, such as 0.9.")
    ] = None,
    pass_at: Annotated[
        float | None, Option(metavar="NUMBER", help="For a rule that returns a number: the least that passes.")
    ] = None,
    workers: Annotated[int | None, Option(min=1, max=1024, help="Processes. Default: one for each core.")] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster instead.")] = None,
    verifier: VerifierPath = None,
    models: ModelOptions,
    json: Json = False,
) -> None:
    """Give a file's pass rate and the commonest reasons for failing. Needs no labels.

    A model is used only if you name one, and only for the sentences of a rule that code cannot check.
    """
    from selfverify._internal.parallel import cores

    is_named = models.model or models.base_url or models.model_command or os.environ.get("SELFVERIFY_MODEL_COMMAND")
    with models.connect() if is_named else contextlib.nullcontext() as model:
        summary = selfverify.score(
            records,
            constraint,
            columns=pairs("--map", columns),
            values=pairs("--set", values),
            out=out,
            report=report,
            pass_at=pass_at,
            model=model,
            workers=workers or cores(),
            scheduler=scheduler,
            verifier=verifier,
            progress=_Progress(),
        )
    show_json(summary) if json else show(scores.summary(summary))
    if summary.error_causes:
        say(scores.errors(summary))
    if fail_under is None:
        raise Exit(1 if summary.error_causes else 0)
    if not summary.applicable:
        say("The gate fails, since no record was tested.")
        raise Exit(1)
    if summary.pass_rate < fail_under:
        say(f"The gate fails: {summary.passed:,} of {summary.applicable:,} is below {100 * fail_under:g}%.")
        raise Exit(1)


def export(
    constraint: Constraint,
    out: Annotated[Path, Option("--out", "-o", metavar="DIR", help="Where to write.")] = Path(),
    force: Annotated[bool, Option("--force", help="Replace files that are there.")] = False,
    json: Json = False,
) -> None:
    """Write a verifier as a plain module with no dependency, and its labelled records as a pytest file."""
    exported = selfverify.export(constraint, out, force=force)
    say("This code runs outside the sandbox. Read it before you import it.")
    show_json(exported) if json else show(f"{exported.module}\n{exported.tests}")
