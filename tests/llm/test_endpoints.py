"""Hosted services, played by loopback servers that reply as the services' documentation describes."""

import gzip
import json
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from conftest import Scripted, completion, lines, write
from selfverify import ModelError, connect
from selfverify._internal.base import digest
from selfverify._internal.store import Store
from selfverify.errors import BadReply
from selfverify.llm import Message, Request, complete
from selfverify.qaap.prompting import Shape, request_data

HELLO = (Message(role="user", content="Hello"),)
ASK = Request(messages=HELLO, max_tokens=5)
KEY = "sk-very-secret"


def ask(server, request=ASK, url=None):
    with connect("m", base_url=url or server.url) as client:
        return client.complete(request)[0]


def choice(finish="stop", usage=None, **message):
    return 200, {"choices": [{"message": message, "finish_reason": finish}], "usage": usage}


def refusing(*names, words="Unsupported parameter: '{}' is not supported with this model."):
    def play(body):
        refused = next((name for name in names if name in body), None)
        return (400, {"error": {"message": words.format(refused)}}) if refused else completion("Hi")

    return play


def routed(status, raw, code=None):
    """OpenRouter's report of its provider's error."""
    metadata = {"provider_name": "Acme", "raw": raw}
    return status, {"error": {"code": code or status, "message": "Provider returned error", "metadata": metadata}}


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (completion("Hal", "error"), "finish_reason error"),
        (completion("Hal", "content_filter"), "content filter"),
        (choice(content=None, refusal=f"I cannot help with {KEY}."), r"refusal: I cannot help with \[key\]"),
        (choice(content=[{"type": "refusal", "refusal": "No."}]), "refusal: No."),
        ((200, {"choices": [{"error": {"code": 502, "message": "Provider hung up"}}]}), "502: Provider hung up"),
        ((200, {"error": {"code": 402, "message": "Insufficient credits"}}), "402: Insufficient credits"),
        ((200, {"error": "model not loaded"}), "model not loaded"),
        (routed(429, "m is rate-limited upstream"), "Acme: m is rate-limited upstream"),
        (routed(200, json.dumps({"error": {"message": f"{KEY} overloaded"}}), 502), r"Acme: \[key\] overloaded"),
        ((400, {"error": {"code": "content_filter", "message": "The response was filtered"}}), "content filter"),
        ((400, [{"error": {"code": 400, "message": "Location is not supported"}}]), "400: Location is not supported$"),
    ],
)
def test_a_failure_is_named_and_a_rerun_asks_again(server, monkeypatch, reply, cause):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.play = [reply]
    with pytest.raises(ModelError, match=cause) as failure:
        ask(server)
    assert "end in /v1" not in str(failure.value)
    server.play = [completion("Hi")]
    assert ask(server).text == "Hi"


OUT_OF_ROOM = "Could not finish the message because max_tokens or model output limit was reached."


def test_a_limit_that_was_reached_is_raised_and_never_dropped(server):
    server.play = [(400, {"error": {"message": OUT_OF_ROOM}}), completion("Hi")]
    with connect("m", base_url=server.url) as client:
        assert client.complete(ASK)[0].text == "Hi"
        client.complete(ASK.model_copy(update={"seed": 1}))
    first, second, later = (body["max_tokens"] for body in server.seen)
    assert first < second == later and client.dropped == ()


@pytest.mark.parametrize("error", [{"message": OUT_OF_ROOM}, {"code": "invalid_prompt", "message": "Flagged."}])
def test_a_verdict_on_one_prompt_is_no_outage(server, error):
    server.play = [(400, {"error": error})]
    with pytest.raises(BadReply, match=error["message"]):
        ask(server)


def closed(**properties):
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


@pytest.mark.parametrize(
    ("schema", "strict"),
    [
        (closed(type={"type": "string"}), True),
        (closed(prices={"anyOf": [{"type": "object", "additionalProperties": {"type": "number"}}]}), False),
        (closed(name={"type": "string"}) | {"required": []}, False),
    ],
)
def test_only_a_closed_schema_is_strict(server, schema, strict):
    server.play = [completion("{}")]
    ask(server, ASK.model_copy(update={"json_schema": schema}))
    assert server.seen[0]["response_format"]["json_schema"]["strict"] is strict


def test_one_refused_schema_does_not_cost_the_next_its_own(server):
    server.play = [(400, {"error": {"message": "Invalid schema for response_format 'reply'"}}), completion("{}")]
    with connect("m", base_url=server.url) as client:
        for name in "ab":
            client.complete(ASK.model_copy(update={"json_schema": closed(**{name: {"type": "string"}})}))
    assert ["response_format" in body for body in server.seen] == [True, False, True]


def test_a_long_retry_after_is_not_waited_for(server):
    server.play = [(429, {"error": "Slow down"}, {"retry-after-ms": 121_000})]
    with pytest.raises(ModelError, match="429"):
        ask(server)
    assert len(server.seen) == 1


def test_a_url_without_its_version_is_pointed_out(server):
    server.play = [(404, "Not found")]
    with pytest.raises(ModelError, match="end in /v1"):
        ask(server, url=server.url.removesuffix("/v1"))


def test_a_passing_error_inside_http_200_is_retried(server):
    server.play = [routed(200, "busy", 429), completion("Hal", "error"), completion("Hi")]
    assert ask(server).text == "Hi"


def test_one_filtered_or_empty_sample_loses_no_other(server):
    replies = [completion("Hal", "content_filter"), completion(" "), completion("Hi")]
    server.play = [lambda body: replies[body["seed"]]]
    three = ASK.model_copy(update={"samples": 3})
    with connect("m", base_url=server.url) as client:
        filtered, empty, good = client.complete(three)
        assert (filtered.text, empty.problem, good.problem) == ("", "was empty", None) and "filter" in filtered.problem
        server.play = [completion("Again")]
        assert [reply.text for reply in client.complete(three)] == ["Again", "Again", "Hi"]


@pytest.mark.parametrize(
    "stored", ['[{"text": ""}]', '[{"text": "Hal", "cut_off": true}]', '[{"text": "garbled"}]', "[]", "[{"]
)
def test_an_unusable_reply_in_a_released_cache_is_asked_for_again(server, stored):
    key = digest(json.dumps([f"{server.url} m", ASK.model_dump(exclude_defaults=True)]))
    Store.cached("replies").put(key, stored)
    server.play = [completion("Hi")]
    with connect("m", base_url=server.url) as client:
        for _ in range(2):
            assert complete(client, ASK, usable=lambda reply: reply.text != "garbled")[0].text == "Hi"
    assert len(server.seen) == 1 and "Hi" in Store.cached("replies").get(key)


@pytest.mark.parametrize(
    "partial",
    [
        choice("length", content="Hal"),
        choice("model_length", content="Hal"),
        choice("length", {"completion_tokens_details": {"reasoning_tokens": 500}}, content="Hal " * 400),
        choice("length", content="Hal " * 400, reasoning_content="hm"),
        choice("length", content="<think>hm</think>" + "Hal " * 400),
    ],
)
def test_a_thinking_model_is_given_room_and_keeps_it(server, partial):
    server.play = [lambda body: partial if body["max_tokens"] < 8000 else completion("Hi")]
    with connect("m", base_url=server.url) as client:
        assert [client.complete(ASK.model_copy(update={"seed": seed}))[0].text for seed in (1, 2)] == ["Hi", "Hi"]
    assert len(server.seen) == 3 and client.dropped == ()


def test_a_model_that_rambles_is_not_given_room(server):
    server.play = [completion("and so on " * 400, "length")]
    assert ask(server).cut_off and len(server.seen) == 1


def test_a_refused_limit_takes_its_other_name(server):
    words = "Unsupported parameter: '{}' is not supported with this model. Use 'max_completion_tokens' instead."
    server.play = [refusing("max_tokens", words=words)]
    assert ask(server).dropped == ()
    assert server.seen[1]["max_completion_tokens"] == server.seen[0]["max_tokens"]


def test_a_limit_that_is_too_high_is_left_out_only_that_once(server):
    too_high = 400, {"error": {"message": "max_tokens is too large: 9024. This model supports at most 4096."}}
    server.play = [lambda body: too_high if body.get("max_tokens", 0) > 4096 else completion("Hi")]
    with connect("m", base_url=server.url) as client:
        assert client.complete(ASK.model_copy(update={"max_tokens": 8000}))[0].text == "Hi"
        client.complete(ASK)
    assert ["max_tokens" in body for body in server.seen] == [True, False, True]


def mistral(body):
    extra = {"type": "extra_forbidden", "loc": ["body", "seed"], "msg": "Extra inputs are not permitted", "input": body}
    return (422, {"object": "error", "message": {"detail": [extra]}}) if "seed" in body else completion("Hi")


def openrouter(body):
    raw = json.dumps({"error": {"message": "Unsupported value", "param": "temperature"}})
    return routed(200, raw, 400) if "temperature" in body else completion("Hi")


@pytest.mark.parametrize(
    ("service", "dropped"),
    [(refusing("temperature", "seed"), ("seed", "temperature")), (mistral, ("seed",)), (openrouter, ("temperature",))],
)
def test_what_was_dropped_is_known_also_from_the_cache(server, service, dropped):
    server.play = [service]
    for calls in (1, 0):
        with connect("m", base_url=server.url) as client:
            client.complete(ASK)
        assert (client.dropped, client.usage.calls) == (dropped, calls)


@pytest.mark.parametrize("ending", ["", "/", "/chat/completions"])
def test_an_azure_url_keeps_its_query_last(server, monkeypatch, ending):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    paths = []
    monkeypatch.setattr(server.RequestHandlerClass, "log_request", lambda handler, *_: paths.append(handler.path))
    server.play = [completion("Hi")]
    url = server.url.replace("/v1", f"/openai/deployments/mine{ending}?api-version=2024-10-21")
    with connect(base_url=url) as client:
        assert (client.complete(ASK)[0].text, client.name) == ("Hi", "mine")
    assert paths == ["/openai/deployments/mine/chat/completions?api-version=2024-10-21"]
    assert server.headers["api-key"] == KEY


def test_content_in_parts(server):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "hm"}]}
    server.play = [choice(content=[thinking, {"type": "text", "text": "H"}, {"type": "text", "text": "i"}])]
    assert ask(server).text == "Hi"


def test_half_an_emoji_in_a_prompt_or_a_reply(server):
    server.play = [lambda body: completion(body["messages"][0]["content"] + " \ud83d")]
    request = Request(messages=(Message(role="user", content="😀 \ud83d"),), max_tokens=5)
    assert ask(server, request).text == "😀 \ufffd \ufffd"


class Named(Shape):
    name: str | None
    years: list[int]


@pytest.mark.parametrize(
    "text",
    [
        '{"name": "Ada {1}", "years": [1990,],}',
        "{'name': 'Ada {1}', 'years': [1990]}",
        '{name: "Ada {1}", years: [1990]}',
        'Here\'s the "JSON":\n```json\n{"name": "Ada {1}", // her name\n"years": [1990]}\n```',
        '{"name": "Ada {1}", "years": [1990]}\nI left out {the others}, as they\'re not {"asked": "for"}. :-{',
        'In the form {"name": ..., "years": [...]}: {"name": "Ada {1}", "years": [1990]}',
    ],
)
def test_slips_in_json_are_mended(text):
    model = Scripted(lambda request: text)
    assert request_data(model, Named, HELLO, max_tokens=50) == Named(name="Ada {1}", years=[1990])
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"name": "Ada", "years": [1990, 19', "no whole JSON"),
        ('{"years": [1990], "name": "Ada } Lov', "no whole JSON"),
        ('{"name": , "years": []}', "no whole JSON"),
        ('{"name": "Ada", "years": [1990, ...]}', "no whole JSON"),
        ('{"name": "Ada", "years": []} or {"name": "Bo", "years": []}', "several answers"),
        ('{"name": "Ada"}', "years: Field required"),
        ('{"name":' * 3000 + "1" + "}" * 3000, "did not reply"),
        ("I am sorry.", "I am sorry"),
        (None, "was empty"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_what_is_missing_from_json_is_not_made_up_or_cached(server, text, cause):
    server.play = [completion(text)]
    with connect("m", base_url=server.url) as client:
        with pytest.raises(ModelError, match=cause):
            request_data(client, Named, HELLO, max_tokens=50)
        server.play = [completion("{'name': None, 'years': []}")]
        assert request_data(client, Named, HELLO, max_tokens=50).name is None


class RawServer:
    """Sends `start` on each connection, and then `drip` now and then until the client hangs up."""

    def __init__(self, start=b"", drip=b""):
        self._start, self._drip = start, drip
        self._socket = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._socket.getsockname()[1]}/v1"
        self.asked, self.hung_up, self._over = threading.Event(), threading.Event(), threading.Event()

    def _accept(self):
        self._socket.settimeout(0.05)
        with self._socket:
            while not self._over.is_set():
                try:
                    threading.Thread(target=self._serve, args=self._socket.accept()[:1], daemon=True).start()
                except TimeoutError:
                    continue

    def _serve(self, connection):
        with connection:
            try:
                connection.recv(65536)
                self.asked.set()
                connection.sendall(self._start)
                while not self._over.wait(0.02):
                    connection.sendall(self._drip)
            except OSError:
                self.hung_up.set()

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._over.set()


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\nContent-Length: 999999\r\n\r\n", b"HTTP/1.1 200 OK\r\nX-Slow:"])
def test_the_timeout_bounds_a_reply_that_trickles(start):
    with RawServer(start, drip=b" ") as server, connect("m", base_url=server.url, timeout=0.2) as client:
        with pytest.raises(ModelError, match="in time"):
            client.complete(ASK)
        assert b"Content-Length" not in start or server.hung_up.wait(30)


def test_a_compressed_reply():
    body = gzip.compress(json.dumps(completion("Hi")[1]).encode())
    head = b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Length: %d\r\n\r\n" % len(body)
    with RawServer(head + body) as server:
        assert ask(server).text == "Hi"


def test_closing_a_client_frees_the_threads_that_wait_for_it():
    with RawServer() as server, ThreadPoolExecutor() as threads:
        with connect("m", base_url=server.url) as client:
            waiting = threads.submit(client.complete, ASK.model_copy(update={"samples": 2}))
            assert server.asked.wait(30)
        assert "closed while in use" in str(waiting.exception(30))


@pytest.mark.parametrize("command", [["synthesize", "-c", "budget"], ["eval", "questions.jsonl", "--memory"]])
def test_one_ctrl_c_ends_a_command_that_waits_for_a_hung_server(budget, command):
    write("questions.jsonl", lines(*({"question": f"Who led Acme in 199{n}?", "answers": ["Ada"]} for n in range(9))))
    with RawServer() as server:
        words = [sys.executable, "-m", "selfverify", *command, "--model", "m", "--base-url", server.url]
        # A test run in the background inherits an ignored SIGINT, but never a handler.
        before = signal.signal(signal.SIGINT, signal.default_int_handler)
        process = subprocess.Popen(words, stderr=subprocess.PIPE, text=True)
        signal.signal(signal.SIGINT, before)
        try:
            while not server.asked.is_set():
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.05)
            process.send_signal(signal.SIGINT)
            _, said = process.communicate(timeout=60)
        finally:
            process.kill()
    assert process.returncode == 130 and "Traceback" not in said
