"""The command line: arguments and exit codes. Each command imports what it needs when it runs."""

import atexit
import gc
import io
import os
import sys

import typer

from selfverify.cli import answering, diffing, probing, scoring, validating, writing
from selfverify.cli.options import say
from selfverify.errors import InputError, SelfverifyError

COLLECT_AFTER = 50_000  # new objects; at Python's default, a tenth of a short run goes on collecting during imports

app = typer.Typer(
    help="Find the replies that fool a checker, write a verifier from English, and answer questions from documents.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # it would print local variables, keys among them
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(probing.probe)
app.command()(writing.new)
app.command()(writing.label)
app.command()(writing.synthesize)
app.command()(validating.validate)
app.command()(diffing.diff)
app.command()(writing.prompt)
app.command("list")(validating.list_specs)
app.command()(scoring.score)
app.command()(scoring.export)
app.command()(answering.verify)
app.command()(answering.ask)
app.command()(answering.audit)
app.command("eval")(answering.evaluate)
app.command()(answering.report)


def main() -> None:
    """The program. What it sets here suits a process of its own, so `run` and the library leave it alone."""
    gc.set_threshold(COLLECT_AFTER)
    atexit.register(gc.freeze)  # the last collection would only visit modules
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    if sys.argv[1:2] in (["verify"], ["score"]):
        from selfverify_sandbox.process import start_ahead

        start_ahead()
    run(sys.argv[1:])


def run(arguments: list[str]) -> None:
    """Ends by raising SystemExit."""
    try:
        app(arguments, prog_name="selfverify")
    except SelfverifyError as error:
        say(f"error: {error}")
        sys.exit(2 if isinstance(error, InputError) else 1)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except OSError as error:
        say(f"error: {error.filename or 'a file cannot be written'}: {error.strerror}.")
        sys.exit(2)
