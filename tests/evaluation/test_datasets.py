import json

import pytest

from conftest import lines, write
from selfverify.evaluation.datasets import read_items
from selfverify.evaluation.metrics import exact_match, f1

ASKED, TEXT = "Who chaired Halden Group as of 1994?", "Ana Rell chaired Halden Group from 1990 to 1998."
NO_DATE = {"day": "", "month": "", "year": ""}


def drop(**answer):
    pair = {"question": ASKED, "answer": {"number": "", "date": NO_DATE, "spans": []} | answer, "query_id": "q0"}
    return {"history_0": {"passage": TEXT, "qa_pairs": [pair]}}


LAYOUTS = {
    "situatedqa": {
        "question": "Who chaired it?",
        "edited_question": ASKED,
        "answer": ["Ana Rell"],
        "any_answer": ["X"],
    },
    "annotated timeqa": [
        {"index": "/wiki/X#P1", "questions": [[ASKED, [{"para": 1, "answer": "Ana Rell"}]]], "paras": ["Title", TEXT]}
    ],
    "tempqa-wd": [{"ID": "0", "TEXT": ASKED, "ANSWERS": ["wd:Q1"], "FREEBASE_ANSWERS": ["Ana Rell"]}],
    "drop": drop(spans=["Ana Rell"]),
    "flat drop": {"passage": TEXT, "question": ASKED, "answers_spans": {"spans": ["Ana Rell"], "types": ["span"]}},
}


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("name", LAYOUTS)
def test_a_published_layout(name, indent):
    (item,) = read_items(write("set.json", json.dumps(LAYOUTS[name], indent=indent)))
    assert (item.question, item.gold, item.problem) == (ASKED, ("Ana Rell",), None)
    assert (TEXT in item.context) == (name not in ("situatedqa", "tempqa-wd"))
    assert item.as_published == (name == "annotated timeqa")


@pytest.mark.parametrize(
    ("answer", "gold"),
    [
        ({"number": "3"}, "3"),
        ({"date": NO_DATE | {"month": "May", "year": "1994"}}, "May 1994"),
        ({"spans": ["A", "B"]}, "A, B"),
    ],
)
def test_drops_kinds_of_answer(answer, gold):
    assert [item.gold for item in read_items(write("drop.json", json.dumps(drop(**answer))))] == [(gold,)]


def test_drop_may_be_larger_than_a_record():
    pages = {f"p{n}": drop(number="3")["history_0"] | {"passage": "x" * 10**6} for n in range(9)}
    assert [item.gold for item in read_items(write("drop.json", json.dumps(pages)))] == [("3",)] * 9


def test_titles_and_shuffled_text_reach_the_context():
    paragraphs = [{"title": "Career", "text": "A. B.", "updated_text": "B. A."}, {"title": "Career", "text": "C."}]
    (item,) = read_items(write("q.jsonl", lines({"question": ASKED, "answer": "x", "context": paragraphs})))
    assert item.context == "Career\nB. A.\nC."


@pytest.mark.parametrize("column", ["passage", "Passages", "Document", "text", "source text"])
def test_the_context_under_another_name(column):
    for path in (
        write("q.csv", f"question,answer,{column}\n{ASKED},Ana Rell,{TEXT}\n"),
        write("q.jsonl", lines({"question": ASKED, "answer": "Ana Rell", column: TEXT})),
    ):
        assert [item.context for item in read_items(path)] == [TEXT]


def test_a_context_under_an_unknown_name_is_pointed_out():
    (item,) = read_items(write("q.csv", f"question,answer,wiki text\n{ASKED},Ana Rell,{TEXT * 5}\n"))
    assert '"wiki_text"' in item.problem


def test_an_unclosed_quote_says_how_much_it_swallowed():
    items = list(read_items(write("q.csv", 'question,answer\nWho?,A\n"Who?,B\nWho?,C\nWho?,D\n')))
    assert items[0].gold == ("A",) and "2 more lines" in items[1].problem


@pytest.mark.parametrize(
    ("answer", "gold", "right"),
    [
        *[(-5, "5", False), ("4.5", "45", False), ("4,5", "45", False), ("1-2", "12", False), ("$5", "€5", False)],
        *[("$1.2bn", "$12bn", False), ("5 km", "5 miles", False), ("10 Fleet Street", "10 Downing Street", False)],
        *[(5.0, "5", True), ("1,200", "1200", True), ("twelve", "12", True), ("5000 m", "5 km", True)],
        *[("$3.5M", "3.5 million dollars", True), (15, "15 branches", True), ("the 49ers", "49ers", True)],
    ],
)
def test_amounts_are_scored_as_amounts(answer, gold, right):
    assert exact_match(answer, [gold]) is right
    assert (f1(answer, [gold]) == 1) is right


def test_timeqa_is_scored_as_published():
    assert exact_match("4.5", ["45"], as_published=True) and f1("twelve", ["12"], as_published=True) == 0
