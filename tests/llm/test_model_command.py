"""Profiles, and a model behind a command."""

import json
import shlex
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from conftest import lines, write
from selfverify import InputError, ModelError, connect
from selfverify.llm import CAPABLE, SMALL, Message, Request, profile_of


def asking(text, **more):
    return Request(messages=(Message(role="user", content=text),), max_tokens=5, **more)


def program(source, *arguments):
    return shlex.join([sys.executable, "-S", str(write("my model.py", f"import os, sys, time\n{source}")), *arguments])


def reply_of(command, request=None, **options):
    with connect(command=command, **options) as client:
        return client.complete(request or asking("Hello"))[0].text


def ends(pid):
    for _ in range(200):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.05)
    return False


def test_each_kind_of_model_has_its_profile(server):
    assert connect().profile == SMALL
    assert connect("m", base_url=server.url).profile == connect(command="cat").profile == CAPABLE
    assert profile_of(connect(command="cat", profile="Small")) == SMALL
    assert profile_of(SimpleNamespace(name="mine")) == CAPABLE
    assert profile_of(SimpleNamespace(name="mine", profile="small")) == SMALL
    assert profile_of(SimpleNamespace(name="mine", profile="an account's name")) == CAPABLE
    with pytest.raises(InputError, match="capable, small"):
        connect(profile="huge")


def test_the_prompt_is_text_on_stdin_and_meets_no_shell():
    prompt = "$(touch made) `touch made`; é 😀 " + "x" * 200_000
    assert reply_of("cat", asking(prompt)) == prompt + "\n"
    assert reply_of(program("print(sys.argv[1:])", "a b", "$HOME", "|")) == "['a b', '$HOME', '|']\n"
    assert not Path("made").exists()


def test_a_conversation_is_one_prompt_with_its_schema():
    turns = [("system", "Be brief."), ("user", "One?"), ("assistant", "1"), ("user", "Two?")]
    messages = tuple(Message(role=role, content=content) for role, content in turns)
    seen = reply_of("cat", Request(messages=messages, max_tokens=5, json_schema={"type": "object"}))
    assert "Be brief.\n\n## User\n\nOne?\n\n## Assistant\n\n1\n\n## User\n\nTwo?" in seen
    assert json.dumps({"type": "object"}) in seen


def test_colours_and_thinking_are_not_the_reply():
    assert reply_of(program(r"sys.stdout.write('<think>hm</think>\x1b[1mHi\x1b[0m\r\n')")) == "Hi\n"


def test_replies_are_cached_by_command_and_request(tmp_path):
    counting = "open('calls', 'a').write('.'); print('Hi')"
    for arguments, samples, calls in [("sk-secret", 2, 2), ("sk-secret", 3, 3), ("other", 1, 4)]:
        with connect(command=program(counting, arguments)) as client:
            assert len(client.complete(asking("Hello", samples=samples))) == samples
        assert len(Path("calls").read_text()) == calls
    assert client.name == Path(sys.executable).name
    assert connect("big-model", command="cat").name == "big-model"
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and b"sk-secret" in path.read_bytes()]


def test_an_argument_wins_over_the_environment(server, monkeypatch):
    monkeypatch.setenv("SELFVERIFY_MODEL_COMMAND", "cat -u")
    monkeypatch.setenv("OPENAI_MODEL", "unrelated")
    assert connect().name == "cat"
    assert connect(command="tee").name == "tee"
    assert connect(base_url=server.url).name == "unrelated"
    assert connect(str(write("own.gguf", ""))).profile == SMALL
    with pytest.raises(InputError, match="not both"):
        connect(command="cat", base_url=server.url)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("print('half'); sys.exit('Please log in.')", "status 1. It said:\nPlease log in."),
        ("print('Limit reached.'); sys.exit(3)", "status 3. It said:\nLimit reached."),
        ("print('Not logged in.', file=sys.stderr)", "was empty. The command said:\nNot logged in."),
        ("sys.exit(' '.join(sys.argv[1:]))", r"--model large --api-key \[key\]$"),
        ("os.kill(os.getpid(), 9)", "signal 9"),
        ("while True: print('x' * 9999); time.sleep(0.0001)", "printed more than"),
    ],
)
def test_a_failure_is_named(source, message):
    with pytest.raises(ModelError, match=message):
        reply_of(program(source, "--model", "large", "--api-key", "0123456789"))


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("no-such-program --key x", '"no-such-program" was not found'),
        (" ", "empty"),
        ("cat 'open", "closing quotation"),
        ("cat | cat", "sh -c"),
        ("KEY=secret cat", "env NAME="),
    ],
)
def test_a_mistake_in_the_command_is_named(command, message):
    with pytest.raises(InputError, match=message):
        reply_of(command)


def test_children_end_with_a_reply_and_with_a_timeout():
    assert ends(int(reply_of("sh -c 'sleep 60 & echo $!'")))
    with pytest.raises(ModelError, match="in time"):
        reply_of("sh -c 'setsid sleep 60 & echo $! > child; wait'", timeout=1)
    assert ends(int(Path("child").read_text()))


def test_a_killed_run_leaves_no_command_running():
    write("questions.jsonl", lines({"question": "Who led Acme in 1990?", "answers": ["Ada"]}))
    command = "sh -c 'sleep 0.5; echo $$ > new; mv new child; sleep 60'"
    arguments = ["eval", "questions.jsonl", "--memory", "--model-command", command]
    with subprocess.Popen([sys.executable, "-m", "selfverify", *arguments]) as run:
        while not Path("child").exists():
            assert run.poll() is None
            time.sleep(0.05)
        run.kill()
    assert ends(int(Path("child").read_text()))
