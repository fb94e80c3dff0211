"""Small edits of a small model's near misses."""

import pytest

import selfverify
from conftest import Scripted, lines, write
from selfverify import SynthesisError, new_spec, synthesize
from selfverify.specs import load_spec
from selfverify.synthesis.small.mending import mend

RULE = "The note is signed if its last word is the name, in any letter case."
NOTES = ["Yours, Ada", "ada", "thanks ADA", "Bye now aDa", "from Ada", "Ada wrote", "Bo", "Ada and Bo", "x", "Canada"]


@pytest.fixture(autouse=True)
def few_draws(scratch, monkeypatch):
    monkeypatch.setattr("selfverify.validation.suite.DRAWS", 20)


def signed(notes=NOTES):
    records = ({"note": note, "name": "Ada", "expected": note.lower().split()[-1] == "ada"} for note in notes)
    new_spec("signed", rule=RULE, examples=write("notes.jsonl", lines(*records)))
    return load_spec("signed")


def code(body):
    return f"def signed(note, name):\n    return {body}"


def test_a_near_miss_is_mended_and_the_lock_says_so():
    signed()
    model = Scripted(lambda request: code("note.split()[-1:] == [name]"), profile="small")
    winner = synthesize("signed", model)
    assert len(model.requests) == 1 and "mended by selfverify" in str(winner.lock.origin)
    assert winner.lock.evidence == "examples" and winner.lock.tested.labels.held_out == 0
    assert any("name.lower()` was put first" in warning for warning in winner.lock.tested.warnings)
    with selfverify.load("signed") as verifier:
        assert verifier(note="love, BO", name="Bo") and not verifier(note="Bo left", name="Bo")
    assert "mended by selfverify" in selfverify.write_report("signed").read_text()


def test_two_slips_are_mended_and_broken_code_is_passed_over():
    samples = ["def signed(", code("open('x')"), code("note.split()[0] == name")]
    mended = mend(samples, signed().entry_rule)
    assert mended and all(len(found.edits) == 2 for found in mended)


@pytest.mark.parametrize(
    ("notes", "small", "repair"), [(NOTES[:9], True, True), (NOTES, False, True), (NOTES, True, False)]
)
def test_no_edit_is_made_with_few_labels_a_capable_model_or_no_repair(notes, small, repair):
    signed(notes)
    model = Scripted(lambda request: code("note.split()[-1:] == [name]"), profile="small" if small else "capable")
    with pytest.raises(SynthesisError):
        synthesize("signed", model, max_samples=3, repair=repair)


def test_a_forgotten_import_and_a_short_closing_fence_are_forgiven():
    signed()
    right = code("note.lower().split()[-1:] == [name.lower().strip(string.digits)]")
    assert right in synthesize("signed", Scripted(lambda request: f"```python\n{right}\n``", profile="small")).code
