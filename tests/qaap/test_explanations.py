"""A result says in words what decided it, and carries each fact as it was scored."""

import pytest

import selfverify
from conftest import case, fact
from selfverify.report import answers


@pytest.fixture(scope="module")
def verify():
    with selfverify.Verifiers() as verifiers:
        yield verifiers.verify


CAREER = [fact("Ada", "1980", "1990"), fact("Bo", "1990", "1995"), fact("Cy", "1996", "1999")]
AFTER_ADA = {"relative": {"signal": "after", "anchor": "Ada"}}


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (case(CAREER), "Only Bo|2 facts"),
        (case(CAREER, "1992", "1996"), "Cy|covers more"),
        (case([*CAREER, fact("Di", "1970", "1999")]), "Di|outside"),
        (case(CAREER, "1991", None), "Cy|nearer to 1991"),
        (case([*CAREER, fact("Di", "1990", "1995")]), "Bo|Di|equally"),
        (case([*CAREER, fact("Di", "1990", "1995")], choice="Di"), "chose Di|Bo"),
        (case(CAREER, "2005", "2005"), "No fact"),
        (case(CAREER, text="Nothing."), "dropped 3"),
        (case(CAREER, "1990", "1990", question="Who were all the chairs in 1990?"), "Bo and Ada"),
        (case(CAREER, constraint="relative", asked=AFTER_ADA), "nearer to Ada"),
        (case(CAREER, constraint="ordinal", asked={"ordinal": 2}), "after Ada|before Cy"),
        (case(CAREER, constraint="ordinal", asked={"ordinal": -1}), "last|after Bo"),
        (case(CAREER, "1985", "1985", constraint="as_of"), "by 1985|Bo"),
        (case(CAREER, constraint="as_of"), "last|by 1994"),
    ],
)
def test_the_deciding_reason(verify, given, words):
    why = verify(given).why
    assert all(part in why for part in words.split("|")), why


@pytest.mark.parametrize("constraints", [["time", "location"], ["location", "time"]])
def test_a_value_that_the_text_lacks_is_not_said_to_be_stated(verify, constraints):
    asked = {"time": {"start": "1994", "end": "1994"}, "location": {"region": "Valdia"}}
    result = verify(case(CAREER, constraint=constraints, asked=asked))
    assert result.status == "none"
    assert "2 facts" in result.why and "no location" in result.why


def test_a_winner_with_the_lower_score_is_explained(verify):
    result = verify(case([fact("Ada", "1993", "1994"), fact("Bo", "1994", "2004")]))
    assert result.answer == "Bo" and result.score < result.candidates[1].score
    assert "hands over in 1994" in result.why


def test_a_fact_is_carried_as_it_was_scored(verify):
    text = "Canada has no chair. Ada has chaired it since 1990. Bo was never there."
    result = verify(case([fact("Ada", "1990", "1997"), fact("Bo", "1970")], text=text))
    (ada,), (bo,) = result.candidates, result.dropped
    assert (ada.period.start, ada.period.end) == ("1990", None)
    assert text[slice(*ada.span)].strip() == "Ada has chaired it since 1990."
    assert bo.condition == "start_mentioned" and "passage" in bo.sentence
    assert (result.asked.start, result.asked.end) == ("1994", "1994")


def test_the_terminal_says_why_in_words(verify):
    given = case([*CAREER[:2], fact("Borel Labs", "1994")])
    text = answers.answer(selfverify.Answer(**dict(verify(given)), case=given), with_facts=True)
    assert "Why: Only Bo" in text
    assert "question itself gives" in text and "differs_from_given" not in text
