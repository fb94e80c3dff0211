"""The verifiers that ship in generated/."""

import json

import pytest

import selfverify
from conftest import ROOT
from selfverify.specs import load_spec


@pytest.mark.parametrize("name", sorted(path.name for path in (ROOT / "generated").iterdir() if path.is_dir()))
def test_each_committed_winner_is_current_unedited_and_passes(name):
    result = selfverify.retest(name, root=ROOT, seed=7)
    assert result.passed, result.verdict.failure
    folder = ROOT / "generated" / name
    origin = json.loads((folder / "lock.json").read_text())["origin"]
    assert origin["model"].startswith("HuggingFaceTB/") and not origin["edited"]
    records = map(json.loads, (folder / "transcript.jsonl").read_text().splitlines())
    written = {
        record["rule"]
        for record in records
        if record.get("code") and record["code"] in (folder / "verifier.py").read_text()
    }
    assert written >= set(load_spec(name).rules)
