"""What code reads in a question, or fails to, must reach the answer's status and the output."""

import json
from datetime import date

import pytest

from conftest import Scripted, cli, completion, lines, write
from selfverify import ask, evaluate

SPELLS = {
    "Ana Rell": ("Ana Rell chaired Halden Group from 1990 to December 2020.", "1990", "2020-12"),
    "Tom Ayre": ("Tom Ayre chaired Halden Group from January 2021 to 2023.", "2021-01", "2023"),
}
TEXT = " ".join(quote for quote, _, _ in SPELLS.values())


def reply(keys, spells=SPELLS):
    facts = [
        {"quote": quote, "answer": name, "time": {"start": start, "end": end}}
        for name, (quote, start, end) in spells.items()
    ]
    replies = {
        "constraints": {"constraints": ["time"]},
        "entity": {"entity": "Halden Group", "relation": "chair", "answer_key": "object", "others": []},
        "facts": {"facts": facts},
    }
    if "period" in keys:
        return replies["entity"] | {"constraints": []}
    return next((replies[key] for key in keys if key in replies), dict.fromkeys(keys))


def model(spells=SPELLS):
    return Scripted(lambda request: reply(request.json_schema["properties"], spells))


def answer(words, **options):
    docs = write("docs/notes.md", TEXT)
    return ask(
        f"Who chaired Halden Group {words}?", model(), docs=docs, today=date(2024, 6, 12), judge=False, **options
    )


@pytest.mark.parametrize(
    ("words", "name"), [("in Q3 '20", "Ana Rell"), ("in the summer of last year", "Tom Ayre"), ("in FY21", "Tom Ayre")]
)
def test_a_date_that_is_understood_gives_a_verified_answer(words, name):
    found = answer(words)
    assert (found.answer, found.status) == (name, "verified") and words in found.case.reading[0]


@pytest.mark.parametrize("words", ["at Easter 2019", "in winter 1995", "in 1995, with over 2000 workers"])
def test_what_is_not_understood_is_never_verified(words):
    found = answer(words)
    assert (found.answer, found.status) == ("Ana Rell", "unverified") and found.case.unread


def test_a_saved_run_keeps_what_was_not_understood():
    row = {"question": "Who chaired Halden Group at Easter 2019?", "answer": "Ana Rell", "passage": TEXT}
    first = evaluate(write("q.jsonl", lines(row)), model(), out="run", judge=False)
    assert [(summary.em, summary.verified.n) for summary in (first, evaluate("run"))] == [(100, 0)] * 2


def test_the_fiscal_year_reaches_eval():
    row = {"question": "Who chaired Halden Group in Q1 FY21?", "answer": "Ana Rell", "context": TEXT}
    path = write("q.jsonl", lines(row))
    assert [evaluate(path, model(), judge=False, fiscal_year_start=month).em for month in (4, 1)] == [100, 0]


def test_a_season_that_a_model_writes_does_not_end_an_eval():
    quote = "Ana Rell chaired Halden Group in 1994-95."
    path = write(
        "q.jsonl", lines({"question": "Who chaired Halden Group in 1995?", "answer": "Ana Rell", "context": quote})
    )
    summary = evaluate(path, model({"Ana Rell": (quote, "1994-95", "1994-95")}), judge=False)
    assert (summary.em, summary.errors) == (100, 0)


def test_the_command_shows_its_reading_and_names_a_skipped_file(server):
    write("docs/notes.md", TEXT)
    write("docs/logo.png", "x")
    server.play = [
        lambda body: completion(json.dumps(reply(body["response_format"]["json_schema"]["schema"]["properties"])))
    ]
    options = ["--docs", "docs", "--fiscal-year-start", "April", "--model", "m", "--base-url", server.url]
    done = cli("ask", "Who chaired Halden Group in Q1 FY21?", *options)
    assert done.returncode == 0 and "logo.png: skipped" in done.stderr
    assert done.stdout.startswith("Ana Rell") and '"in Q1 FY21" is 2020-04 to 2020-06' in done.stdout
