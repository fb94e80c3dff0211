"""The command that shows what changed with the last verifier."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

import selfverify
from selfverify.cli.options import Constraint, Json, Report, show, show_json
from selfverify.cli.scoring import Columns, Values, pairs
from selfverify.report.diff import diff_lines


def diff(
    constraint: Constraint,
    on: Annotated[
        Path | None, Option(metavar="RECORDS", help="More records to compare on; for a constraint type, cases.")
    ] = None,
    columns: Columns = None,
    values: Values = None,
    report: Report = None,
    json: Json = False,
) -> None:
    """Show where the verifier differs from the one before it, beside the change in the English."""
    found = selfverify.diff(
        constraint, on=on, columns=pairs("--map", columns), values=pairs("--set", values), report=report
    )
    if json:
        show_json(found)
    else:
        show("\n".join(diff_lines(found)))
    if any(each.left_out for each in found.comparisons if each.source == "given"):
        raise Exit(1)
