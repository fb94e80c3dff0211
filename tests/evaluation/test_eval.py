import gzip
import json
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from conftest import Scripted, case, cli, fact, lines, shared, write
from scripted_readers import QUESTIONS, reader, served
from selfverify import InputError, evaluate
from selfverify.evaluation.datasets import read_items
from selfverify.evaluation.metrics import exact_match, f1


@pytest.mark.parametrize(
    ("answer", "gold", "em", "score"),
    [
        ("The F.C. Bayern", ["x", "fc bayern"], True, 1),
        ("Bayern", ["FC Bayern"], False, 2 / 3),
        (None, [], True, 1),
        ("x", [], False, 0),
        (None, ["x"], False, 0),
    ],
)
def test_metrics(answer, gold, em, score):
    assert (exact_match(answer, gold), f1(answer, gold)) == (em, pytest.approx(score))


def test_errors_stay_in_n_and_never_score():
    right, empty = case([fact("Ada", "1990")], answers=["Ada"], meta={"type": "a"}), case([], answers=[])
    done = cli("eval", write("c.jsonl", lines(right, empty, empty | {"typo": 1}, case([])) + "{\n"), "--json")
    summary = json.loads(done.stdout)
    assert (done.returncode, summary["n"], summary["em"], summary["f1"], summary["errors"]) == (1, 5, 40, 40, 3)
    assert summary["em_interval"] == [11.76, 76.93] and summary["verified"]["n"] == summary["by_type"]["a"]["n"] == 1


@pytest.mark.parametrize(
    ("name", "count", "gold"),
    [
        ("timeqa/human_train.hard.json.gzip", 1171, "George Peter"),
        ("timebench/timeqa_hard.jsonl", 223, "Holton-Arms School"),
        ("tempquestions/TempQuestions.json", 1271, "Lyle Lovett"),
        ("tempquestions/qaap-explicit.jsonl", 297, "Joseph Stalin"),
        ("timequestions/dev.json", 3236, "Snow White and the Seven Dwarfs"),
        ("menatqa/MenatQA.json", 999, None),
    ],
)
def test_public_data_sets(name, count, gold):
    items = list(read_items(shared(f"data/{name}")))
    assert len(items) == count and not [item.problem for item in items if item.problem]
    assert gold is None or items[0].gold == (gold,)
    assert not [item for item in items if {"", "unanswerable"} & set(item.gold) or "Odinal" in item.types]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.csv", 'question,answer\n"Who, then?",A|B\n'),
        ("q.CSV", "\ufeffMy questions\r\n\r\n Question ;Gold Answer;\r\n;;\r\nWho, then?; A | B ;\r\n"),
        ("q.tsv", "answers\tquestion\nA|B\tWho, then?"),
        ("q.json", '[\n {"Question": "Who, then?",\n "text_answers": {"text": ["A", "B"]}}\n]'),
        ("q.jsonl.gz", gzip.compress(b'{"question": "Who, then?", "targets": ["A", "B"]}', mtime=0)),
    ],
)
def test_the_users_own_questions(name, content):
    assert [(item.question, item.gold) for item in read_items(write(name, content))] == [("Who, then?", ("A", "B"))]


def test_a_bad_row_is_named():
    items = list(read_items(write("q.csv", "question,answer\nWho, then?,A\nWho?\nWho?,A\n")))
    assert [(item.line, (item.problem or "")[:10]) for item in items] == [(2, "more cells"), (3, "answer: mi"), (4, "")]
    with pytest.raises(InputError, match="header"):
        list(read_items(write("q.csv", "a,b\n")))


def test_baselines_are_paired_and_a_run_is_rescored_with_no_model():
    steps = {"search": "lookup", "lookup": "finish"}

    def act(task):
        action = "search" if task.endswith("?") else steps["search" if "plants" in task else "lookup"]
        return {"thought": "", "action": action, "argument": "Omar Haddad"}

    methods = ["pipeline", "direct", "cot", "react", "model-choice"]
    summary = evaluate(write("q.jsonl", lines(*QUESTIONS) + "{\n"), reader(action=act), out="run", methods=methods)
    assert (summary.n, summary.em, summary.errors) == (5, 80, 1)
    assert {name: (b.em, b.wins, b.losses) for name, b in summary.baselines.items()} == {
        "direct": (20, 3, 0),
        "cot": (20, 3, 0),
        "react": (40, 2, 0),
        "model-choice": (20, 3, 0),
    }
    again = evaluate("run", verifier="reference")
    assert (again.n, again.em, again.errors, evaluate("run/cases.jsonl").em) == (5, 80, 1, 100)


def test_a_few_equal_scores_do_not_claim_certainty():
    summary = evaluate(write("c.jsonl", lines(*[case([], answers=[])] * 2)))
    assert summary.f1_interval == summary.em_interval == (34.24, 100)


def test_a_seed_fixes_the_sample():
    path = write("c.jsonl", lines(*(case([], id=n, answers=[]) for n in range(50))))

    def sample(limit, seed):
        seen = []
        evaluate(path, limit=limit, seed=seed, progress=lambda rows: seen.append(rows[0].result.id))
        return set(seen)

    assert sample(5, 1) < sample(9, 1) != sample(9, 2)


def test_the_same_command_resumes_after_kill_9(server):
    stuck = threading.Event()

    def hang_on_the_third(body):
        if "2 plants" in body["messages"][-1]["content"] and not stuck.is_set():
            stuck.set()
            threading.Event().wait(5)
        return served(body)

    server.play = [hang_on_the_third]
    options = ["--out", "run", "-c", "time", "--extract", "sentence", "--concurrency", "1", "--model", "m", "--json"]
    command = ["eval", str(write("q.jsonl", lines(*QUESTIONS))), *options, "--base-url", server.url]
    with subprocess.Popen([sys.executable, "-m", "selfverify", *command]) as first:
        assert stuck.wait(60)
        first.kill()
    Path("../cache/replies.sqlite").unlink()  # the run's own folder must be enough
    server.seen.clear()
    assert json.loads(cli(*command).stdout)["em"] == 100
    assert "0 plants" not in str(server.seen) and "1 plants" not in str(server.seen)
    assert [json.loads(line)["result"]["id"] for line in Path("run/results.jsonl").read_text().splitlines()] == [
        0,
        1,
        2,
        3,
    ]


def test_a_dead_endpoint_is_counted_and_tried_again(server):
    options = ["-c", "time", "--extract", "sentence", "--model", "m", "--base-url", server.url, "--json"]
    server.play = [(503, {"error": {"message": "down"}})]
    failed = cli("eval", write("q.jsonl", lines(*QUESTIONS)), *options)
    assert (failed.returncode, json.loads(failed.stdout)["errors"], json.loads(failed.stdout)["em"]) == (1, 4, 0)
    assert "q.jsonl:1:" in failed.stderr and "503: down" in failed.stderr
    server.play = [served]
    assert json.loads(cli("eval", "q.jsonl", *options).stdout)["em"] == 100


def test_gold_never_reaches_the_model():
    model = reader()
    evaluate(
        write("q.jsonl", lines(QUESTIONS[0] | {"answer": "GOLDEN"})),
        model,
        methods=["pipeline", "direct", "model-choice"],
    )
    assert model.requests and "GOLDEN" not in model.prompts


def test_out_never_replaces_the_users_own_file():
    path = write("cases.jsonl", lines(case([], answers=[])))
    with pytest.raises(InputError, match="replaced"):
        evaluate(path, Scripted(str), out=".")


@pytest.mark.parametrize(
    ("body", "em"), [("return 93 + 8 - 6 + 10", 100), ("return open('made', 'w')", 0), ("return 1 / 0", 0)]
)
def test_the_program_baseline_runs_in_the_sandbox(body, em):
    path = write("q.jsonl", lines({"question": "How many?", "context": "Some.", "answer": 105}))
    summary = evaluate(
        path, Scripted(lambda request: f"```python\ndef solution():\n    {body}\n```"), methods=["program"]
    )
    assert (summary.em, summary.errors, Path("made").exists()) == (em, 0, False)
