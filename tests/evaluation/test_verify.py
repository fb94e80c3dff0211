import json
import subprocess
import sys

import pytest

from conftest import ROOT, case, cli, fact, lines, shared, write
from selfverify import Verifiers, evaluate


@pytest.fixture
def verify():
    with Verifiers() as verifiers:
        yield verifiers.verify


def test_the_spouse_case_of_the_qaap_paper(verify):
    """Figure 3 of Zhu et al. (2023): the model remembers a wife whom no document knows."""

    def wife(name, start, end):
        return {
            "subject": "Arnulf Øverland",
            "relation": "spouse",
            "object": name,
            "time": {"start": start, "end": end},
        }

    document = (
        "His first marriage, to Hildur Arntzen, lasted from 1918 to 1939. Bartholine Eufemia Leganger became his "
        "wife in 1940; the divorce came in 1945, and that June he wed Margrete Aamot Øverland."
    )
    wives = [
        wife("Hildur Arntzen", "1918", "1939"),
        wife("Bartholine Eufemia Leganger", "1940", "1945"),
        wife("Margrete Aamot Øverland", "1945-06", None),
    ]
    remembered = {
        "source": "model",
        "text": "Berit Ås was his wife, 1945 to 1968.",
        "facts": [wife("Berit Ås", "1945", "1968")],
    }
    passages = [remembered, {"source": "document", "text": document, "facts": wives}]
    result = verify(case([], query=wife(None, "1944-05", "1944-06"), passages=passages))
    assert (result.status, result.answers) == ("verified", ("Bartholine Eufemia Leganger",))
    assert [(gone.fact["object"], gone.condition) for gone in result.dropped] == [("Berit Ås", "corroborated")]


@pytest.mark.parametrize(
    ("facts", "status", "answers"),
    [
        ([fact("Ada", "1990", "1995"), fact("Bo", "1994", "1994"), fact("bo ", "1993")], "verified", ("Bo", "Ada")),
        ([fact("Bo", "1990", "1995"), fact("Ada", "1990", "1995")], "ambiguous", ("Ada", "Bo")),
        ([fact("Ada")], "unverified", ("Ada",)),
        ([fact("Ada", "1995")], "none", ()),
        ([fact("Ada", "1995", "1990"), fact(" "), fact("BOREL LABS", "1994")], "none", ()),
        ([fact("Ada", "1990", "1994"), fact("Bo", "1994")], "verified", ("Bo", "Ada")),
        ([], "none", ()),
    ],
)
def test_statuses_whatever_the_order(verify, facts, status, answers):
    for ordered in (facts, facts[::-1]):
        result = verify(case(ordered))
        assert (result.status, result.answers, result.answer) == (status, answers, answers[0] if answers else None)


def test_one_ungrounded_date_is_blanked_and_said(verify):
    result = verify(case([fact("Ada", "1990", "1995")], text="Ada began in 1990."))
    assert (result.status, result.answer) == ("unverified", "Ada") and "end (1995)" in result.evidence[0].note
    assert verify(case([fact("Ada", "1990", "1992")], text="Ada began in 1990.")).status == "none"
    assert verify(case([fact("Ada", "1990", "1995")], text="No. 11990")).dropped[0].condition == "start_mentioned"


@pytest.mark.parametrize(
    ("quote", "status"), [("ADA  from 1990", "verified"), ("Ada led", "unverified"), ("from 1990", "unverified")]
)
def test_a_quote_must_be_in_the_passage_and_hold_the_answer(verify, quote, status):
    given = case([fact("Ada", "1990", quote=quote)], text="Ada from 1990.")
    given["passages"][0] |= {"id": "p1", "meta": {"page": 3}}
    result = verify(given)
    assert (result.status, result.evidence[0].quote, result.evidence[0].id, result.evidence[0].meta) == (
        status,
        quote,
        "p1",
        {"page": 3},
    )


@pytest.mark.parametrize(
    ("checks", "answers"),
    [("all", ()), ("grounding", ("Memory",)), ("corroboration", ("Invented",)), ("none", ("Invented", "Memory"))],
)
def test_each_half_of_check_can_be_switched_off(checks, answers):
    given = case([fact("Invented", "1994", "1994")], text="No dates.")
    given["passages"].append({"source": "model", "text": "1990", "facts": [fact("Memory", "1990")]})
    with Verifiers(checks=checks) as verifiers:
        assert verifiers.verify(given).answers == answers


def test_bad_records_are_named_and_the_others_run():
    good = case([fact("Ada", "1990")])
    bad = {
        "passages[0].facts[0].time.ends": case([fact("Ada", time={"start": "1990", "ends": "1995"})]),
        "passages[0].facts[0].time.start": case([fact("Ada", "03/04/1990")]),
        "passages[0].facts[0].object": case([fact(7, "1990")]),
        "query.time": case([], "1995", "1990"),
        "query.subject": good | {"query": {"time": {}}},
        "answer_key": good | {"answer_key": "relation"},
        "constraint": good | {"constraint": "text"},
        "colour": good | {"colour": "red"},
    }
    text = (
        lines(good, *bad.values()).encode()
        + b'{"id": \n\n[1]\n{"id": "\xff"}\n{"id": 1, "id": 2}\n'
        + lines(good).encode()
    )
    done = cli("verify", write("cases.jsonl", text))
    results = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.returncode == 1
    assert [result["status"] for result in results] == ["verified", *["error"] * 12, "verified"]
    assert (results[-1]["line"], results[-1]["id"], results[-1]["version"]) == (15, "q", 1)
    for line, (field, result) in enumerate(zip(bad, results[1:], strict=False), 2):
        assert result["error"].startswith(f"cases.jsonl:{line}: {field}:") and result["error"] in done.stderr


@pytest.mark.parametrize(
    "save",
    [
        lambda record: "\ufeff\r\n" + json.dumps(record) + "\r\n\r\n",
        lambda record: json.dumps(record, indent=2),
        lambda record: json.dumps([record], indent=2),
        lambda record: json.dumps([record]),
        lambda record: json.dumps(record | {"constraint": "Time", "answer_key": "OBJECT"}).replace('"1990"', "1990"),
    ],
)
def test_files_as_people_save_them(save):
    with Verifiers() as verifiers:
        assert [
            result.answer for result in verifiers.verify_file(write("c.json", save(case([fact("Åda", "1990")]))))
        ] == ["Åda"]


def test_an_unknown_constraint_lists_the_known_ones(verify):
    assert "Known: as_of" in verify(case([]) | {"constraint": "../time"}).error


def test_an_oversized_record_is_refused_alone():
    with Verifiers() as verifiers:
        first, second = verifiers.verify_file(write("c.jsonl", lines(case([], text="x" * (9 << 20)), case([]))))
    assert "limit" in first.error and (second.line, second.status) == (2, "none")


@pytest.mark.parametrize(
    "arguments", [["missing.jsonl"], ["utf16.jsonl"], ["."], ["utf16.jsonl", "--verifier", "no.py"]]
)
def test_an_unreadable_file_exits_2(arguments):
    write("utf16.jsonl", lines(case([])).encode("utf-16"))
    assert cli("verify", *arguments).returncode == 2


@pytest.mark.parametrize("body", ["return 2", "return 1 / 0", "return 'yes'"])
def test_a_failing_verifier_is_an_error_never_a_pass(body):
    path = write("v.py", f"def check(*a):\n    return True\ndef match(q, f):\n    {body}")
    with Verifiers(verifier=path) as verifiers:
        result = verifiers.verify(case([fact("Ada", "1990")]))
    assert (result.status, result.answer) == ("error", None)


def test_text_cannot_steer_the_terminal():
    done = cli("verify", "-", "--table", stdin=lines(case([fact("\x1b[2J[bold]Ada", "1990")])))
    assert "\x1b" not in done.stdout and "[bold]Ada" in done.stdout


def test_using_a_winner_imports_neither_hypothesis_nor_the_model_stack():
    script = f"""import sys, selfverify
assert selfverify.evaluate({str(ROOT / "examples/time.jsonl")!r}).em == 100
print(sorted({{"hypothesis", "openai", "xllamacpp", "jinja2", "numpy", "pint"}} & set(sys.modules)))"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"


@pytest.mark.parametrize("name", ["tempreason-l2", "tempreason-l3", "timeqa-hard"])
def test_public_cases_score_alike_with_the_winner_and_the_reference(name):
    path = shared(f"cases/{name}.jsonl")
    with Verifiers() as generated, Verifiers(verifier="reference") as reference:
        ours, theirs = ([(r.answers, r.status) for r in v.verify_file(path)] for v in (generated, reference))
    assert ours == theirs and "error" not in {status for _, status in ours}


@pytest.mark.parametrize("name", ["tempreason-l2", "tempreason-l3"])
def test_where_the_facts_are_a_data_sets_own_every_miss_is_a_tie(name):
    missed = []
    evaluate(shared(f"cases/{name}.jsonl"), progress=lambda rows: missed.extend(row for row in rows if not row.em))
    assert all(row.result.status == "ambiguous" and set(row.gold) & set(row.result.answers) for row in missed)
