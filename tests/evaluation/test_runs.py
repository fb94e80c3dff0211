"""Runs over a plain spec's flat records, and what a long run must survive."""

import json
from pathlib import Path

import pytest

from conftest import Scripted, case, cli, fact, lines, write
from scripted_readers import QUESTION, reader, served
from selfverify import InputError, Verifiers, connect, evaluate, load, new_spec, write_report
from selfverify.llm import Reply
from selfverify.report import answers as view

CODE = """
from datetime import date
def late(due, days):
    return due < date(2024, 1, 1) and days > 30
def rule_clauses(due, days):
    return [("due before 2024", due < date(2024, 1, 1), ""), ("over 30 days", days > 30, f"{days} days")]
"""
LABELLED = [
    {"due": "2023-05-01", "days": 31, "expected": True},
    {"due": "2023-05-01", "days": 30, "expected": False},
    {"due": "2024-05-01", "days": 40, "expected": False},
    {"due": "2023-06-01", "days": 50, "expected": True},
]


def plain(name, records, code, **more):
    new_spec(
        name,
        rule="It is late if it was due before 2024 and is over 30 days old.",
        examples=write("e.jsonl", lines(*records)),
        **more,
    )
    return {"constraint": name, "verifier": write("code.py", code)}


@pytest.fixture
def late():
    return plain("late", LABELLED, CODE)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("r.jsonl", lines(*LABELLED[:3], LABELLED[3] | {"expected": False, "note": "x"})),
        ("r.json", json.dumps([*LABELLED[:3], LABELLED[3] | {"expected": "no"}], indent=1)),
        (
            "r.csv",
            "\ufeffBills\r\n\r\nDays;Due;Expected\r\n31;2023-05-01;TRUE\r\n30;2023-05-01;no\r\n;;\r\n40;2024-05-01;0\r\n50;2023-06-01;false",
        ),
        ("r.tsv", "due\tdays\texpected\n2023-05-01\t31\t1\n2023-05-01\t30\t0\n2024-05-01\t40\t0\n2023-06-01\t50\t0\n"),
    ],
)
def test_flat_records_are_scored_verified_and_kept(late, name, content):
    summary = evaluate(write(name, content), out="run", **late)
    assert (summary.n, summary.em, summary.errors) == (4, 75, 0)
    assert "3 of 4" in view.summary(summary) and len(summary.settings["disagreeing_lines"]) == 1
    assert evaluate("run", verifier="code.py").em == 75 and write_report("run").exists()
    assert evaluate("run/cases.jsonl", **late).em == 75
    with Verifiers(**late) as verifiers:
        assert [result.answer for result in verifiers.verify_file(name)] == [True, False, False, True]


def test_a_false_rule_scores_below_1_and_says_why(late):
    with Verifiers(**late) as verifiers:
        result = verifiers.verify(LABELLED[1])
    assert (result.answer, result.score, result.reason) == (False, 0.5, "over 30 days (30 days)")


def test_unlabelled_rows_are_named_and_bad_ones_are_errors(late):
    bare = {"due": "2023-05-01", "days": 31}
    write(
        "r.jsonl",
        lines(LABELLED[0], bare, bare | {"expected": ""}, LABELLED[0] | {"days": "many"}, bare | {"expected": "hm"}),
    )
    done = cli("eval", "r.jsonl", "-c", "late", "--verifier", "code.py", "--json")
    summary = json.loads(done.stdout)
    assert (done.returncode, summary["n"], summary["errors"], summary["em"]) == (1, 3, 2, 33.33)
    assert all(said in done.stderr for said in ("lines 2, 3", "r.jsonl:4: days:", "r.jsonl:5: expected:"))
    with pytest.raises(InputError, match="selfverify score"):
        evaluate(write("r.jsonl", lines(bare)), **late)


@pytest.mark.parametrize("field", ["args", "id", "constraint", "question", "query", "passages"])
def test_a_field_may_have_the_name_of_a_cases_key(field):
    records = [{field: ["a"] * n, "expected": n > 1} for n in range(1, 4)]
    options = plain("long", records, f"def long({field}):\n    return len({field}) > 1")
    assert evaluate(write("r.jsonl", lines(*records)), **options).em == 100


def test_a_case_with_args_says_how_to_write_the_record(late):
    with Verifiers(verifier=late["verifier"]) as verifiers:
        assert "--constraint" in verifiers.verify({"constraint": "late", "args": ["2023-05-01", 31]}).error


def test_numbers_compare_as_numbers_under_the_specs_own_label():
    options = plain(
        "half", [{"n": n, "gold": n / 2} for n in (1, 4, 9)], "def half(n):\n    return n / 2", label="gold"
    )
    assert evaluate(write("r.csv", "n,gold\n4,2\n9,4.50\n9,45\n-10,5\n"), **options).em == 50


def test_a_date_inside_a_union_arrives_as_a_date():
    rule = "## is_day(when: date | int) -> bool\nWhether it is a date.\n- is_day(1) == False\n"
    write("specs/day/spec.md", f"---\nformat: 1\nentry: is_day\n---\n{rule}")
    code = write("code.py", "from datetime import date\ndef is_day(when):\n    return isinstance(when, date)")
    with load("day", verifier=code) as is_day:
        assert [is_day.value(when=when) for when in ("2024-03-01", 20_000)] == [True, False]


def test_saved_work_follows_what_a_retriever_returns():
    path, model = write("q.jsonl", lines({"question": QUESTION, "answer": "Lena Voss"})), reader()

    def em(name):
        return evaluate(path, model, constraint="time", retriever=lambda _: [f"{name} led from 1990 to 1995."]).em

    assert (em("Lena Voss"), em("Omar Haddad")) == (100, 0)
    model.requests.clear()
    assert em("Lena Voss") == 100 and not model.requests


def test_an_emptied_reply_is_not_kept_as_finished_work():
    class Emptied(Scripted):
        def complete(self, request):
            return [Reply(text="", problem="was empty")]

    path = write("q.jsonl", lines({"question": "How many?", "context": "Some.", "answer": 5}))
    assert evaluate(path, Emptied(None), methods=["program"]).errors == 1
    assert evaluate(path, Scripted(lambda _: "def solution():\n    return 5"), methods=["program"]).em == 100


def test_half_an_emoji_costs_no_row(server):
    half = "\ud83d"
    text = f"Lena Voss {half} led from 1990 to 1995."
    rows = [
        {"id": half, "question": f"{QUESTION} {half}", "context": text, "answer": ["Lena Voss", half], "type": half},
        case(
            [fact(f"Ada {half}", "1990", quote=half)],
            text=f"Ada {half} 1990",
            answers=[f"Ada {half}"],
            id=half,
            question=half,
        ),
    ]
    server.play = [served]
    with connect("m", base_url=server.url) as model:
        options = {"constraint": "time", "extract": "sentence", "methods": ["pipeline", "direct"]}
        summary = evaluate(write("q.jsonl", lines(*rows)), model, out="run", **options)
    assert summary.baselines["direct"].errors == 0
    assert (summary.n, summary.em) == (2, 100) and write_report("run").exists()
    assert json.loads(cli("eval", "run", "--json").stdout)["em"] == 100


def test_a_legal_case_gives_a_row_that_can_be_read_back():
    quote = "Ada led from 1990, " + "é" * 2_500_000
    given = case([fact("Ada", "1990", quote=quote)], text=quote, answers=["Ada"])
    assert evaluate(write("c.jsonl", json.dumps(given, ensure_ascii=False)), out="run").em == 100
    assert len(Path("run/results.jsonl").read_text()) > 8 << 20
    assert evaluate("run").em == evaluate("run/cases.jsonl").em == 100 and write_report("run").exists()


def test_a_cut_results_file_is_refused():
    evaluate(write("c.jsonl", lines(*[case([], answers=[])] * 10)), out="run")
    write(path := Path("run/results.jsonl"), "".join(path.read_text().splitlines(keepends=True)[:4]))
    for read in (evaluate, write_report):
        with pytest.raises(InputError, match="holds 4 rows, but the run wrote 10"):
            read("run")
