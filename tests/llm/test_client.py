import json
import os
import socket
import sys
import time
from pathlib import Path

import pytest

from conftest import WEIGHTS, cli, completion, lines, write
from selfverify import InputError, ModelError, connect, new_spec
from selfverify._internal.base import cache_folder
from selfverify.llm import SMALL, Message, Request
from selfverify.llm.embedded import weights

ASK = Request(messages=(Message(role="user", content="Hello"),), max_tokens=5)


def ask(server, request=ASK, **options):
    with connect("m", base_url=server.url, **options) as client:
        return client.complete(request), client.usage


@pytest.mark.parametrize("status", [429, 500])
def test_a_passing_fault_is_retried(server, status):
    server.play = [(status, {"error": {"message": "busy"}}), completion("Hi")]
    (reply,), usage = ask(server)
    assert (reply.text, usage.calls, usage.prompt_tokens, usage.completion_tokens) == ("Hi", 1, 7, 3)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((500, {"error": {"message": "melted"}}), "500: melted"),
        ((200, "<html>"), "not answer with a chat completion, but with: <html>"),
        ((200, {"choices": None}), "garbled or empty"),
        ((200, '{"choices": [{"mess'), "garbled"),
        ((200, ""), "empty body"),
    ],
)
def test_a_lasting_fault_is_named_and_not_cached(server, reply, message):
    server.play = [reply]
    with pytest.raises(ModelError, match=message):
        ask(server)
    server.play = [completion("Hi")]
    assert ask(server)[0][0].text == "Hi"


def test_a_hang_times_out(server):
    server.play = [lambda body: time.sleep(1) or completion("late")]
    with pytest.raises(ModelError, match="in time"):
        ask(server, timeout=0.1)


def test_a_dead_endpoint_is_named():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(ModelError, match="Cannot reach"):
            connect("m", base_url=f"http://127.0.0.1:{unused.getsockname()[1]}/v1").complete(ASK)


@pytest.mark.parametrize(
    ("content", "text"), [("<think>a</think>b", "b"), ("a</think>b", "b"), ("<think>never closed", ""), (None, "")]
)
def test_thinking_and_missing_content(server, content, text):
    server.play = [completion(content)]
    assert ask(server)[0][0].text == text


def test_each_sample_is_paid_for_once(server):
    server.play = [lambda body: completion(str(body["seed"]))]
    ask(server, ASK.model_copy(update={"samples": 2}))
    replies, usage = ask(server, ASK.model_copy(update={"samples": 3}))
    assert [reply.text for reply in replies] == ["0", "1", "2"]
    assert (len(server.seen), usage.calls, usage.cached) == (3, 1, 2)


def test_a_reasoning_model_is_sent_only_what_it_takes(server):
    def reasoning(body):
        for name in ("n", "stop", "max_tokens", "temperature"):
            if name in body:
                return 400, {"error": {"message": f"Unsupported parameter: '{name}' is not supported with this model."}}
        return completion("Hi")

    server.play = [reasoning]
    assert ask(server, ASK.model_copy(update={"stop": ("x",), "opening": "y"}))[0][0].text == "Hi"
    assert server.seen[-1]["messages"] == [{"role": "user", "content": "Hello"}]


def test_a_limit_spent_on_thinking_is_lifted(server):
    server.play = [lambda body: completion("<think>hm", "length") if "max_tokens" in body else completion("Hi")]
    assert ask(server)[0][0].text == "Hi"


def test_the_environment_configures_an_endpoint_and_its_only_model(server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    server.play = [(200, {"data": [{"id": "only"}]})]
    assert connect().name == "only"
    server.play = [(200, {"data": [{"id": "a"}, {"id": "b"}]})]
    with pytest.raises(InputError, match="a, b"):
        connect()


def test_synthesis_survives_bad_replies_and_never_stores_the_key(server, monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-very-secret")
    write("prices.jsonl", lines(*({"price": price, "expected": price > 0} for price in range(-4, 6))))
    new_spec("priced", rule="The price is above zero.", examples="prices.jsonl")
    right = completion(
        "<think>```python\ndef priced(price): return True\n```</think>"
        "```python\ndef priced(price):\n    return price > 0\n```"
    )
    server.play = [
        (429, {}),
        (500, {}),
        completion("```python\ndef priced(price):\n    return True or", "length"),
        completion(None),
        completion("I am sorry, but I cannot write that."),
        lambda body: (400, {"error": {"message": "Unknown parameter: seed"}}) if "seed" in body else right,
    ]
    done = cli("synthesize", "--constraint", "priced", "--model", "m", "--base-url", server.url)
    assert done.returncode == 0, done.stderr
    assert server.headers["Authorization"] == "Bearer sk-very-secret"
    assert json.loads(Path("generated/priced/lock.json").read_text())["origin"]["dropped"] == ["seed"]

    server.play = [(403, {"error": {"message": "sk-very-secret may not"}})]
    refused = cli("synthesize", "-c", "priced", "--model", "other", "--base-url", server.url)
    assert refused.returncode == 1 and "[key] may not" in refused.stderr
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and b"very-secret" in path.read_bytes()]


@pytest.mark.parametrize("model", ["missing.gguf", "some-hosted-model"])
def test_a_model_that_nothing_serves(model):
    with pytest.raises(InputError, match=model):
        connect(model)


def test_an_interrupted_conversion_leaves_no_model(monkeypatch):
    def interrupted(checkpoint, target):
        write(target, "half")
        raise KeyboardInterrupt

    monkeypatch.setattr(weights, "_download", lambda *arguments, **options: None)
    monkeypatch.setattr("selfverify.llm.embedded.convert.convert", interrupted)
    with pytest.raises(KeyboardInterrupt):
        weights.fetch(weights.DEFAULT, progress=False)
    assert not list((cache_folder() / "models").glob("*.gguf"))


def test_a_file_that_is_no_model():
    with connect(str(write("bad.gguf", "not a model"))) as client, pytest.raises(ModelError, match="could not serve"):
        client.complete(ASK)


def test_without_llama_cpp_only_the_embedded_model_is_missing(server, monkeypatch):
    monkeypatch.setitem(sys.modules, "xllamacpp", None)
    monkeypatch.setattr(weights, "fetch", lambda *arguments, **options: pytest.fail("it downloads in vain"))
    with pytest.raises(ModelError, match=r"needs xllamacpp.*--base-url"):
        connect().complete(ASK)
    server.play = [completion("Hi")]
    assert ask(server)[0][0].text == "Hi"


@pytest.fixture
def one_core():
    """llama.cpp's threads wait for each other, and crawl when another test takes a core from one of them."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    yield
    os.sched_setaffinity(0, cores)


@pytest.mark.slow
def test_the_embedded_server_with_a_real_model(one_core):
    WEIGHTS.mkdir(exist_ok=True)
    (cache_folder() / "models").symlink_to(WEIGHTS)
    question = (Message(role="user", content="What is the capital of France?"),)
    tight = SMALL.model_copy(update={"context_tokens": 256})
    with connect("HuggingFaceTB/SmolLM2-135M-Instruct", profile=tight) as client:
        endless = Request(messages=question, max_tokens=32, samples=8, grammar='root ::= "a " root')
        assert [reply.cut_off for reply in client.complete(endless)] == [True] * 8  # more than the context holds
        replies = client.complete(Request(messages=question, max_tokens=12, samples=2, opening="The capital"))
        assert all(reply.text.startswith("The capital of") and "Paris" in reply.text for reply in replies)
        assert all(reply.completion_tokens for reply in replies)
        port = int(client._backend._endpoint._url.split(":")[2].split("/")[0])
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))
