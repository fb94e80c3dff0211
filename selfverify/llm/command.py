"""A model behind any program that reads a prompt on stdin and prints a reply."""

import contextlib
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
import weakref
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

import psutil

from selfverify._internal.base import digest
from selfverify._internal.thinking import without_thinking
from selfverify.errors import InputError, ModelError
from selfverify.llm.messages import Reply, Request

LARGEST_OUTPUT = 4_000_000  # bytes on either stream; far more than any model writes
POLL_SECONDS = 0.05
CHARACTERS_PER_TOKEN = 4  # a program reports no counts, yet token budgets must still run out
SHELL_OPERATORS = {"|", "||", "&&", ";", "<", ">", ">>", "2>", "2>&1", "2>/dev/null"}
TERMINAL_CODES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
SECRET = re.compile(r"(?:(?:key|token|secret|password)[=: ]+|bearer |\b(?=sk-))([^\s'\"]{6,})", re.IGNORECASE)
SPEAKERS = {"system": "Instructions", "user": "User", "assistant": "Assistant"}

Process = subprocess.Popen[bytes]


class Command:
    batches = False

    def __init__(self, command: str | Sequence[str], model: str | None, *, timeout: float) -> None:
        words = _split(command) if isinstance(command, str) else list(map(str, command))
        if not words:
            raise InputError("The model command is empty.")
        if re.match(r"\w+=", words[0]):
            raise InputError("The model command is not run by a shell. To set a variable, start it with: env NAME=...")
        self._program = Path(words[0]).name  # the other words may hold a secret, so they are never shown
        if (path := shutil.which(words[0])) is None:
            raise InputError(f'The model command "{self._program}" was not found, or is not executable.')
        self._argv = [path, *words[1:]]
        self.name = model or self._program
        self.identity = f"command {digest(json.dumps(words))} {self.name}"
        self._secrets = SECRET.findall(" ".join(words))
        self._timeout = timeout
        self._running: set[Process] = set()
        self._starting = threading.Lock()
        weakref.finalize(self, _kill_all, self._running)

    def send(self, request: Request) -> list[Reply]:
        prompt = as_one_prompt(request)
        # Files, not pipes: a pipe blocks when the program reads nothing, or leaves a child that holds it open.
        with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
            stdin.write(prompt.encode())
            stdin.seek(0)
            status = self._run(stdin, stdout, stderr)
            printed, complaint = _text(stdout), _text(stderr)
        if status != 0:
            ending = f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"
            raise self._failure(ending, complaint or printed)
        text = without_thinking(printed)
        silence = f"was empty. The command said:\n{self._last_lines(complaint)}" if complaint.strip() else "was empty."
        return [
            Reply(
                text=text,
                problem=None if text.strip() else silence,
                dropped=("seed", "temperature", "max_tokens"),
                prompt_tokens=len(prompt) // CHARACTERS_PER_TOKEN,
                completion_tokens=len(printed) // CHARACTERS_PER_TOKEN,
            )
        ]

    def _run(self, stdin: IO[bytes], stdout: IO[bytes], stderr: IO[bytes]) -> int:
        with self._starting:
            try:
                process = subprocess.Popen(
                    self._argv, stdin=stdin, stdout=stdout, stderr=stderr, start_new_session=True
                )
            except OSError as error:
                raise self._failure(f"cannot be run: {error.strerror}", "") from None
            self._running.add(process)
        try:
            with _guarded(process):
                return self._wait(process, stdout, stderr)
        finally:
            _kill(process)
            self._running.discard(process)

    def _wait(self, process: Process, stdout: IO[bytes], stderr: IO[bytes]) -> int:
        deadline = time.monotonic() + self._timeout
        while True:
            time.sleep(POLL_SECONDS)  # Popen.wait(timeout) wakes far more often, which adds up over many requests
            process.poll()
            if max(os.fstat(stream.fileno()).st_size for stream in (stdout, stderr)) > LARGEST_OUTPUT:
                raise self._failure(f"printed more than {LARGEST_OUTPUT:,} bytes", "")
            if process.returncode is not None:
                return process.returncode
            if time.monotonic() > deadline:
                late = f"did not answer in time ({self._timeout:g} s). A slow one may need a longer --timeout"
                raise self._failure(late, _text(stderr))

    def _failure(self, what: str, output: str) -> ModelError:
        said = f" It said:\n{self._last_lines(output)}" if output.strip() else ""
        return ModelError(f'The model command "{self._program}" {what}.{said}')

    def _last_lines(self, output: str) -> str:
        for secret in self._secrets:  # a usage error echoes the command line
            output = output.replace(secret, "[key]")
        return "\n".join(output.strip().splitlines()[-5:])[-600:]

    def close(self) -> None:
        with self._starting:
            _kill_all(self._running)


def as_one_prompt(request: Request) -> str:
    """The conversation as one text. Turns are labelled only where the model has had one."""
    messages = request.messages
    if any(message.role == "assistant" for message in messages):
        parts = [f"## {SPEAKERS[message.role]}\n\n{message.content}" for message in messages]
        parts.append("## Your task\n\nWrite the assistant's reply to the user's last message, and nothing else.")
    else:
        parts = [message.content for message in messages]
    if request.json_schema:
        parts.append(f"Reply with JSON alone, which fits this schema:\n{json.dumps(request.json_schema)}")
    return "\n\n".join(parts) + "\n"


def _split(command: str) -> list[str]:
    try:
        # On Windows a backslash separates folders.
        words = shlex.split(command.replace("\\", "\\\\") if sys.platform == "win32" else command)
        as_typed = shlex.split(command, posix=False) if SHELL_OPERATORS & set(words) else []
    except ValueError as error:
        raise InputError(f"The model command cannot be split into words: {str(error).lower()}.") from None
    if operator := next((word for word in as_typed if word in SHELL_OPERATORS), None):
        raise InputError(f"The model command is not run by a shell, so {operator} has no effect. Use: sh -c '...'")
    return [str(Path.home()) + word[1:] if word.startswith("~/") else word for word in words]


def _text(stream: IO[bytes]) -> str:
    stream.seek(0)
    return TERMINAL_CODES.sub("", stream.read().decode("utf-8-sig", errors="replace")).replace("\r\n", "\n")


@contextlib.contextmanager
def _guarded(process: Process) -> Iterator[None]:
    """If we are killed, the guard's stdin closes, and it kills the program's process group."""
    if sys.platform == "win32":
        yield
        return
    script = f"read line; kill -s KILL -- -{process.pid}"
    with subprocess.Popen(
        script, shell=True, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True
    ) as guard:
        try:
            yield
        finally:
            guard.kill()


def _kill(process: Process) -> None:
    """Ends the program and whatever it started."""
    if process.poll() is None:
        with contextlib.suppress(psutil.Error):
            for child in psutil.Process(process.pid).children(recursive=True):  # some leave the process group
                with contextlib.suppress(psutil.Error):
                    child.kill()
        process.kill()
    if sys.platform != "win32":  # orphans are found only by their group
        with contextlib.suppress(ProcessLookupError, PermissionError):  # macOS says the latter of a finished group
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _kill_all(processes: set[Process]) -> None:
    for process in list(processes):
        _kill(process)
