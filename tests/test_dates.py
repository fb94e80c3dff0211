from datetime import date

import pytest

from selfverify import InputError
from selfverify.language.periods import asked_period, stated_period
from selfverify.language.sentences import sentences, unwrapped

TODAY = date(2024, 3, 15)


@pytest.mark.parametrize(
    ("words", "start", "end"),
    [
        ("on 3 March 2024", "2024-03-03", "2024-03-03"),
        ("on March 3rd, 2024", "2024-03-03", "2024-03-03"),
        ("on 2024-03-03", "2024-03-03", "2024-03-03"),
        ("on 25/03/2024", "2024-03-25", "2024-03-25"),
        ("on 3/25/2024", "2024-03-25", "2024-03-25"),
        ("in MAY, 2012", "2012-05", "2012-05"),
        ("in the late 1960s", "1966", "1969"),
        ("in the 19th century", "1800", "1899"),
        ("in 2003–04", "2003", "2004"),
        ("in 1999/00", "1999", "2000"),
        ("in 2003-11", "2003-11", "2003-11"),
        ("in Q1 2024", "2024-01", "2024-03"),
        ("in 987", "0987", "0987"),
        ("between May 1944 and Jun 1944", "1944-05", "1944-06"),
        ("between May and June 1944", "1944-05", "1944-06"),
        ("from 1990 to 1995", "1990", "1995"),
        ("before 2000", None, "1999"),
        ("after Dec 2000", "2001-01", None),
        ("after 1990 and before 2000", "1991", "1999"),
        ("since 2000", "2000", None),
        ("now", "2024-03-15", "2024-03-15"),
        ("two years ago", "2022", "2022"),
        ("last quarter", "2023-10", "2023-12"),
    ],
)
def test_a_questions_period(words, start, end):
    asked = (
        asked_period(f"Who led Hannover 1896 (founded in 1896) {words}?", TODAY) if words[:2] in ("in", "on") else None
    )
    assert not asked or asked.period == {"start": start, "end": end}
    assert asked_period(f"Who led it {words}?", TODAY) == ({"start": start, "end": end}, "Who led it?")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("on 03/04/2024", "ambiguous.*3 April 2024 or 4 March 2024"),
        ("in 44 BC", "BC"),
        ("on 15 March 144 B.C.", "BC"),
        ("on 30 February 2023", "not a day"),
        ("from 1995 to 1990", "before it starts"),
    ],
)
def test_a_date_that_cannot_be_read_names_the_cause(words, cause):
    with pytest.raises(InputError, match=cause):
        asked_period(f"Who led it {words}?", TODAY)


@pytest.mark.parametrize(
    ("sentence", "start", "end"),
    [
        ("She joined X in May 1990.", "1990-05", None),
        ("She left X in 1995.", None, "1995"),
        ("She led Y from 1980 to 1985, and X from 1986 until 1990.", "1986", "1990"),
        ("In 1990, she joined X, where she stayed until 1995.", "1990", "1995"),
        ("In 1940 he married X (1903–1995).", "1940", None),
        ("X (born 1968) employs 1500 people.", None, None),
    ],
)
def test_the_period_that_a_sentence_gives_an_answer(sentence, start, end):
    at = sentence.index("X")
    assert stated_period(sentence, at, at + 1) == {"start": start, "end": end}


def test_sentences_survive_initials_and_hard_wrapping():
    text = "# Title\nNewton D. Baker lived in St. Louis for a good many years from\nMarch 1990. He left.\n- An item"
    assert list(sentences(unwrapped(text))) == [
        "# Title",
        "Newton D. Baker lived in St. Louis for a good many years from March 1990.",
        "He left.",
        "- An item",
    ]
