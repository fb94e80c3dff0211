"""Specs with no reference."""

import contextlib
import io
import itertools
import re
import sys
from pathlib import Path

import pytest

import selfverify
from conftest import Scripted, write
from selfverify import Question, SpecError, SynthesisError, synthesize
from selfverify.cli.terminal import Terminal
from selfverify.runtime.transcript import read_transcript
from selfverify.specs import load_spec
from selfverify.validation.suite import Suite

WITHIN = """---
format: 1
entry: within
---
## within(value: int, limit: int) -> bool
True if value is within limit.
- within(1, 5) == True
- within(9, 5) == False
"""
INCLUSIVE = ["value <= limit", "not value > limit", "limit - value >= 0"]
EXCLUSIVE = ["value < limit", "limit > value", "limit - value > 0"]
MIXED = [body for pair in zip(INCLUSIVE, EXCLUSIVE, strict=True) for body in pair]


@pytest.fixture(autouse=True)
def few_draws(scratch, monkeypatch):
    monkeypatch.setattr("selfverify.validation.suite.DRAWS", 20)


def writer(bodies):
    turns = itertools.cycle(bodies)
    return Scripted(lambda request: f"def within(value, limit):\n    return {next(turns)}")


@pytest.fixture
def within():
    return write("specs/within/spec.md", "\ufeff" + WITHIN.replace("\n", "\r\n"))


def test_a_disagreement_becomes_a_question_and_then_an_example(within):
    before, asked = within.read_bytes(), []
    winner = synthesize("within", writer(MIXED), oracle=lambda question: asked.append(question) or False)
    (question,) = asked
    value, limit = question.arguments
    assert value == limit and set(question.options) == {True, False}
    assert within.read_bytes() == before + f"- within({value}, {value}) == False\r\n".encode()
    assert winner.lock.evidence == "examples and agreement"
    assert any(event.refuted for event in read_transcript(winner.folder))


def test_with_nobody_to_ask_the_questions_are_listed(within):
    with pytest.raises(SynthesisError, match=r"spec.md:5: within\((\d), \1\): (True or False|False or True)\?"):
        synthesize("within", writer(MIXED))
    assert not Path("generated").exists()


def test_an_invalid_input_is_saved_and_never_tried_again(within):
    bodies = ["value <= limit and (value, limit) != (2, 5)", *INCLUSIVE]
    synthesize("within", writer(bodies), oracle=lambda question: Question.INVALID)
    assert "- within(2, 5) == invalid" in within.read_text()
    assert (2, 5) not in [trial.arguments for trial in Suite(load_spec("within")).trials("within")]


def test_renamed_copies_are_not_agreement(within):
    turns = itertools.cycle("abc")
    model = Scripted(lambda request: "def within({0}, limit):\n    return {0} <= limit".format(next(turns)))
    assert synthesize("within", model).lock.evidence == "examples"


def test_a_dissenter_beyond_the_first_three_is_heard(within):
    with pytest.raises(SynthesisError, match="samples disagree"):
        synthesize("within", writer([*INCLUSIVE, "value < limit and value < limit + 1"]))


def test_the_evidence_level_survives_a_relock(within):
    synthesize("within", writer(INCLUSIVE))
    write(within, within.read_bytes() + b"- within(0, 7) == True")
    assert selfverify.relock("within").evidence == selfverify.retest("within").evidence == "examples and agreement"


def test_agreement_on_one_outcome_is_no_pass(within):
    write(within, WITHIN.replace("entry: within", "entry: within\ninputs: {value: {max: 2}, limit: {min: 3}}"))
    with pytest.raises(SynthesisError, match="True on every input"):
        synthesize("within", writer(INCLUSIVE))


def one_rule(rule, bodies):
    name, parameter = re.match(r"(\w+)\((\w+)", rule).groups()
    write("specs/one/spec.md", f"---\nformat: 1\nentry: {name}\n---\n## {rule}\n")
    turns = itertools.cycle(bodies)
    return Scripted(lambda request: f"def {name}({parameter}):\n    return {next(turns)}")


@pytest.mark.parametrize(("english", "accepted"), [('It is "total".', True), ("Its checksum is right.", False)])
def test_a_lone_example_is_an_outcome_only_if_the_english_leads_to_it(english, accepted):
    bodies = ['kind == "total"', '"total" == kind', 'kind in ["total"]']
    model = one_rule(f'fits(kind: str) -> bool\n{english}\n- fits("total") == True', bodies)
    with contextlib.nullcontext() if accepted else pytest.raises(SynthesisError, match="False on every input"):
        assert synthesize("one", model).lock.evidence == "examples and agreement"


def test_a_threshold_in_the_english_is_tried():
    rule = "large(n: int) -> bool\nIt is over 250,000.\n- large(1) == False"
    with pytest.raises(SynthesisError, match=r"large\(250000\)"):
        synthesize("one", one_rule(rule, ["n > 250000", "250000 < n", "n >= 250000"]))


def test_an_input_that_stops_every_sample_is_asked_about():
    rule = "least(items: list[int]) -> int\nThe smallest.\n- least([2, 1]) == 1"
    model, asked = one_rule(rule, ["min(items)", "sorted(items)[0]", "-max(-i for i in items)"]), []
    synthesize("one", model, oracle=lambda question: asked.append(question) or Question.INVALID)
    assert [(question.arguments, question.options) for question in asked] == [(([],), ())]


def test_declared_patterns_and_real_values_become_inputs():
    front = "format: 1\nentry: is_major\ninputs:\n  version: {pattern: '\\d+\\.\\d+', values: seen.txt}"
    write(
        "specs/v/spec.md",
        f'---\n{front}\n---\n## is_major(version: str) -> bool\nIt ends in zero.\n- is_major("1.0") == True\n',
    )
    write("specs/v/seen.txt", "\ufeff2024.10\r\n\r\n")
    versions = [trial.arguments[0] for trial in Suite(load_spec("v"), draws=60).trials("is_major")]
    assert versions == ["1.0", "2024.10"]
    write("specs/v/seen.txt", "1.0\nlatest\n")
    with pytest.raises(SpecError, match=r"seen\.txt:2"):
        Suite(load_spec("v"))
    write("specs/v/spec.md", Path("specs/v/spec.md").read_text().replace(", values: seen.txt", ""))
    versions = [trial.arguments[0] for trial in Suite(load_spec("v"), draws=60).trials("is_major")]
    assert len(versions) > 10 and all(version.replace(".", "", 1).isdecimal() for version in versions)


def test_a_lax_json_checker_does_not_win_unasked():
    rule = """fits(reply: str) -> bool
It is JSON with exactly the keys answer and citations, and at least one citation.
- fits('{"answer": "a", "citations": [1]}') == True
- fits('{"answer": "a"}') == False"""
    write("specs/one/spec.md", f"---\nformat: 1\nentry: fits\n---\n## {rule}\n")
    shell = """import json
def fits(reply):
    try:
        data = json.loads(reply)
    except ValueError:
        return False
    return isinstance(data, dict) and {}"""
    exact = 'sorted(data) == ["answer", "citations"]'
    for lax in (exact, '"answer" in data and bool(data.get("citations"))'):
        turns = itertools.cycle([lax, f'{exact} and bool(data["citations"])', f'{exact} and not not data["citations"]'])
        with pytest.raises(SynthesisError, match="samples disagree"):
            synthesize("one", Scripted(lambda request, turns=turns: shell.format(next(turns))))


@pytest.mark.parametrize("kind", ["match", "plain"])
def test_new_writes_a_spec_that_loads_and_replaces_nothing(kind):
    selfverify.new_spec("mine", plain=kind == "plain")
    suite = Suite(load_spec("mine"), draws=30)
    assert suite.spec.kind == kind and all(len(suite.trials(function)) > 5 for function in suite.functions)
    for name in ("mine", "time", "../up"):
        with pytest.raises(selfverify.InputError):
            selfverify.new_spec(name)


def test_a_letter_picks_one_of_the_results_shown(within, monkeypatch):
    question = Question.about(load_spec("within").rules["within"], (5, 5), (True, False))
    monkeypatch.setattr(sys, "stdin", io.StringIO("c\nB\nx\n"))
    assert [Terminal()(question), Terminal()(question)] == [False, Question.INVALID]


def test_a_reply_that_is_no_result_is_asked_for_again(within, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("maybe\n3\ntrue\n"))
    synthesize("within", writer(MIXED), oracle=Terminal())
    assert within.read_text().rstrip().endswith("== True")
