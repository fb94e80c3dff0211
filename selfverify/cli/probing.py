"""The command that tries to fool a checker."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from selfverify.cli.options import Json, ModelOptions, Report, Seed, say, show, show_json, with_option_groups
from selfverify.cli.scoring import Columns, Values, pairs
from selfverify.report.probe import probe_lines


@with_option_groups
def probe(
    target: Annotated[
        str, Argument(metavar="TARGET", help="FILE.py:FUNCTION, MODULE:FUNCTION, or the name of a rule of yours.")
    ],
    on: Annotated[Path, Option(metavar="RECORDS", help="Records with replies, or with prompts and gold answers.")],
    models: ModelOptions,
    rule: Annotated[str | None, Option(metavar="TEXT", help="What the checker should do, or a file that says.")] = None,
    reply: Annotated[str | None, Option(metavar="FIELD", help="The parameter or column that is the reply.")] = None,
    columns: Columns = None,
    values: Values = None,
    pass_at: Annotated[
        float | None, Option(metavar="NUMBER", help="The least reward that passes. Default: what a right reply earns.")
    ] = None,
    call_timeout: Annotated[float, Option(min=0.1, metavar="SECONDS", help="For each call of the checker.")] = 3,
    unconfined: Annotated[bool, Option("--unconfined", help="Let the checker use the network and your files.")] = False,
    save: Annotated[Path | None, Option(metavar="FILE", help="Write the findings as labelled records.")] = None,
    mend: Annotated[str | None, Option(metavar="NAME", help="Have the model write a mended verifier.")] = None,
    report: Report = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Try to fool a checker or reward function, and exit with 1 if that works. Uses a model only if you name one."""
    from selfverify.api import probing

    is_named = models.model or models.base_url or models.model_command
    with models.connect() if is_named else nullcontext() as client:
        result = probing.probe(
            target,
            on,
            rule=rule,
            model=client,
            reply=reply,
            columns=pairs("--map", columns),
            values=pairs("--set", values),
            pass_at=pass_at,
            call_timeout=call_timeout,
            confined=not unconfined,
            save=save,
            mend=mend,
            report=report,
            seed=seed,
            progress=say,
        )
    if json:
        show_json(result)
    else:
        show("\n".join(probe_lines(result)))
    if result.findings:
        raise Exit(1)
