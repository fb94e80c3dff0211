"""Rules that do not always apply, sentences that a model judges, and many rules under one name."""

import json
import pickle
import re
import runpy

import pytest

import selfverify
from conftest import Scripted, cli, lines, write
from rule_files import (
    ASKED_FIRST,
    CAREFUL,
    CHATTY,
    HASTY,
    LOOKS_FIRST,
    POLITE,
    TRANSCRIPTS,
    adopted,
    make_policy,
    make_set,
    read_lines,
)
from selfverify.specs.sets import Use, instruction_key


def counts(rate):
    return rate.passed, rate.failed, rate.errors, rate.not_applicable


def test_a_record_that_a_rule_does_not_apply_to_counts_neither_way():
    adopted("looks_first", ASKED_FIRST, LOOKS_FIRST, TRANSCRIPTS)
    path, rule = write("a.jsonl", lines(*TRANSCRIPTS)), selfverify.load("looks_first")
    outcomes = ["passed", "failed", "not_applicable", "not_applicable"]
    for reasons in (True, False):
        assert [verdict.outcome for verdict in rule.batch(TRANSCRIPTS, reasons=reasons)] == outcomes
    assert not rule(**CHATTY)

    done = cli("score", path, "-c", "looks_first", "--json", "--out", "b.jsonl", "--fail-under", "50%")
    printed = json.loads(done.stdout)
    assert (done.returncode, printed["n"], printed["not_applicable"], printed["pass_rate"]) == (0, 4, 2, 0.5)
    assert [row["passed"] for row in read_lines("b.jsonl")] == [True, False, None, None]
    assert cli("score", path, "-c", "looks_first", "--fail-under", "51%").returncode == 1
    assert cli("score", write("c.jsonl", lines(CHATTY)), "-c", "looks_first", "--fail-under", "0").returncode == 1

    reward = selfverify.reward("looks_first")
    prompts, completions = ([each["messages"][part] for each in TRANSCRIPTS] for part in (slice(2), slice(2, None)))
    assert reward(completions, prompts=prompts) == [1, 0, None, None] and reward.errors == 0
    assert reward.compute_score("set", "Hello.") == 0
    for assertion in (selfverify.assert_passes, selfverify.assert_fails):
        with pytest.raises(AssertionError, match="does not apply"):
            assertion("looks_first", **CHATTY)
    exported = runpy.run_path(str(selfverify.export("looks_first", "own").module))["looks_first"]
    assert [exported(**record) for record in TRANSCRIPTS] == [True, False, None, None]

    labelled = [CAREFUL | {"expected": "n/a"}, HASTY | {"expected": False}, CHATTY | {"expected": "n/a"}]
    summary = selfverify.evaluate(write("d.jsonl", lines(*labelled)), constraint="looks_first", out="run")
    assert summary.settings["disagreeing_lines"] == [1] and selfverify.evaluate("run").em == summary.em


def test_a_scope_that_fails_is_an_error():
    adopted("looks_first", ASKED_FIRST, LOOKS_FIRST, TRANSCRIPTS)
    code = write("own.py", LOOKS_FIRST.replace('return bool(calls(messages, "cancel"))', "return None"))
    assert selfverify.load("looks_first", verifier=code).batch([HASTY])[0].outcome == "error"


def test_a_policy_gives_a_table_by_rule_and_the_turn_that_broke_it():
    make_policy()
    path = write("a.jsonl", lines(*TRANSCRIPTS))
    summary = selfverify.score(path, "policy", out="b.jsonl")
    looks, refunds = (summary.constraints[f"policy.{name}"] for name in ("looks_first", "one_refund"))
    assert (counts(summary), counts(looks), counts(refunds)) == ((2, 2, 0, 0), (1, 1, 0, 2), (3, 1, 0, 0))
    assert (summary.nothing_to_test, refunds.nothing_to_test) == (1, 2)
    assert (looks.first_failure.line, looks.first_failure.turn) == (2, 6) and "cancel(" in looks.first_failure.said
    (row,) = (line for line in cli("score", path, "-c", "policy").stdout.splitlines() if line.startswith("one_refund"))
    assert "75.0%" in row and "line 4, turn 3" in row

    policy = pickle.loads(pickle.dumps(selfverify.load("policy")))
    assert policy(**CAREFUL) and policy(**HASTY).parts["looks_first"].clauses[0].turn == 6
    with pytest.raises(AssertionError, match="turn 6"):
        selfverify.assert_passes("policy", **HASTY)
    exported = runpy.run_path(str(selfverify.export("policy", "own").module))["policy"]
    assert [exported(**record) for record in TRANSCRIPTS] == [True, False, True, False]


SHORT = "def short(reply, n):\n    return len(reply.split()) < n\n"
SAYS = "def says(reply, word):\n    return word in reply\n"


def test_each_row_is_held_to_its_own_instruction():
    asks = {
        "Under 3 words.": [("short", {"n": 3})],
        "Say yes and no, in under 4.": [("says", {"word": "yes"}), ("says", {"word": "no"}), ("short", {"n": 4})],
    }
    first, second = asks
    rows = [{"prompt": prompt, "reply": reply} for prompt in (*asks, "Rhyme.") for reply in ("yes no", "no no no")]
    make_set(
        "own",
        rows,
        [
            ("short", "The reply has fewer than n words.", SHORT, [{"reply": "a", "n": 2}, {"reply": "b c", "n": 1}]),
            ("says", "The reply has the word.", SAYS, [{"reply": "a", "word": "a"}, {"reply": "b", "word": "c d"}]),
        ],
        column="prompt",
        rows={instruction_key(ask): [Use(rule=r, values=v) for r, v in uses] for ask, uses in asks.items()},
    )
    summary = selfverify.score(write("a.jsonl", lines(*rows)), "own", out="b.jsonl")
    assert [row["passed"] for row in read_lines("b.jsonl")] == [True, False, True, False, False, False]
    assert counts(summary) == (2, 2, 2, 0) and "no verifier" in summary.error_causes[0].sentence
    prompts = [[{"role": "system", "content": "Obey."}, {"role": "user", "content": ask}] for ask in (first, second)]
    reward = selfverify.reward("own")
    assert reward(["no", "no", "no"], prompts=[*prompts, "Rhyme."]) == [1, 0, 0] and reward.errors == 1
    exported = runpy.run_path(str(selfverify.export("own", "out").module))["own"]
    assert [exported(**row) for row in rows[:4]] == [True, False, True, False]
    with pytest.raises(ValueError, match="no verifier"):
        exported(**rows[4])


BRIEF = f"""
LEFT_OUT = [("{POLITE}", "model", "code cannot judge a tone")]

def brief(reply):
    return len(reply.split()) < 4
"""


def by_tone(request):
    prompt = request.messages[-1].content
    answer = {"number": 1, "why": "its tone", "turn": None, "kept": "idiot" not in prompt}
    return "Yes." if "garble" in prompt else {"sentences": [answer]}


def test_a_judged_sentence_goes_to_the_model_only_after_the_code_passes():
    records = [{"reply": reply} for reply in ("Thank you", "You idiot", "Far too many words here", "garble")]
    adopted("brief", f"The reply has under 4 words. {POLITE}", BRIEF, records)
    model, path = Scripted(by_tone), write("a.jsonl", lines(*records))
    verdicts = selfverify.load("brief", model=model).batch(records)
    assert [verdict.outcome for verdict in verdicts] == ["passed", "failed", "failed", "error"]
    assert POLITE in verdicts[1].reason and len(model.requests) == 3
    assert counts(selfverify.score(path, "brief", model=model, workers=2)) == (1, 2, 1, 0)
    assert selfverify.reward("brief", model=model)(["Thank you", "You idiot"]) == [1, 0]

    for options in ({}, {"verifier": write("own.py", "def brief(reply):\n    return len(reply) < 10")}):
        assert counts(selfverify.score(path, "brief", **options)) == (0, 1, 3, 0)
    done = cli("score", path, "-c", "brief")
    assert done.returncode == 1 and done.stderr.count("--model") == 1
    for alone in (selfverify.reward, selfverify.export):
        with pytest.raises(selfverify.InputError, match="model"):
            alone("brief")


def test_a_policy_s_judged_sentences_go_to_the_model_in_one_request():
    calm = "The agent is calm."
    code = f'LEFT_OUT = [("{calm}", "model", "a tone")]\n\ndef calm(reply):\n    return "!" not in reply\n'
    records = [{"reply": reply} for reply in ("You idiot", "Far too many words here", "Far too many words here!")]
    rules = [("brief", f"The reply has under 4 words. {POLITE}", BRIEF), ("calm", f"It never shouts. {calm}", code)]
    make_set("tone", records, [(*rule, records) for rule in rules])

    def impolite(request):
        asked = re.findall(r"^(\d)\. (.*)", request.messages[-1].content, re.MULTILINE)
        return {"sentences": [{"number": n, "why": "", "turn": None, "kept": text != POLITE} for n, text in asked]}

    verdicts = selfverify.load("tone", model=(model := Scripted(impolite))).batch(records)
    assert [[part.passed for part in verdict.parts.values()] for verdict in verdicts] == [
        [False, True],
        [False, True],
        [False, False],
    ]
    assert POLITE in verdicts[0].reason and len(model.requests) == 2


def test_eval_and_verify_take_a_policy():
    make_policy()
    labelled = [record | {"expected": True} for record in TRANSCRIPTS]
    path = write("a.jsonl", lines(*labelled))
    assert selfverify.evaluate(path, constraint="policy").settings["disagreeing_lines"] == [2, 4]
    printed = cli("verify", path, "-c", "policy").stdout.splitlines()
    assert [json.loads(line)["answer"] for line in printed] == [True, False, True, False]


def test_inspect_leaves_out_a_sample_that_the_rule_does_not_apply_to(monkeypatch, tmp_path):
    inspect_ai = pytest.importorskip("inspect_ai")
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ModelOutput
    from inspect_ai.solver import solver

    from selfverify.integrations.inspect import rule_scorer

    @solver
    def echo():
        async def solve(state, generate):
            state.output = ModelOutput.from_content("none", state.input_text)
            return state

        return solve

    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    code = "def rule_applies(reply):\n    return '?' in reply\n\n"
    code += "def asks(reply):\n    return '?' not in reply or len(reply) < 6\n"
    replies = ["Why?", "Why ever not?", "Fine."]
    adopted("asks", "A question is short.", code, [{"reply": reply} for reply in replies])
    task = inspect_ai.Task([Sample(input=reply) for reply in replies], solver=echo(), scorer=rule_scorer("asks"))
    (log,) = inspect_ai.eval(task, model="none", display="none")
    metrics = {name: metric.value for score in log.results.scores for name, metric in score.metrics.items()}
    assert (metrics["accuracy"], metrics["error_rate"]) == (0.5, 0)
