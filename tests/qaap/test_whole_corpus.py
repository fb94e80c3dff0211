"""Questions whose answer depends on every document: what is read, what is verified, and what it costs."""

import gzip
import re
from datetime import date

import pytest

from conftest import Scripted, case, fact, lines, write
from scripted_readers import model as small_model
from selfverify import Verifiers, ask, evaluate
from selfverify.language.dates.mentions import find_dates
from selfverify.qaap.decide.answer_kinds import wrong_kind
from selfverify.qaap.sources.documents import load_documents
from selfverify.qaap.sources.passages import passages
from selfverify.report import answers as view

PEOPLE = ["Ana Rell", "Bo Tarn", "Cy Moss", "Di Holt", "Ed Vane", "Flo Kerr", "Gus Pike", "Hal Dunn"]
MILL = {"entity": "Vesk mill", "relation": "inspector", "answer_key": "object", "others": [], "events": True}
VERSIONS = MILL | {"entity": "Vesk", "relation": "released version"}
TALLY = {"constraint": "tally", "of": "events"}


def place(position):
    return {"constraint": "ordinal", "position": position}


def events_in(text):
    """Each name or version, with the next date."""
    found = re.finditer(r"\b(?:[A-Z][a-z]+ )?[A-Z][a-z]+(?= inspected)|(?<=[Vv]esk )\d+\.\d+", text)
    return [
        {"answer": name[0], "time": next((day.start for day in find_dates(text[name.end() :])), None)} for name in found
    ]


def reader(*constraints, parts=MILL, facts=events_in, unnamed=None, **more):
    def reply(request):
        keys, task = request.json_schema["properties"], request.messages[-1].content
        if "period" in keys:
            return parts | more | {"constraints": list(constraints)}
        return {"facts": facts(task), "unnamed": unnamed} if "facts" in keys else {"answer": None, "of": "events"}

    return Scripted(reply)


def extractions(scripted):
    return [request for request in scripted.requests if "facts" in request.json_schema["properties"]]


@pytest.fixture
def notes():
    for number, name in enumerate(PEOPLE):
        write(f"docs/note{number}.txt", f"{name} inspected the Vesk mill on {11 + number} March 2021.")
    return "docs"


LAST = "Who made the last inspection of the Vesk mill before 2022?"


@pytest.mark.parametrize(
    ("question", "constraints", "more", "answers"),
    [
        (LAST, [place(-1)], {}, ("Hal Dunn",)),
        ("Who made the first inspection of the Vesk mill in 2021?", [place(1)], {}, ("Ana Rell",)),
        ("Which people inspected the Vesk mill in March 2021?", [], {"wants": "all"}, tuple(PEOPLE)),
        ("How many times was the Vesk mill inspected in 2021?", [TALLY], {}, (8,)),
        ("How many inspections of the Vesk mill were made in 2021?", [{"constraint": "count"}], {}, (8,)),
    ],
)
def test_every_file_is_read(notes, question, constraints, more, answers):
    found = ask(question, reader(*constraints, **more), docs=notes)
    assert (found.status, found.answers, str(found.coverage)) == ("verified", answers, "read 8 of 8 passages")


def test_a_small_model_reads_every_file_too(notes):
    parts = {"entity": "Vesk mill", "relation": "inspection", "answer_key": "object", "others": []}
    found = ask(LAST, small_model("|".join(PEOPLE), entity=parts, constraints={"constraints": ["ordinal"]}), docs=notes)
    assert (found.status, found.answer) == ("verified", "Hal Dunn")
    careless = small_model("|".join(PEOPLE[:-1]), entity=parts, constraints={"constraints": ["ordinal"]})
    found = ask(LAST, careless, docs=notes)
    assert found.status == "partial" and "Hal Dunn" in found.reason


def test_a_budget_that_cuts_the_reading_short_shows_in_the_status_the_audit_and_the_run(notes):
    found = ask(LAST, scripted := reader(place(-1)), docs=notes, max_passages=5, check="Hal Dunn")
    assert (found.status, found.audit.verdict, len(extractions(scripted))) == ("partial", "undetermined", 5)
    assert "read 5 of 8" in view.answer(found) and "--max-passages" in found.reason
    path = write("q.jsonl", lines({"question": LAST, "answer": "Hal Dunn"}))
    assert evaluate(path, reader(place(-1)), docs=[notes], max_passages=5, out="run").lost_at == {"retrieval": 1}
    assert evaluate("run").verified.n == 0


def test_what_a_retriever_gives_or_an_unreadable_file_hides_is_not_all(notes):
    texts = [passage.text for passage in load_documents([notes]).passages]
    assert ask(LAST, reader(place(-1)), retriever=lambda question: texts).status == "partial"
    write("docs/logo.png", "x")
    assert ask(LAST, reader(place(-1)), docs=notes).status == "verified"
    write("docs/more.json", "{}")
    found = ask(LAST, reader(place(-1)), docs=notes)
    assert found.status == "partial" and "more.json" in found.reason


def test_dates_and_names_rule_passages_out_but_a_doubt_keeps_them(notes):
    write("docs/old.txt", "Ivo Lund inspected the Vesk mill on 2 May 2019.")
    write("docs/other.txt", "Jo Aker inspected the Lorn dam on 1 June 2021.")
    write("docs/short.txt", "Kai Berg inspected the mill on 2 June 2021.")
    found = ask("Who made the last inspection of the Vesk mill in 2021?", reader(place(-1)), docs=notes)
    assert (found.status, found.answer, found.coverage.ruled_out) == ("verified", "Kai Berg", 2)
    write("docs/loose.txt", "The Vesk mill opened in 2019. Liv Dahl inspected it two years later.")
    found = ask("Who made the last inspection of the Vesk mill in 2021?", reader(place(-1)), docs=notes)
    assert found.status == "unverified" and "Liv Dahl" in found.reason


def test_a_lookup_reads_on_only_if_the_best_passages_do_not_settle_it():
    def spells(task):
        found = re.findall(r"((\w+) was chair of Vesk from (\d+)(?: to (\d+))?\.)", task)
        return [{"quote": quote, "answer": name, "time": {"start": a, "end": b or None}} for quote, name, a, b in found]

    for number in range(9):
        write(f"docs/{number}.txt", f"P{number} was chair of Vesk from {1990 + number} to {1990 + number}.")
    parts = MILL | {"entity": "Vesk", "relation": "chair", "events": False}
    found = [
        ask(f"Who chaired Vesk in {year}?", reader(parts=parts, facts=spells), docs="docs") for year in (1991, 1998)
    ]
    assert [(each.status, each.answer, each.coverage.read) for each in found] == [
        ("verified", "P1", 5),
        ("verified", "P8", 9),
    ]


def test_a_second_question_is_shown_the_first_ones_topic_and_sends_the_same_extractions(notes):
    ask(LAST, first := reader(place(-1)), docs=notes)
    ask("How many times was the Vesk mill inspected in 2021?", second := reader(TALLY), docs=notes)
    assert '"inspector"' in second.requests[0].messages[-1].content and len(second.requests) == 9
    assert {request.messages for request in extractions(second)} == {request.messages for request in extractions(first)}
    ask(LAST, again := reader(place(-1)), docs=notes)
    assert again.requests[0] == first.requests[0]


LOG = "\n".join(
    f"{name} inspected the Vesk mill on {day} March 2021."
    for name, day in [("Ana Rell", 3), ("Ana Rell", 12), ("Bo Tarn", 25)]
)


@pytest.mark.parametrize(
    "retold", ["", "Ana Rell inspected it on 12 March 2021.", "Rell inspected it on 12 March 2021."]
)
def test_each_event_counts_once_whoever_did_it(retold):
    docs = write("log.txt", f"{LOG}\n{retold}")
    assert ask("How often was the Vesk mill inspected in 2021?", reader(TALLY), docs=docs).answer == 3
    found = ask("Who made the second inspection of the Vesk mill in 2021?", reader(place(2)), docs=docs)
    assert (found.status, found.answer) == ("verified", "Ana Rell")


@pytest.mark.parametrize(
    ("more", "question", "constraint"),
    [
        ("Cy Moss inspected it too.", "How often was the Vesk mill inspected in 2021?", TALLY),
        ("Cy Moss inspected it in 2021.", "How often was the Vesk mill inspected in March 2021?", TALLY),
        ("Cy Moss inspected it in March 2021.", LAST, place(-1)),
    ],
)
def test_an_event_that_cannot_be_placed_bars_verified(more, question, constraint):
    found = ask(question, reader(constraint), docs=write("log.txt", f"{LOG}\n{more}"))
    assert found.status in ("unverified", "ambiguous") and "Cy Moss" in f"{found.reason} {found.why}"
    assert found.answer != 4 or "2021" in more


def test_two_names_that_may_be_one_person_put_a_count_of_people_in_doubt():
    docs = write("log.txt", f"{LOG}\nRell inspected it on 28 March 2021.")
    people = ask("How many people inspected the Vesk mill in 2021?", reader(TALLY | {"of": "answers"}), docs=docs)
    assert people.status == "unverified" and "Rell" in people.reason
    assert ask("How often was the Vesk mill inspected in 2021?", reader(TALLY), docs=docs).status == "verified"


def test_two_people_at_one_event_are_not_verified_as_two_events():
    def facts(task):
        return [{"answer": name, "time": "2021-03-03"} for name in ("Ana Rell", "Bo Tarn")]

    docs = write("log.txt", "Ana Rell and Bo Tarn inspected the Vesk mill on 3 March 2021.")
    found = ask("How often was the Vesk mill inspected in 2021?", reader(TALLY, facts=facts), docs=docs)
    assert found.status == "unverified" and "one event" in found.reason


def test_no_event_in_the_period_is_a_count_of_zero():
    found = ask("How often was the Vesk mill inspected in 2019?", reader(TALLY), docs=write("log.txt", LOG))
    assert (found.status, found.answer) == ("unverified", 0)


def test_a_stated_total_is_not_counted_as_one_event():
    def facts(task):
        return [{"answer": "twelve", "time": "2021"}] if "number of" in task else []

    docs = write("log.txt", "The Vesk mill was inspected twelve times in 2021.")
    found = ask(
        "How often was the Vesk mill inspected in 2021?", reader(TALLY, facts=facts, unnamed="twelve times"), docs=docs
    )
    assert found.answer == "twelve"


RELEASES = "Vesk 1.0 was released on 3 May 2019.\nVesk 2.0 was released on 15 February 2021."
WHEN = {"constraint": "when", "side": "start", "about": None}


def test_an_event_does_not_last():
    question, docs = "When was Vesk last released in 2023?", write("log.txt", RELEASES)
    assert ask(question, reader(place(-1), WHEN, parts=VERSIONS), docs=docs).status == "none"
    asked = {"time": {"start": "2023", "end": "2023"}, "ordinal": -1, "when": {"side": "start"}}
    taken_to_last = case([fact("2.0", "2021-02-15")], text=RELEASES, asked=asked) | {"constraint": list(asked)}
    with Verifiers() as verifiers:
        assert verifiers.verify(taken_to_last).status == "unverified"


def test_a_date_and_a_length_of_time():
    docs = write("log.txt", RELEASES)
    found = ask("In which year was Vesk 2.0 released?", reader(WHEN | {"about": "Vesk 2.0"}, parts=VERSIONS), docs=docs)
    assert (found.status, found.answer) == ("verified", "2021")
    between = {"constraint": "duration", "unit": "days", "since": "Vesk 1.0", "until": "2.0"}
    found = ask("How many days passed between Vesk 1.0 and 2.0?", reader(between, parts=VERSIONS), docs=docs)
    assert (found.status, found.answer) == ("verified", f"{(date(2021, 2, 15) - date(2019, 5, 3)).days} days")


LAYOUTS = [
    "Vesk {version}\n\n{body}\n\n  Released on {day} March 2021\n",
    "vesk {version} stable; urgency=low\n\n{body}\n\n -- A. Rell <a@example.org>  {day} Mar 2021 10:00:00 +0100\n",
    "* Noteworthy changes in Vesk {version} (2021-03-{day:02}) [stable]\n\n{body}\n",
    "## Vesk {version}\n\nDate: 2021-03-{day:02}\n\n### Fixed\n\n{body}\n",
]


def changelog(layout, entries=20, changes=12):
    body = "\n".join(["  * Starts faster when the cache is cold."] * changes)
    return "\n".join(layout.format(version=f"3.{n}", day=n + 1, body=body) for n in reversed(range(entries)))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", ["CHANGELOG", "NEWS.Debian.gz"])
def test_an_entry_is_one_piece_of_evidence(layout, name):
    text = changelog(layout).encode()
    write(f"docs/{name}", gzip.compress(text) if name.endswith(".gz") else text)
    question = "Which version of Vesk was the second released in 2021?"
    found = ask(question, reader(place(2), parts=VERSIONS), docs="docs")
    assert (found.status, found.answer) == ("verified", "3.1") and found.coverage.read > 2
    assert re.search(r"3\.1.*2021", found.evidence[0].quote)

    def shifted(task):
        return [each | {"time": "2021-03-05"} if each["answer"] == "3.3" else each for each in events_in(task)]

    found = ask(question, reader(place(2), parts=VERSIONS, facts=shifted), docs="docs")
    assert found.status == "unverified" and "3.3" in found.reason


def test_an_entry_that_the_model_passed_over_bars_verified():
    def hasty(task):
        return [each for each in events_in(task) if each["answer"] != "3.7"]

    docs, question = write("CHANGELOG", changelog(LAYOUTS[0])), "How many versions of Vesk were released in 2021?"
    assert ask(question, reader(TALLY, parts=VERSIONS), docs=docs).status == "verified"
    found = ask(question, reader(TALLY, parts=VERSIONS, facts=hasty), docs=docs)
    assert found.status == "unverified" and "3.7" in found.reason


def test_a_planned_event_is_not_verified_as_the_last():
    docs, question = write("log.txt", RELEASES), "Which version of Vesk was released last?"
    found = [ask(question, reader(place(-1), parts=VERSIONS), docs=docs, today=date(y, 1, 1)) for y in (2020, 2022)]
    assert [each.status for each in found] == ["unverified", "verified"]


def test_an_identifier_rules_out_the_passages_without_it():
    write("docs/a.txt", "Vesk 1.0 fixed BUG-2021-7 on 3 May 2019.")
    write("docs/b.txt", "Vesk 0.9 fixed BUG-2021-71 on 3 May 2018.")
    parts = VERSIONS | {"relation": "version that fixed BUG-2021-7", "others": ["BUG-2021-7"]}
    found = ask("Which Vesk version first fixed BUG-2021-7?", reader(place(1), parts=parts), docs="docs")
    assert (found.status, found.answer, found.coverage.ruled_out) == ("verified", "1.0", 1)


def test_a_version_is_not_named_by_a_longer_one():
    docs = write("log.txt", "Vesk 2.9.1 was released on 3 May 2021.")
    found = ask("Which version of Vesk was released in 2021?", reader(parts=VERSIONS), docs=docs, judge=False)
    assert (found.answer, found.status) == ("2.9", "unverified")


def test_a_version_is_not_dated_by_an_entry_that_only_mentions_it():
    def facts(task):
        return [{"answer": "3.0", "time": "2021-03-02"}]

    docs = write("CHANGELOG", changelog(LAYOUTS[0], entries=2).replace("Starts faster", "Unlike 3.0, it starts", 1))
    question = "In which year was Vesk 3.0 released?"
    assert ask(question, reader(WHEN | {"about": "3.0"}, parts=VERSIONS, facts=facts), docs=docs).status == "unverified"


def test_a_log_may_change_its_headings():
    renamed = changelog(LAYOUTS[0], entries=25) + changelog(LAYOUTS[0].replace("Vesk", "Lorn"), entries=28)
    assert sum(len(passage.entries) for passage in passages(renamed)) == 53


def test_a_very_long_entry_keeps_its_heading_and_date_and_prose_has_no_entries():
    parts = passages(changelog(LAYOUTS[0], entries=1, changes=900) + changelog(LAYOUTS[0], entries=4))
    assert len(parts) > 2 and all(part.text.startswith("Vesk 3.") and part.text.endswith("2021") for part in parts)
    prose = "## Youth\nAda was born in Tarn, a small town by the sea, in 1950.\n" * 2
    assert not passages(prose)[0].entries


@pytest.mark.parametrize(
    ("question", "answer", "status"),
    [
        ("How many staff had it in 1994?", "120", "verified"),
        ("How many metres tall was it in 1994?", "120 metres", "verified"),
        ("How many staff had it in 1994?", "$120", "unverified"),
        ("How many staff had it in 1994?", "Ada", "unverified"),
        ("Who led it in 1994?", "$120", "unverified"),
        ("How long did it last in 1994?", "Vesk 4", "unverified"),
        ("Who led it in 1994?", "3 May 1990", "unverified"),
        ("Who led it in 1994?", "3 March 1990", "unverified"),
        ("Who led it in 1994?", "1860 Munich", "verified"),
        ("Which version was released in 1994?", "Released", "unverified"),
        ("Did Ada or Bo lead it in 1994?", "Ada", "verified"),
        ("How much was it in 1994?", "Ada", "unverified"),
    ],
)
def test_an_answer_is_of_the_kind_that_was_asked_for(question, answer, status):
    with Verifiers() as verifiers:
        assert verifiers.verify(case([fact(answer, "1990", "1995")], question=question)).status == status


def test_a_price_is_no_count():
    asked, facts = {"number": {"under": "$20"}}, [{"object": "$12", "number": "$12"}]
    given = case(facts, text="Tea is $12.", constraint="number", asked=asked, question="How many cost less than $20?")
    with Verifiers() as verifiers:
        assert verifiers.verify(given).status == "unverified"


def test_a_place_in_passing_loses_no_answer():
    def facts(task):
        return [{"quote": text, "answer": "Ada", "time": {"start": "1990", "end": "1995"}, "location": []}]

    text, parts = "Ada led the Vesk mill from 1990 to 1995.", MILL | {"events": False}
    scripted = reader({"constraint": "location", "region": "Tarn"}, parts=parts, facts=facts)
    found = ask("Who led the Vesk mill in Tarn in 1994?", scripted, docs=write("a.txt", text))
    assert (found.status, found.answer) == ("unverified", "Ada") and "location" in found.reason


def test_the_usual_conditions_are_no_constraint():
    with Verifiers() as verifiers:
        assert "lends" in verifiers.verify(case([fact("Ada", "1990")]) | {"constraint": "grounding"}).error
        assert "grounding" not in [spec.name for spec in verifiers.usable_specs()]


def test_a_wide_tie_is_told_as_it_is():
    with Verifiers() as verifiers:
        assert "16 more" in verifiers.verify(case([fact(f"P{n}", "1990", "1995") for n in range(20)])).why


@pytest.mark.parametrize(("answer", "repeats"), [("Vesk mill", True), ("the Vesk mill", True), ("Ana Vesk", False)])
def test_an_answer_that_repeats_the_question_is_of_the_wrong_kind(answer, repeats):
    assert bool(wrong_kind(answer, "Who made the first inspection of the Vesk mill?", "one")) is repeats


def test_a_newer_document_in_other_words_is_not_ruled_out():
    write("docs/a.md", "Effective 1 March 2022\n\nThe interest rate at Halden Bank is 3%.")
    write("docs/b.md", "Effective 1 March 2024\n\nSavers now earn a rate of 5%.")
    parts = {"entity": "Halden Bank", "relation": "interest rate", "answer_key": "object", "others": []}
    model = small_model(r"\d%", entity=parts)
    found = ask("What is the current interest rate at Halden Bank?", model, docs="docs", today=date(2025, 6, 12))
    assert (found.status, found.coverage.ruled_out) == ("partial", 0)
