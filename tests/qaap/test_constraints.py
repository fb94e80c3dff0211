"""The built-in constraint types, through their generated winners."""

import itertools

import pytest

from conftest import ROOT, case, fact
from selfverify import Verifiers, evaluate


@pytest.fixture
def verify():
    with Verifiers() as verifiers:
        yield verifiers.verify


@pytest.mark.parametrize("path", sorted(ROOT.glob("specs/*/cases.jsonl")), ids=lambda path: path.parent.name)
def test_each_specs_example_cases(path):
    summary = evaluate(path)
    assert (summary.em, summary.verified.n) == (100, summary.n)


CAREER = [
    fact("A", "1980", "1990"),
    fact("Bulls FC", "1990", "1995-06"),
    fact("C", "1995", "1999"),
    fact("D", "1992", "1997"),
    fact("E", "2001"),
]


@pytest.mark.parametrize(
    ("signal", "anchor", "answers"),
    [
        ("after", "bulls fc", ("C", "E")),
        ("Before", "the Bulls", ("A",)),
        ("overlap", "Bulls FC", ("D",)),
        ("during", {"name": "the war", "start": "2005"}, ("E",)),
        ("after", "nobody", ()),
    ],
)
def test_relative(verify, signal, anchor, answers):
    assert (
        verify(case(CAREER, constraint="relative", asked={"relative": {"signal": signal, "anchor": anchor}})).answers
        == answers
    )


@pytest.mark.parametrize(
    ("position", "answer"), [(1, "A"), (2, "Bulls FC"), (-1, "A"), (-2, "E"), (6, None), (0, None)]
)
def test_ordinal(verify, position, answer):
    facts = [*CAREER, fact("A", "2010"), fact("Undated")]
    assert verify(case(facts, constraint="ordinal", asked={"ordinal": position})).answer == answer


def test_when_keeps_the_precision_and_reports_disagreement(verify):
    def when(*starts):
        result = verify(
            case([fact("A", start) for start in starts], constraint="when", asked={"when": {"side": "start"}})
        )
        return result.status, result.answers

    assert when("1990", "1990-05") == ("verified", ("1990-05",))
    assert when("1991", "1990") == ("ambiguous", ("1990", "1991"))
    assert when(None) == ("none", ())


def total(quantity, year):
    return fact("all", year, kind="total", quantity=quantity)


def change(quantity, start, end=None, item="some"):
    return fact(item, start, end, kind="added" if quantity > 0 else "removed", quantity=abs(quantity))


@pytest.mark.parametrize(
    ("facts", "asked", "answer"),
    [
        # The three worked examples of the paper on updating time-constrained knowledge: stations, eurozone, allergens.
        ([total(93, "2021"), change(8, "2023", "2024"), change(-6, "2025"), change(10, "2026", "2027")], "2028", 105),
        ([total(19, "2021"), change(1, "2024-01-01")], "2028", 20),
        ([total(8, "2021"), change(1, "2024"), change(2, "2026"), change(1, "2028"), change(2, "2029")], "2030", 14),
        ([total(5, "2021"), change(1, "2021-06"), change(2, "2022"), change(4, "2023")], "2022", 7),
        (
            [total(5, "2020"), change(2, "2022"), change(2, "2022", "2022", "SOME"), change(2, "2022", item="more")],
            "2022",
            9,
        ),
        ([total(5, "2019"), change(2, "2020"), total(20, "2021"), total(30, "2025")], "2022", 20),
        ([total(2, "2019"), change(-2, "2020")], "2022", 0),
        ([change(2, "2020")], "2022", None),
    ],
)
def test_count_in_any_order(verify, facts, asked, answer):
    for ordered in itertools.islice(itertools.permutations(facts), 0, None, 7):
        result = verify(case(list(ordered), asked, asked, constraint="count"))
        assert (result.answer, result.status) == (answer, "none" if answer is None else "verified")


def test_totals_that_disagree_are_ambiguous(verify):
    result = verify(case([total(5, "1990"), total(6, "1990"), change(1, "1991")], constraint="count"))
    assert (result.status, result.answers) == ("ambiguous", (6, 7))


def test_an_amendment_is_in_force_though_it_loses_under_time(verify):
    facts = [fact("40", "2023", "2025"), fact("46", "2024-02")]
    assert [verify(case(facts, "2024-06-03", "2024-06-03", constraint=name)).answer for name in ("as_of", "time")] == [
        "46",
        "40",
    ]


@pytest.mark.parametrize(
    ("asked", "answers"),
    [
        ({"under": "5 km"}, ("B",)),
        ({"at_most": "5 km"}, ("A", "B")),
        ({"near": "4 miles"}, ("C", "A", "B")),
        ({"over": "3 miles", "under": "6000 m"}, ("A",)),
    ],
)
def test_number(verify, asked, answers):
    stated = {"A": "5,000 m", "B": "2.5 miles", "C": {"value": 7, "unit": "km"}, "D": "3 kg", "E": "1.5 km"}
    facts = [{"object": name, "number": number} for name, number in stated.items()]
    result = verify(
        case(facts, text="5,000 m, 2.5 miles, 7 km, 3 kg, 11.5 km", constraint="number", asked={"number": asked})
    )
    assert result.answers == answers
    assert [gone.condition for gone in result.dropped] == ["comparable_units", "amount_mentioned"]


def test_location_follows_only_the_hierarchy_that_the_text_gives(verify):
    facts = [
        {"object": "Mill", "location": ["Skarvik"]},
        {"object": None, "location": ["skarvik", "Nordfold", "Valdia"]},
        {"object": "Pier", "location": ["Tarn"]},
        {"object": None, "location": ["Tarn", "Estmark", "Valdia"]},
    ]
    text = "The Mill is in Skarvik, the Pier in Tarn. Skarvik lies in Nordfold, Valdia."
    assert verify(case(facts, text=text, constraint="location", asked={"location": "valdia"})).answers == ("Mill",)


def on(name, day):
    return fact(name, day, day)


VISITS = [on("Ana", "2021-03-03"), on("ana", "2021-03"), on("Ana", "2021-03-12"), on("Bo", "2021-04-25")]


@pytest.mark.parametrize(("position", "answer"), [(1, "Ana"), (2, "Ana"), (3, "Bo"), (-2, "Ana"), (4, None)])
def test_each_event_takes_its_own_place(verify, position, answer):
    assert verify(case(VISITS, constraint="ordinal", asked={"ordinal": position})).answer == answer


def test_events_whose_order_is_not_known_tie(verify):
    result = verify(case([on("Ana", "2021"), on("Bo", "2021-06")], constraint="ordinal", asked={"ordinal": -1}))
    assert (result.status, set(result.answers)) == ("ambiguous", {"Ana", "Bo"})


@pytest.mark.parametrize(("counted", "answer"), [("events", 3), ("answers", 2)])
def test_an_event_told_twice_counts_once(verify, counted, answer):
    assert verify(case(VISITS, constraint="tally", asked={"tally": {"of": counted}})).answer == answer


@pytest.mark.parametrize(
    ("facts", "asked", "answer"),
    [
        ([fact("A", "2018-07-06", "2021-07-06")], {"unit": "any"}, "3 years"),
        ([fact("A", "2018-07-06", "2020-08-10")], {"unit": "any"}, "2 years 1 month 4 days"),
        ([fact("A", "2018", "2021-07")], {"unit": "days"}, None),
        ([on("A", "2021-03-20"), on("B", "2021-03-03")], {"unit": "days", "since": "A", "until": "B"}, "17 days"),
        (VISITS, {"unit": "days", "since": "Ana", "until": "Bo"}, None),
    ],
)
def test_duration(verify, facts, asked, answer):
    assert verify(case(facts, constraint="duration", asked={"duration": asked})).answer == answer
