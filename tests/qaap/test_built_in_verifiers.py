"""The verifiers that ship in generated/."""

import json

import pytest

import selfverify
from conftest import ROOT

NAMES = sorted(path.name for path in (ROOT / "generated").iterdir() if path.is_dir())


@pytest.mark.parametrize("name", NAMES)
def test_each_is_current_and_passes_on_new_inputs(name):
    result = selfverify.retest(name, root=ROOT, seed=7)
    assert result.passed, result.verdict.failure


@pytest.mark.parametrize("name", NAMES)
def test_each_is_a_reply_of_a_model_that_saw_only_the_english(name):
    folder = ROOT / "generated" / name
    origin = json.loads((folder / "lock.json").read_text())["origin"]
    assert origin["method"] == "whole"
    assert not any(origin[key] for key in ("steps", "edited", "reworded", "mended"))
    replies = [json.loads(line).get("code") for line in (folder / "transcript.jsonl").read_text().splitlines()]
    assert any(code and code.strip() in (folder / "verifier.py").read_text() for code in replies)
