"""Rewards, Inspect, pytest and export."""

import json
import pickle
import runpy
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import selfverify
from conftest import ROOT, cli, write
from rule_files import GOOD, LATE, REFUND, TOO_LATE, make

EXAMPLES = ROOT / "examples/scoring"
DAY = {"columns": {"requested": "completion"}}


def said(text):
    return [{"role": "assistant", "content": text}]


def test_a_reward_as_trl_calls_it(caplog):
    reward, metrics, extras = selfverify.reward("cites", error_reward=-1, **make("cites")), {}, {}
    completions = [
        '["a"]',
        said('["b"]'),
        "[" * 5000,
        said(None),
        [*said("x"), {"role": "tool", "content": ""}, *said('["a"]')],
    ]
    rewards = reward(
        prompts=["Cite it."] * 5,
        completions=completions,
        completion_ids=[[1]] * 5,
        source=["a"] * 5,
        reply=["a reference reply"] * 5,
        trainer_state=object(),
        log_metric=metrics.__setitem__,
        log_extra=extras.__setitem__,
    )
    assert rewards == [1, 0, -1, 0, 1] and {type(reward) for reward in rewards} == {float}
    assert (reward.__name__, reward.completions, reward.errors) == ("cites", 5, 1) and len(caplog.records) == 1
    assert metrics == {"rewards/cites/pass_rate": 0.4, "rewards/cites/error_rate": 0.2}
    assert "RecursionError" in extras["cites_verdict"][2]
    assert pickle.loads(pickle.dumps(reward))(completions[:3], source=["b"] * 3) == [0, 1, -1]
    assert reward([]) == []


def test_a_completion_that_never_ends_the_code_costs_only_its_own_reward():
    make("short")
    code = write("own.py", "def short(reply, n):\n    while reply == 'loop':\n        pass\n    return True\n")
    reward = selfverify.reward("short", values={"n": 1}, error_reward=None, verifier=code)
    assert reward(["a", "loop", "b"]) == [1, None, 1] and "time limit" in reward.last_error


def test_what_a_reward_is_based_on():
    options = make("refund", "covers", "price", "short")
    late = {"delivered": [TOO_LATE["delivered"]] * 2, "items": [TOO_LATE["items"]] * 2}
    for basis, rewards in [("score", [0.5, 0]), ("passed", [0, 0])]:
        assert selfverify.reward("refund", basis=basis, **DAY, **options)(["2024-04-01", "soon"], **late) == rewards
    assert selfverify.reward("covers", basis="score", **options)(["a"], words=[["a", "b"]]) == [0.5]
    assert selfverify.reward(["covers", "short"], basis="score", **options)(["a"], words=[["a", "b"]], n=[2]) == [0.75]
    assert selfverify.reward("price", basis="value", **options)(["a b"]) == [3]
    assert selfverify.reward("price", **options)(["a b", "a"], expected=[3, 3]) == [1, 0]
    for basis in ("value", "scores"):
        with pytest.raises(selfverify.InputError):
            selfverify.reward("short", basis=basis, **options)


def test_which_field_receives_the_completion():
    options = make("quotes", "short")
    with pytest.raises(selfverify.InputError, match="Say which field"):
        selfverify.reward("quotes", **options).compute_score("set", "a", "a reference", {"text": "a b"})
    chosen = selfverify.reward("quotes", columns={"summary": "completion"}, **options)
    assert chosen(["a", "c"], text=["a b"] * 2) == [1, 0]
    from_prompt = selfverify.reward("quotes", columns={"text": "prompt"}, **options)
    assert from_prompt(completions=["a"], prompts=[[{"role": "user", "content": "a b"}]]) == [1]
    with pytest.raises(selfverify.InputError, match=r"needs n\. The data has: limit"):
        selfverify.reward("short", **options)(["a"], limit=[2])
    with pytest.raises(selfverify.InputError, match="n: expected a list of 2"):
        selfverify.reward("short", **options)(["a", "b"], n=[2])


def test_a_reward_as_verl_calls_it():
    reward = selfverify.reward("short", **make("short"))
    for truth, extra in [(3, None), ("3", {"index": 0}), ({"n": 3}, {}), ('{"n": 3}', None), ("", {"n": 3})]:
        given = {"data_source": "set", "ground_truth": truth, "extra_info": extra, "reward_router_address": None}
        assert [reward.compute_score(solution_str=text, **given) for text in ("a b", "a b c")] == [1, 0]
    assert reward.compute_score("set", "a", 2, details=True) == {"score": 1, "acc": 1, "error": 0}
    with pytest.raises(selfverify.InputError, match="needs items"):
        given = '{"delivered": null}'
        selfverify.reward("refund", columns={"requested": "completion"}, **make("refund")).compute_score("", "", given)
    batch = {"data_sources": ["set"] * 2, "ground_truths": [2, 1], "extra_infos": [{}, {}]}
    assert reward.compute_score(solution_strs=["a", "a"], **batch) == [1, 0]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda n: reward.compute_score("set", "a", n), [1, 2] * 20)) == [0, 1] * 20


def metrics(log):
    """Those of each scorer. Inspect lists the ones that are taken over all epochs apart."""
    by_scorer = {}
    for score in log.results.scores:
        by_scorer.setdefault(score.name, {}).update({name.split("/")[-1]: m.value for name, m in score.metrics.items()})
    return list(by_scorer.values())


def test_a_real_inspect_run(monkeypatch, tmp_path):
    inspect_ai = pytest.importorskip("inspect_ai")
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ModelOutput, ModelUsage, get_model

    from selfverify.integrations.inspect import rule_scorer

    def answer(messages, *others):
        output = ModelOutput.from_content(
            "mockllm", "- Rinse\n- Wipe" if "bullets" in messages[-1].text else messages[-1].text
        )
        output.usage = ModelUsage()  # or Inspect would download a tokenizer to count
        return output

    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    options = {"verifier": str(make("refund", "short")["verifier"].resolve())}
    known = {key: GOOD[key] for key in ("delivered", "items")}
    days = [Sample(input=day, metadata=known) for day in ("2024-03-31", "2024-04-01", "never", "2024-03-02")]
    tasks = [
        inspect_ai.Task(
            days,
            name="days",
            scorer=[rule_scorer("refund", partial_credit=credit, **DAY, **options) for credit in (False, True)],
        ),
        inspect_ai.Task(
            [Sample(input="a b", target=n) for n in ("2", ["1", "3"])],
            name="words",
            scorer=rule_scorer("short", **options),
        ),
        runpy.run_path(EXAMPLES / "inspect_task.py")["tidy_lists"](),
    ]
    logs = inspect_ai.eval(
        tasks, model=get_model("mockllm/model", custom_outputs=answer), display="none", log_dir="logs"
    )
    assert [log.status for log in logs] == ["success"] * 3
    assert [(each["accuracy"], each["error_rate"]) for log in logs for each in metrics(log)] == [
        (0.5, 0.25),
        (0.625, 0.25),
        (0.5, 0),
        (0.5, 0),
    ]
    explanations = [next(iter(sample.scores.values())).explanation for sample in logs[0].samples]
    assert explanations[1] == f"{LATE} (requested 31 days after delivery)" and "expected date" in explanations[2]


def test_inspect_counts_the_errors_of_every_epoch_and_scores_a_log_again(monkeypatch, tmp_path):
    inspect_ai = pytest.importorskip("inspect_ai")
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ModelOutput, ModelUsage, get_model

    from selfverify.integrations.inspect import rule_scorer

    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    outputs = [ModelOutput.from_content("mockllm", text) for text in ('["a"]', "not JSON", "nor this", "")]
    for output in outputs:
        output.usage = ModelUsage()
    task = inspect_ai.Task([Sample(input="Cite.", target="a")], scorer=rule_scorer("cites", **make("cites")), epochs=4)
    model = get_model("mockllm/model", custom_outputs=outputs)
    (log,) = inspect_ai.eval(task, model=model, display="none", log_dir="logs", max_samples=1)

    assert metrics(log)[0].items() >= {"accuracy": 0.25, "error_rate": 0.5}.items()
    command = [sys.executable, "-m", "inspect_ai._cli.main", "score", log.location, "--overwrite", "--action=overwrite"]
    done = subprocess.run([*command, "--display=none"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert metrics(inspect_ai.log.read_eval_log(log.location)) == metrics(log)


def test_the_scorer_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "inspect_ai.scorer", None)
    with pytest.raises(ImportError, match=r"\[inspect\]"):
        runpy.run_path(ROOT / "selfverify/integrations/inspect.py")


def test_an_error_satisfies_neither_assertion():
    cites = selfverify.load("cites", **make("cites"))
    for assertion in (selfverify.assert_passes, selfverify.assert_fails):
        with pytest.raises(selfverify.VerifierError):
            assertion(cites, "not JSON", "a")
    with pytest.raises(AssertionError, match="is met, but should not be"):
        selfverify.assert_fails(cites, '["a"]', "a")


def run_pytest(*paths):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "--disable-plugin-autoload", *paths]
    return subprocess.run(command, capture_output=True, text=True).stdout


def test_pytest_prints_the_failed_sentence_and_an_export_stands_alone():
    make("refund")
    assert selfverify.adopt(REFUND, "refund", author='a """tester\\').passed
    write("test_mine.py", f"import selfverify\ndef test_it():\n    selfverify.assert_passes('refund', **{TOO_LATE})\n")
    printed = run_pytest("test_mine.py")
    assert f'"refund" is not met: {LATE} (requested 31 days after delivery)' in printed
    assert "requested = '2024-04-01'" in printed and "assertions.py" not in printed

    assert json.loads(cli("export", "-c", "refund", "--out", "own", "--json").stdout)["records"] == 4
    alone = subprocess.run([sys.executable, "-I", "-S", "own/refund.py"], capture_output=True)
    assert (alone.returncode, alone.stderr) == (0, b"")
    module = Path("own/refund.py")
    module.write_text(module.read_text().replace("<= 30", "<= 31"))
    assert "1 failed, 3 passed" in run_pytest("own")
    with pytest.raises(selfverify.InputError, match="already there"):
        selfverify.export("refund", "own")
    assert "<= 30" in selfverify.export("refund", "own", force=True).module.read_text()


def test_a_released_winner_is_exported():
    exported = selfverify.export("bullets", root=ROOT / "tests/released/stored")
    assert "Do not edit" not in exported.module.read_text()
    assert f"{exported.records + 2} passed" in run_pytest(exported.tests, EXAMPLES / "test_with_pytest.py")


def test_the_examples_print_what_they_should(capsys):
    for name in ("call_from_python", "verl_reward"):
        runpy.run_path(EXAMPLES / f"{name}.py", run_name="__main__")
    printed = [line.split()[0] for line in capsys.readouterr().out.splitlines()]
    assert printed == ["False", "passed", "failed:", "error:", "1.0"]
