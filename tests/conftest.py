import gc
import io
import json
import os
import shutil
import subprocess
import sys
import threading
from contextlib import redirect_stderr, redirect_stdout
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import settings

from selfverify._internal.base import cache_folder
from selfverify.cli import COLLECT_AFTER, run
from selfverify.llm import Reply

pytest_plugins = ["pages"]

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
WEIGHTS = cache_folder() / "models"

HYPOTHESIS_HOME = ROOT / ".hypothesis"  # it reads every module of a checkout for constants, and keeps them here
DRAWS = 100  # drawing inputs is slow

os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each command would compile the whole package again
gc.set_threshold(COLLECT_AFTER)  # as the command does
settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Every test gets an empty working folder and cache, and no endpoint."""
    monkeypatch.setattr("selfverify.validation.suite.DRAWS", DRAWS)
    for name in [name for name in os.environ if name.startswith(("OPENAI_", "SELFVERIFY_MODEL"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("SELFVERIFY_CACHE", str(tmp_path / "cache"))
    for folder in (HYPOTHESIS_HOME, tmp_path / "cache", tmp_path / "work"):
        folder.mkdir(exist_ok=True)
    (tmp_path / "cache/hypothesis").symlink_to(HYPOTHESIS_HOME)
    monkeypatch.chdir(tmp_path / "work")


def shared(name):
    if not (SHARED / name).exists():
        pytest.skip("the public data is not beside this checkout")
    return SHARED / name


def cli(*arguments, stdin=None):
    """Runs a command in this process, which is much quicker than in a new one. Real input needs a new one."""
    if stdin is not None:
        return cli_process(*arguments, stdin=stdin)
    arguments, out, err = list(map(str, arguments)), io.StringIO(), io.StringIO()
    given = mock.patch("sys.stdin", io.StringIO())
    with given, redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as ended:
        run(arguments)
    return subprocess.CompletedProcess(arguments, ended.value.code, out.getvalue(), err.getvalue())


def cli_process(*arguments, stdin=None):
    """For what only a process of its own shows: imports, signals, real streams."""
    program = ["-m", "selfverify"]
    if arguments[0] in ("synthesize", "validate", "prompt"):
        program = ["-c", f"import selfverify.validation.suite as s; s.DRAWS = {DRAWS}; import selfverify.__main__"]
    done = subprocess.run([sys.executable, *program, *map(str, arguments)], capture_output=True, text=True, input=stdin)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(text if isinstance(text, bytes) else text.encode())
    return Path(path)


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def fact(answer, start=None, end=None, **more):
    return {"subject": "Borel Labs", "relation": "chair", "object": answer, "time": {"start": start, "end": end}} | more


def case(facts, start="1994", end="1994", text=None, constraint="time", asked=None, **more):
    """A case whose passage mentions everything in its facts, unless `text` is given."""
    asked = asked or {constraint: {"start": start, "end": end}}
    return {
        "id": "q",
        "constraint": constraint,
        "answer_key": "object",
        "query": {"subject": "Borel Labs", "relation": "chair", "object": None} | asked,
        "passages": [{"source": "document", "text": json.dumps(facts) if text is None else text, "facts": facts}],
    } | more


class Scripted:
    """A model whose reply is a function of the request."""

    name = "scripted"

    def __init__(self, script, profile="capable"):
        self.script, self.profile, self.requests = script, profile, []

    def complete(self, request):
        self.requests.append(request)
        replies = [self.script(request) for _ in range(request.samples)]
        return [Reply(text=r if isinstance(r, str) else json.dumps(r), completion_tokens=10) for r in replies]

    @property
    def prompts(self):
        return "\n".join(message.content for request in self.requests for message in request.messages)


def completion(content, finish="stop"):
    choice = {"index": 0, "message": {"role": "assistant", "content": content}, "finish_reason": finish}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 7, "completion_tokens": 3}}


@pytest.fixture
def server():
    """A loopback server. `play` holds (status, body[, headers]) or functions of the request; the last repeats."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
            httpd.seen.append(body or self.path)
            httpd.headers = self.headers
            step = httpd.play.pop(0) if len(httpd.play) > 1 else httpd.play[0]
            status, content, *headers = step(body or self.path) if callable(step) else step
            data = (content if isinstance(content, str) else json.dumps(content)).encode()
            self.send_response(status)
            sent = {"Content-Type": "application/json", "Content-Length": len(data), "retry-after-ms": 1}
            for name, value in (sent | dict(*headers)).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

        do_GET = do_POST

        def log_message(self, *arguments):
            pass

    httpd = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    httpd.handle_error = lambda *arguments: None
    httpd.play, httpd.seen, httpd.url = [], [], f"http://127.0.0.1:{httpd.server_port}/v1"
    threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
    yield httpd
    httpd.shutdown()
    httpd.server_close()


BUDGET = """---
format: 1
query: {limit: float}
fact: {price: float}
check: [is_priced]
match: affordable
---
## is_priced(price: float) -> bool
True if price is above zero.
- is_priced(0) == False
- is_priced(2) == True

## affordable(price: float, query_limit: float) -> float
Zero if price is above query_limit. Otherwise one.
- affordable(6, 5) == 0.0
- affordable(4, 5) == 1.0
"""
IS_PRICED = "def is_priced(price):\n    return price > 0\n"
AFFORDABLE = "def affordable(price, query_limit):\n    return 0.0 if price > query_limit else 1.0\n"


@pytest.fixture
def budget():
    """A small spec of the user's own, with a reference."""
    write("specs/budget/reference.py", f"SECRET_MARK = 1\n{IS_PRICED}\n{AFFORDABLE}")
    return write("specs/budget/spec.md", BUDGET)


def knows_budget(request):
    return f"```python\n{IS_PRICED}\n{AFFORDABLE}```"


def own_copy(name):
    shutil.copytree(ROOT / "generated" / name, Path("generated", name))
    return Path("generated", name)
