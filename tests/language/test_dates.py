import pytest

from selfverify.language.dates.period import Period
from selfverify.language.dates.sentence_period import stated_period
from selfverify.language.text.sentences import sentences, unwrapped


@pytest.mark.parametrize(
    ("sentence", "start", "end"),
    [
        ("She joined X in May 1990.", "1990-05", None),
        ("She joined X in the summer of 1990.", "1990-06", None),
        ("She played for X in the '90s.", "1990", "1999"),
        ("X employs over 2000 workers.", None, None),
        ("Chair: X; In office: –2005", None, "2005"),
        ("X (? – 2005)", None, "2005"),
        ("X – 2005", "2005", None),
        ("X (2005–)", "2005", None),
        ("She left X in 1995.", None, "1995"),
        ("In 1996, she received a PhD in psychology from X.", None, "1996"),
        ("He earned his B.A. from X in 1969.", None, "1969"),
        ("She received an offer from X in 1996.", "1996", None),
        ("Having earned a law degree, he joined X in 1969.", "1969", None),
        ("She led Y from 1980 to 1985, and X from 1986 until 1990.", "1986", "1990"),
        ("In 1990, she joined X, where she stayed until 1995.", "1990", "1995"),
        ("In 1940 he married X (1903–1995).", "1940", None),
        ("X (born 1968) employs 1500 people.", None, None),
    ],
)
def test_the_period_that_a_sentence_gives_an_answer(sentence, start, end):
    at = sentence.index("X")
    assert stated_period(sentence, at, at + 1) == Period.of(start, end)


def test_sentences_survive_initials_and_hard_wrapping():
    text = "# Title\nNewton D. Baker lived in St. Louis for a good many years from\nMarch 1990. He left.\n- An item"
    assert list(sentences(unwrapped(text))) == [
        "# Title",
        "Newton D. Baker lived in St. Louis for a good many years from March 1990.",
        "He left.",
        "- An item",
    ]
