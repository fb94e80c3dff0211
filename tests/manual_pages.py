"""Run the examples on a page of the manual, as its reader would. See docs/reference/architecture.md."""

import contextlib
import io
import itertools
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import typer.main
from markdown_it import MarkdownIt

from conftest import write
from selfverify import cli

TYPED_REPLIES = ("y", "n", "x", "q")


class Block(NamedTuple):
    where: str
    language: str
    text: str
    lead: str  # the paragraph or comment just above it


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def blocks(page):
    lead = ""
    for token in tokens(page):
        if token.type == "fence":
            yield Block(f"{page}:{token.map[0] + 1}", token.info, token.content, lead)
            lead = ""
        elif token.content:
            lead = " ".join(token.content.split())


def run_page(page):
    names = {}
    for block, following in itertools.pairwise([*blocks(page), None]):
        if saved := re.search(r"Save this as `([^`]+)`:$", block.lead):
            write(saved[1], block.text)
        elif block.lead.startswith("<!-- not run: "):
            check_options(block)
        elif block.language in ("sh", "console"):
            run_commands(block)
        elif block.language == "python":
            shows_output = following and following.language == "text" and not following.lead
            compare(following.text if shows_output else "", run_python(block, names), block.where)


def commands(block):
    """Each command, with the output that the page shows for it."""
    text = block.text.replace("\\\n", "")
    if block.language == "sh":
        return [(line, "...") for line in text.splitlines()]
    return [part.partition("\n")[::2] for part in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]]


def check_options(block):
    program = typer.main.get_command(cli.app)
    for command, _ in commands(block):
        name, *arguments = shlex.split(command, comments=True)
        if name == "selfverify":
            program.commands[arguments[0]].make_context(arguments[0], arguments[1:])


def run_commands(block):
    status = 0
    for (command, shown), (following, _) in itertools.pairwise([*commands(block), ("", "")]):
        typed = [line for line in shown.splitlines() if line in TYPED_REPLIES]
        status, printed = (0, str(status)) if command == "echo $?" else run_command(command, typed)
        assert status == 0 or following == "echo $?", f"{block.where}: `{command}` exits {status}:\n{printed}"
        compare(shown, printed, f"{block.where}: `{command}`")


def run_command(command, typed):
    """Starting Python for each command would take longer than all the examples, so selfverify runs in this process."""
    words = shlex.split(command, comments=True)
    if words[0] == "cd":
        os.chdir(words[1])
        return 0, ""
    if words[0] != "selfverify" or {">", "|"} & set(words):
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        options = {"env": os.environ | {"PATH": path}, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        done = subprocess.run(command, shell=True, text=True, **options)
        return done.returncode, done.stdout
    screen = io.StringIO()
    with mock.patch.multiple(sys, argv=words, stdin=Keyboard("\n".join([*typed, ""])), stdout=screen, stderr=screen):
        try:
            cli.main()
        except SystemExit as stop:
            return stop.code, screen.getvalue()


class Keyboard(io.StringIO):
    def readline(self):
        line = super().readline()
        print(line, end="")
        return line


def run_python(block, names):
    with contextlib.redirect_stdout(io.StringIO()) as screen:
        exec(compile(block.text, block.where, "exec"), names)
        for name in [name for name in names if name.startswith("test_")]:
            names.pop(name)()
    return screen.getvalue()


def compare(shown, printed, where):
    """Three dots stand for any lines, or for any text within a line."""
    lines = [".*".join(map(re.escape, line.split("..."))) + "\n" for line in shown.splitlines()]
    pattern = "".join("(?:.*\n)*?" if line == ".*\n" else line for line in lines)
    actual = "".join(line.rstrip() + "\n" for line in printed.splitlines())
    assert re.fullmatch(pattern, actual), f"{where}\nThe page shows:\n{shown}\nIt prints:\n{actual}"
