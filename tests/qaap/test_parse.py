import json
from datetime import date

import pytest

from scripted_readers import reader
from selfverify.llm import CAPABLE, SMALL
from selfverify.qaap.field_values import as_in_a_reply, read_stated
from selfverify.qaap.parse.asked import read_question
from selfverify.qaap.parse.in_steps import pick_constraints
from selfverify.qaap.parse.question import Parser
from selfverify.qaap.sources.kept import KeptTopics
from selfverify.specs import load_spec
from selfverify.specs.fields import PlaceField, QuantityField

TODAY = date(2024, 6, 12)
NAMES = ("time", "as_of", "relative", "ordinal", "when", "count", "location", "number")


@pytest.fixture(scope="module")
def specs():
    return {name: load_spec(name) for name in NAMES}


def model(profile=SMALL, **replies):
    scripted = reader(**replies)
    scripted.profile = profile
    return scripted


def parsed(question, *specs, **replies):
    return Parser(model(**replies), specs, [], TODAY).parse(question, KeptTopics(None))


LIMITS = """
are 10 km or longer | are at least 10 km long | are no shorter than 10 km | are 10 km and up = at_least 10 km
are not under 10 km | are a minimum of ten km | are 10 km long or more | are >= 10 km | are 10+ km = at_least 10 km
exceed 10 km | are longer than 10 km | are in excess of 10 km | run for more than ten km | topped 10km = over 10 km
do not exceed 10 km | don't run for more than 10 km | are 10 km or less | are up to 10 km = at_most 10 km
are within 10 km of Dunmere | are no longer than 10 km | are at most 10 km = at_most 10 km
are under 10 km | are shorter than 10 km in length | fall short of 10 km = under 10 km
are closest to 10 km = near 10 km
are exactly 10 km = at_least 10 km, at_most 10 km
are between 5 and 10 km | are 5-10 km long | run from 5 to 10 km = at_least 5 km, at_most 10 km
are between two hundred and five hundred metres = at_least 200 metres, at_most 500 metres
are neither under 5 km nor over 10 km = at_least 5 km, at_most 10 km
are over 5 km but under 10 km = over 5 km, under 10 km
cost between $2 and $3 million = at_least $2000000, at_most $3000000
cost between $900k and $2M = at_least $900000, at_most $2000000
cost under £50k a year | are cheaper than £50,000 a year = under £50000 a year
employ over 2000 workers | had more than 2,000 workers in 2020 = over 2000 workers
employ over 2000 full-time workers = over 2000 full-time workers
have between 1500 and 2000 steps = at_least 1500 steps, at_most 2000 steps
are colder than -5 degrees Celsius = under -5 degrees Celsius
scored over 5 in 2020 = over 5
are over 5 ft 10 in = over 5.83333333333 ft
rose by more than 12 per cent = over 12 per cent
"""


@pytest.mark.parametrize(
    ("words", "limits"),
    [
        (words, line.rsplit(" = ", 1)[1])
        for line in LIMITS.strip().splitlines()
        for words in line.rsplit(" = ", 1)[0].split(" | ")
    ],
)
def test_code_reads_a_limit(specs, words, limits):
    found = parsed(f"Which trails {words}?", specs["time"], specs["number"])
    given = {name: value for name, value in found.query.written["number"].items() if value}
    assert (given, found.unread) == (dict(limit.split(" ", 1) for limit in limits.split(", ")), ())


NO_LIMITS = dict.fromkeys(("over", "at_least", "under", "at_most", "near"))


@pytest.mark.parametrize(
    ("words", "reply", "named"),
    [
        ("cost over $5 squillion", {"over": "$5"}, "squillion"),
        ("are over 4,5 km", {"over": "4,5 km"}, "4,5 km"),
        ("are faster than 30 km/h", {"over": "30 mph"}, "30 km/h"),
        ("cost about $5bn", {"near": "$5"}, "$5bn"),
        ("are longer than a few miles", {"over": "3 miles"}, "a few miles"),
        ("are under 5 km or over 10 km", {"under": "5 km", "over": "10 km"}, "km or over"),
        ("are long", {}, "no limit"),
    ],
)
def test_a_limit_that_the_model_misreads_is_named(specs, words, reply, named):
    found = parsed(f"Which trails {words}?", specs["number"], over=NO_LIMITS | reply)
    assert named in " ".join(found.unread)


def test_the_model_reads_a_limit_that_code_cannot(specs):
    found = parsed("Who ran faster than 10 seconds?", specs["number"], over=NO_LIMITS | {"under": "10 s"})
    assert (found.reading, found.unread) == (("number: under 10 s",), ())


def test_a_negation_that_may_not_reach_the_limit_is_left_to_the_model(specs):
    found = parsed("Which trails not paved exceed 10 km?", specs["number"], over=NO_LIMITS | {"over": "10 km"})
    assert found.reading == ("number: over 10 km",)


def test_a_date_or_limit_that_no_constraint_takes_is_named(specs):
    assert "over 5 km" in parsed("Which trail over 5 km opened in 1990?", specs["time"]).unread[0]
    assert "1990" in parsed("Which trail over 5 km opened in 1990?", specs["number"]).unread[0]


def test_an_amount_in_a_name_is_no_limit(specs):
    parts = {"entity": "100 m final", "relation": "winner", "answer_key": "object", "others": []}
    assert parsed("Who won the 100 m final in 2012?", specs["time"], entity=parts).unread == ()


def test_a_dates_words_do_not_set_another_constraints_value(specs):
    found = parsed("Who was the first chair in the last five years?", specs["time"], specs["ordinal"])
    assert found.query.written["ordinal"] == {"position": 1}


def picked(question, specs, scripted):
    return [spec.name for spec in pick_constraints(scripted, read_question(question, TODAY), [*specs.values()], None)]


def test_a_missing_cue_rules_nothing_out(specs):
    scripted = model(constraints={"constraints": ["relative"]})
    assert picked("Who inherited Ana Rell's seat?", specs, scripted) == ["relative"]
    assert all(f"- {name}:" in scripted.requests[0].messages[0].content for name in NAMES)


def at_once(question, specs, *constraints, **parts):
    named = {"entity": "Vesk", "relation": "version", "answer_key": "object", "others": []}
    scripted = model(CAPABLE, entity=named | parts, constraints={"constraints": list(constraints)})
    found = Parser(scripted, [], list(specs.values()), TODAY).parse(question, KeptTopics(None))
    assert len(scripted.requests) == 1 and question in scripted.prompts
    return found


@pytest.mark.parametrize(
    ("question", "parts", "period"),
    [
        ("Which Vesk version fixed BUG-2023-38545?", {"others": ["BUG-2023-38545"]}, None),
        ("Who made the Nokia 2110?", {"entity": "Nokia 2110"}, None),
        ("Who wrote 1984?", {"entity": "1984"}, None),
        ("Who wrote about 1984 in 2003?", {"entity": "1984", "period": "in 2003"}, ("2003", "2003")),
        ("In 1962 it burnt. Who owned it in 1990, after the 1985 sale?", {"period": "in 1990"}, ("1990", "1990")),
        ("Who is the chair of Vesk?", {"period": "now"}, ("2024-06-12", "2024-06-12")),
        ("Who chaired Vesk in 1990?", {}, ("1990", "1990")),
        ("Who chaired Vesk in 1990?", {"period": "during 1991"}, ("1990", "1990")),
    ],
)
def test_a_capable_model_marks_the_period_and_code_reads_it(specs, question, parts, period):
    found = at_once(question, specs, **parts)
    assert (found.period and tuple(found.period.spelt().values()), found.unread) == (period, ())


LAST = {"constraint": "ordinal", "position": -1}


@pytest.mark.parametrize("chosen", [[LAST], [LAST, "as_of"], ["as_of", LAST]])
def test_a_fair_choice_among_overlapping_constraints_gives_one_query(specs, chosen):
    found = at_once("Which was the latest version as of 2015?", specs, *chosen, period="as of 2015", events=True)
    assert [spec.name for spec in found.specs] == ["time", "ordinal"]
    assert found.query.written["time"] == {"start": None, "end": "2015"}


def test_with_no_constraint_any_period_will_do(specs):
    assert [spec.name for spec in at_once("Who designed the quay?", specs).specs] == ["time"]


def test_worked_examples_name_an_anchor_as_a_reply_must(specs):
    scripted = model(anchor={"anchor": "the strike"})
    Parser(scripted, [specs["relative"]], [], TODAY).parse(
        "Who chaired Borel Labs during the strike?", KeptTopics(None)
    )
    (request,) = [request for request in scripted.requests if "anchor" in request.json_schema["properties"]]
    shown = [json.loads(message.content)["anchor"] for message in request.messages if message.role == "assistant"]
    assert "the great flood" in shown


@pytest.mark.parametrize(
    ("field", "in_a_case", "in_a_reply"),
    [
        (QuantityField(), {"value": 5, "unit": "km"}, "5 km"),
        (QuantityField(), 12, "12"),
        (QuantityField(), None, None),
        (PlaceField(), "Tarn, Estmark", ["Tarn", "Estmark"]),
        (PlaceField(), None, []),
    ],
)
def test_worked_examples_respell_a_value_and_keep_its_meaning(field, in_a_case, in_a_reply):
    assert as_in_a_reply(field, in_a_case) == in_a_reply
    assert read_stated(field, in_a_reply) == read_stated(field, in_a_case)
