"""Where a text's lines break does not change its answer, whichever way the text arrives."""

import textwrap

import pytest

from conftest import case, fact, lines, write
from scripted_readers import QUESTION, model
from selfverify import Verifiers, ask, audit
from selfverify.evaluation.datasets import read_items
from selfverify.language.text.sentences import unwrapped, without_wrapping

PROSE = (
    "The board met in the old mill by the river for many years. The company was led by Ada Voss from March 1990 to "
    "June 1995. After a long search it was led by Bo Lind from July 1995 to May 2003."
)
RECORDS = (
    "Bo Lind chaired the board of Borel Labs from 1980 to 1989\n"
    "Ada Voss chaired the board of Borel Labs from 1990 to 1995\n"
    "Cy Moor chaired the board of Borel Labs from 1996 to 2003"
)
TEXTS = {
    "within the name": PROSE.replace("Ada Voss", "Ada\nVoss"),
    "before a year, with CRLF": PROSE.replace("March 1990", "March \r\n1990"),
    "indented": textwrap.fill(PROSE, 64, subsequent_indent="  "),
    "a record on each line": RECORDS,
}


def reader():
    return model("Ada Voss|Bo Lind|Cy Moor", direct="Ada Voss")


def from_a_file(text):
    return ask(QUESTION, reader(), docs=write("notes.txt", text), constraint="time")


def from_a_retriever(text):
    return ask(QUESTION, reader(), retriever=lambda _: [text], constraint="time")


def from_an_audited_row(text):
    rows = write("rows.jsonl", lines({"question": QUESTION, "answer": "Ada Voss", "context": text}))
    return next(iter(audit(rows, reader(), constraint="time")))


@pytest.mark.parametrize("source", [from_a_file, from_a_retriever, from_an_audited_row])
@pytest.mark.parametrize("layout", TEXTS)
def test_every_layout_gives_the_same_answer(source, layout):
    found = source(TEXTS[layout])
    assert (found.status, found.answers) == ("verified", ("Ada Voss",))


def test_the_context_in_a_data_set_is_unwrapped():
    rows = write("rows.jsonl", lines({"question": QUESTION, "answer": "Ada Voss", "context": TEXTS["within the name"]}))
    assert [item.context for item in read_items(rows)] == [PROSE]


@pytest.mark.parametrize("width", range(60, 100, 3))
def test_a_wrapped_paragraph_is_joined_again(width):
    text = textwrap.fill(PROSE, width)
    assert unwrapped(text) == PROSE
    assert without_wrapping(text).replace(".\n", ". ") == PROSE


@pytest.mark.parametrize("mark", [": ", ". ", " - ", "-1999: "])
def test_a_timeline_keeps_its_lines(mark):
    text = "\n".join(f"{year}{mark}A new chair came to Borel Labs. She led its whole board" for year in (1990, 1995))
    assert unwrapped(text) == without_wrapping(text) == text


def verified(text, *facts):
    with Verifiers() as verifiers:
        return verifiers.verify(case(list(facts), text=text))


def test_a_fact_does_not_borrow_its_years_from_the_next_record():
    found = verified(RECORDS, fact("Bo Lind", "1990", "1995"))
    assert (found.status, found.answer) == ("unverified", "Bo Lind")


def test_a_name_copied_with_its_line_break_is_the_same_name():
    facts = [fact(name, "1990", "1995") for name in ("Ada\nVoss", "Ada Voss")]
    found = verified(TEXTS["within the name"], *facts)
    assert (found.status, found.answers) == ("verified", ("Ada Voss",))
