"""What a release offered still works, and what it stored still opens.

In `released/`, commit d928dd0 wrote `stored/`, and dbc9c7a wrote `second/`. Neither is ever edited.
`surface.json` lists the functions, fields and flags that were public at dbc9c7a.
"""

import inspect
import json
import re
import shutil
from functools import reduce
from pathlib import Path

import pytest
import typer.main

import selfverify
from conftest import ROOT, case, fact, write
from selfverify.cli import app
from selfverify.llm import Message, Request
from selfverify.specs import load_spec
from selfverify.specs.trusted import Reference

RELEASED = ROOT / "tests/released"
SURFACE = json.loads((RELEASED / "surface.json").read_text())
LENDERS = sorted(ROOT.glob("specs/lent/*/steps.md"))


@pytest.mark.parametrize("name", SURFACE["functions"])
def test_a_function_takes_what_it_took(name):
    function = reduce(getattr, name.split("."), selfverify)
    now = inspect.signature(function).parameters
    for position, (parameter, kind, is_optional) in enumerate(SURFACE["functions"][name]):
        assert now[parameter].kind.name == kind
        if "POSITIONAL" in kind:
            assert list(now)[position] == parameter
        if is_optional:
            assert now[parameter].default is not inspect.Parameter.empty
    added = now.keys() - {parameter for parameter, _, _ in SURFACE["functions"][name]}
    assert all(now[parameter].default is not inspect.Parameter.empty for parameter in added)


@pytest.mark.parametrize("name", SURFACE["models"])
def test_a_result_keeps_its_fields(name):
    assert set(SURFACE["models"][name]) <= set(getattr(selfverify, name).model_fields)


@pytest.mark.parametrize("name", SURFACE["errors"])
def test_an_error_is_caught_as_before(name):
    assert SURFACE["errors"][name] in [base.__name__ for base in getattr(selfverify, name).__mro__]


@pytest.mark.parametrize("name", SURFACE["commands"])
def test_a_command_keeps_its_flags(name):
    options = typer.main.get_command(app).commands[name].params
    assert set(SURFACE["commands"][name]) <= {
        flag for option in options for flag in option.opts + option.secondary_opts
    }


@pytest.fixture
def stored(monkeypatch):
    shutil.copytree(RELEASED / "stored", ".", dirs_exist_ok=True)
    monkeypatch.setenv("SELFVERIFY_CACHE", "cache")


def test_stored_winners_answer(stored):
    facts = [fact("Ada", "1990", "1994-06"), fact("Bo", "1993", "1999")]
    with selfverify.load("bullets") as bullets:
        assert [bullets.value(reply="- wash\n- dry it", n=n, limit=3) for n in (2, 1)] == [True, False]
    with selfverify.Verifiers() as verifiers:
        assert verifiers.verify(case(facts[:1])).answer == "Ada"
        assert verifiers.verify(case(facts, constraint="whole_period")).answers == ("Bo",)


@pytest.mark.parametrize("name", ["bullets", "time", "whole_period"])
def test_a_stored_winner_is_current_passes_and_is_reported(stored, name):
    assert next(entry.state for entry in selfverify.inventory().specs if entry.name == name) == "ok"
    assert selfverify.retest(name).passed
    assert name in selfverify.write_report(f"generated/{name}", "page.html").read_text()


def test_a_stored_spec_finds_the_rules_that_it_borrows(stored):
    assert {"shared_first", "asked_last", "number_mentioned"} <= load_spec("whole_period").rules.keys()


def test_a_properties_file_keeps_its_imports(stored):
    write("specs/whole_period/properties.py", "from selfverify.specs.periods import Precision, narrow, period, widen")
    assert selfverify.relock("whole_period").passed


def test_a_stored_run_is_scored_again_and_reported(stored):
    assert (selfverify.evaluate("run").n, selfverify.evaluate("run").em) == (3, 100)
    assert "Borel" in selfverify.write_report("run", "page.html").read_text()


def test_a_stored_reply_is_not_asked_for_again(stored):
    with selfverify.connect("m", base_url="http://127.0.0.1:9/v1") as model:
        (reply,) = model.complete(Request(messages=(Message(role="user", content="Hello"),), max_tokens=5))
    assert (reply.text, model.usage.calls) == ("A stored reply.", 0)


@pytest.fixture
def second():
    shutil.copytree(RELEASED / "second", ".", dirs_exist_ok=True)


def test_a_verifier_of_format_2_scores_and_passes_its_tests(second):
    summary = selfverify.score("more-orders.jsonl", "free_shipping")
    assert (summary.passed, summary.failed, summary.errors) == (3, 3, 0)
    assert selfverify.retest("free_shipping").passed


def test_a_lock_of_format_2_keeps_its_questions(second):
    asked = json.loads(Path("generated/free_shipping/lock.json").read_text())["tested"]["review"]["questions"]
    page = selfverify.write_report("free_shipping").read_text()
    assert len(asked) == 8 and all(str(question["args"]["items"][0]["price"]) in page for question in asked)


@pytest.mark.parametrize("file", ["scored.jsonl", "scored.json", "scored.csv"])
def test_a_scored_file_of_format_1_is_scored_again(second, file):
    summary = selfverify.score(file, "free_shipping")
    assert (summary.passed, summary.failed, summary.errors) == (3, 3, 0)


@pytest.mark.parametrize(
    ("path", "shown"),
    [
        ("scored.jsonl", "the heaviest item weighs 30.5 kg"),
        ("scored.json", "the heaviest item weighs 30.5 kg"),
        ("records-run", "gift_card"),
        ("cases-run", "Lena Voss"),
        ("runs/hopeless.failed", "def hopeless"),
    ],
)
def test_what_the_second_release_stored_is_reported(second, path, shown):
    assert shown in selfverify.write_report(path).read_text()


@pytest.mark.parametrize(("run", "n"), [("records-run", 16), ("cases-run", 3)])
def test_a_run_of_the_second_release_is_scored_again(second, run, n):
    summary = selfverify.evaluate(run)
    assert (summary.n, summary.em) == (n, 100)


@pytest.mark.parametrize("name", ["fiscal", "priced"])
def test_a_spec_that_leans_on_built_in_rules_is_still_current(second, name):
    assert next(entry.state for entry in selfverify.inventory().specs if entry.name == name) == "ok"
    assert selfverify.retest(name).passed


@pytest.mark.parametrize(
    ("lender", "rule"),
    [(path.parent.name, re.findall(r"^## (\w+)", path.read_text(), re.MULTILINE)[-1]) for path in LENDERS],
)
def test_a_built_in_type_still_lends_its_rules(lender, rule):
    signature = f"## mine(n: int) -> int\nCall {rule}.\n- mine(1) == 1\n"
    write("specs/mine/spec.md", f"---\nformat: 1\nuses: [{lender}]\nentry: mine\n---\n{signature}")
    assert rule in Reference(load_spec("mine")).functions
