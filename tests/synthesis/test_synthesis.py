import json
import re
from pathlib import Path

import pytest

import selfverify
from conftest import AFFORDABLE, IS_PRICED, Scripted, completion, knows_budget, own_copy, write
from selfverify import SynthesisError, synthesize
from selfverify.runtime.lock import current_winner, read_winner, save_winner
from selfverify.specs import load_spec
from selfverify.synthesis.attempts import fingerprint
from selfverify.synthesis.small.assembly import rule_code
from selfverify.validation.suite import Suite

OFF_BY_ONE = AFFORDABLE.replace(">", ">=")


@pytest.fixture(autouse=True)
def few_draws(scratch, monkeypatch):
    monkeypatch.setattr("selfverify.validation.suite.DRAWS", 20)


def test_a_counterexample_is_fed_back_and_the_repair_wins(budget):
    def script(request):
        return IS_PRICED + (AFFORDABLE if "That is wrong" in request.messages[-1].content else OFF_BY_ONE)

    model, seen = Scripted(script), []
    winner = synthesize("budget", model, seed=3, progress=seen.append)
    assert re.search(r"returns 0\.0.* 1\.0", model.requests[-1].messages[-1].content)
    assert "SECRET_MARK" not in model.prompts and "return price > 0" not in model.prompts
    assert AFFORDABLE.strip() in winner.code and "Wiring" in winner.code
    assert any(step.step == "affordable" and step.counterexample for step in seen)

    lock = current_winner("budget").lock
    assert (lock.origin.model, lock.origin.seed, lock.origin.tries) == (
        "scripted",
        3,
        {"is_priced": 2, "affordable": 6},
    )
    assert lock.tested.seed != 3 and lock.tested.mutation["killed"] > 5 and lock.counterexamples["affordable"]
    records = [json.loads(line) for line in (winner.folder / "transcript.jsonl").read_text().splitlines()]
    refused = [record for record in records if record.get("failure")]
    assert [(record["passed_examples"], record["duplicate"]) for record in refused] == [(True, False), (True, True)]


def test_a_spent_budget_names_the_rule_and_keeps_the_earlier_winner(budget):
    folder = synthesize("budget", Scripted(knows_budget)).folder
    before = {path: path.read_bytes() for path in folder.iterdir()}
    for limit in ({"max_samples": 6}, {"max_tokens": 80}):
        with pytest.raises(SynthesisError, match=r"(?s)affordable.* 6 samples.*price >= query_limit"):
            synthesize("budget", Scripted(lambda request: IS_PRICED + OFF_BY_ONE), **limit)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_whole_without_repair_shows_no_counterexample(budget):
    whole = "def check(q, f, k, c, e):\n    return f['price'] > 0\ndef match(q, f):\n    return float(f['price'] {} q['budget']['limit'])"  # noqa: E501
    replies = iter([whole.format("<")] * 2 + [whole.format("<=")] * 4)
    model = Scripted(lambda request: next(replies))
    assert synthesize("budget", model, whole=True, repair=False).lock.origin.method == "whole"
    assert "That is wrong" not in model.prompts and "An example case" in model.prompts


def test_fresh_inputs_send_a_rule_back(budget, monkeypatch):
    def suites(spec, seed):
        return Suite(spec, seed=seed, draws=200 if seed else 1)

    monkeypatch.setattr("selfverify.synthesis.loop.Suite", suites)
    sly = AFFORDABLE.replace("price > query_limit", "price > query_limit or price > 7")
    replies = iter([IS_PRICED] * 2 + [sly] * 2 + [AFFORDABLE] * 4)
    winner = synthesize("budget", Scripted(lambda request: next(replies)))
    assert "> 7" not in winner.code and '"fresh inputs"' in (winner.folder / "transcript.jsonl").read_text()


def test_wiring_that_disagrees_with_the_reference_gives_no_winner(budget):
    write(budget.with_name("reference.py"), f"{IS_PRICED}{AFFORDABLE}def match(query, fact):\n    return 0.5")
    with pytest.raises(SynthesisError, match="assembled"):
        synthesize("budget", Scripted(knows_budget))


@pytest.mark.parametrize("failing", ["write_text", "rename"])
def test_a_failed_write_leaves_the_earlier_winner_and_nothing_else(failing, monkeypatch):
    folder, real = own_copy("time"), getattr(Path, failing)
    before, winner = sorted(Path().rglob("*")), current_winner("time")

    def fail(path, *given, **named):
        if "new" in (path.name, path.parent.name):
            raise OSError(28, "No space left on device")
        return real(path, *given, **named)

    monkeypatch.setattr(Path, failing, fail)
    with pytest.raises(OSError, match="No space"):
        save_winner(winner.lock, "other = 1", "")
    assert sorted(Path().rglob("*")) == before and read_winner(folder).code == winner.code


def test_a_winner_that_a_killed_process_left_aside_is_used_and_then_replaced():
    folder = own_copy("time")
    write(folder / "notes.txt", "mine")
    folder.rename("generated/.time.previous")
    winner = current_winner("time")
    assert winner.folder.name == ".time.previous"
    save_winner(winner.lock, winner.code, "")
    assert list(Path("generated").iterdir()) == [folder] and (folder / "notes.txt").exists()


def test_what_a_rule_needs_moves_inside_it(budget):
    reply = (
        "import os\nimport decimal\nZERO = decimal.Decimal(0)\ndef is_priced(price):\n    return price > ZERO\nprint(1)"
    )
    code = rule_code(reply, load_spec("budget"), "is_priced")
    assert code == "def is_priced(price):\n    import decimal\n    ZERO = decimal.Decimal(0)\n    return price > ZERO"


def test_names_and_layout_do_not_make_a_sample_new():
    assert fingerprint("def f(a):\n  b = a\n  return b") == fingerprint(
        'def f(x: int):\n "Doc."\n y = (x) # y\n return y'
    )
    assert fingerprint("def f(a):\n  return a + 1") == fingerprint("def f(a):\n  b = a + 1\n  return b")
    assert fingerprint(AFFORDABLE) != fingerprint(OFF_BY_ONE)


def test_only_code_that_parses_and_defines_the_function_is_cached(budget, server):
    server.play = [completion("def is_priced(price) > 0 garbled")]
    with selfverify.connect("m", base_url=server.url) as model:
        for _ in range(2):
            with pytest.raises(SynthesisError):
                synthesize("budget", model, max_samples=1)
    assert len(server.seen) == 2
