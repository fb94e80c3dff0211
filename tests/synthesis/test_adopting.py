"""Code from elsewhere, and the life of a lock."""

import json

import pytest

import selfverify
from conftest import case, cli, fact, lines, own_copy, write
from selfverify.runtime.replies import code_in
from selfverify.specs.sets import RuleSet, set_folder
from selfverify_sandbox.host import Health

WHOLE = "def check(q, f, k, c, e):\n    return f['price'] > 0\ndef match(q, f):\n    return float(f['price'] <= q['budget']['limit'])\n"  # noqa: E501


@pytest.mark.parametrize(
    "reply",
    [
        f"Here it is:\n\n```python\n{WHOLE}```\n\nTry:\n```python\nprint(check(1))\n```\n```\nTrue\n```",
        f"<think>```python\ndef check(): pass\n```</think>\n```Python\n{WHOLE}```",
        f"Sure, here's the code.\n\n{WHOLE}\nThis code does what you asked.",
        "1. The code:\n   ```py\n" + "".join(f"   {line}\n" for line in WHOLE.splitlines()) + "   ```",
    ],
)
def test_code_is_found_in_a_chat_reply(reply):
    assert code_in(reply) == WHOLE


def test_prompt_then_adopt_makes_a_winner(budget):
    prompt = cli("prompt", "--constraint", "budget").stdout
    assert "Zero if price is above" in prompt and 'query["budget"]["limit"]' in prompt and "SECRET_MARK" not in prompt
    assert cli("validate", write("bad.md", "No code."), "-c", "budget", "--adopt", "--author", "X").returncode == 1
    assert not budget.parents[2].joinpath("generated").exists()
    reply = write("reply.md", f"\ufeffDone:\r\n```python\r\n{WHOLE}```")
    assert cli("validate", reply, "-c", "budget", "--adopt").returncode == 2
    assert cli("validate", reply, "-c", "budget", "--adopt", "--author", "A Chat Model").returncode == 0
    entry = next(entry for entry in selfverify.inventory().specs if entry.name == "budget")
    assert (entry.state, entry.written_by) == ("ok", "A Chat Model")
    priced = case([{"object": "Tea", "price": 0}], constraint="budget", asked={"budget": 5})
    with selfverify.Verifiers() as verifiers:
        assert verifiers.verify(priced).dropped[0].condition == "check"


def test_a_stale_winner_is_refused_until_it_is_relocked(budget):
    selfverify.adopt(WHOLE, "budget", author="A")
    cases = write("c.jsonl", lines(case([{"object": "Tea", "price": 2}], constraint="budget", asked={"budget": 5})))
    code = budget.parents[2] / "generated/budget/verifier.py"
    for path in (code, budget):
        write(path, "\ufeff" + path.read_text().replace("\n", "\r\n"))
    assert cli("verify", cases).returncode == 0

    for path, edited in ((budget, False), (code, True)):
        write(path, path.read_text() + "\n# A remark\n")
        refused = cli("verify", cases)
        assert refused.returncode == 1 and path.name in refused.stderr
        assert cli(*refused.stderr.split("run: selfverify ")[1].split()).returncode == 0
        assert json.loads(cli("verify", cases).stdout)["answer"] == "Tea"
        assert json.loads(code.with_name("lock.json").read_text())["origin"]["edited"] is edited

    write(code, WHOLE.replace("<=", "<"))
    assert not selfverify.relock("budget").passed and cli("verify", cases).returncode == 1


@pytest.mark.parametrize(
    ("lock", "cause"), [("{", "cannot be read"), ('{"format": 99}', "newer"), ("[]", "cannot be read")]
)
def test_a_damaged_winner_never_falls_back_to_the_built_in_one(lock, cause):
    write(own_copy("time") / "lock.json", lock)
    with selfverify.Verifiers() as verifiers:
        assert cause in verifiers.verify(case([fact("Ada", "1990")])).error


def test_rewording_a_built_in_spec_strands_no_winner(monkeypatch, tmp_path):
    own_copy("time")
    for name in ("time", "text"):
        write(tmp_path / f"new/specs/{name}/spec.md", "reworded beyond recognition")
    monkeypatch.setattr("selfverify.specs.load.builtin_root", lambda: tmp_path / "new")
    with selfverify.Verifiers() as verifiers:
        assert verifiers.verify(case([fact("Ada", "1990")])).answer == "Ada"


def test_list_calls_no_winner_ok_if_the_sandbox_cannot_run_code(monkeypatch):
    health = Health({"process": True, "seccomp": False}, {"seccomp": "it is refused"}, ("seccomp",), "It raises.")
    monkeypatch.setattr("selfverify.runtime.listing.probe", lambda: health)
    found = selfverify.inventory()
    assert {entry.state for entry in found.specs} == {"broken", "rules only"}
    assert "seccomp did not start: it is refused" in found.sandbox_problems[0]


def test_one_verifier_never_replaces_the_rules_of_a_data_set():
    RuleSet(name="rows", kind="rows", column="prompt", folder=set_folder("rows")).save()
    with pytest.raises(selfverify.InputError, match="--rule-column prompt"):
        selfverify.adopt(WHOLE, "rows", author="A")
    with pytest.raises(selfverify.InputError, match="--rule-column prompt"):
        selfverify.synthesize("rows", None)
