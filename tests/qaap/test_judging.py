"""`ask` where code and the model share the work: ties, missed facts, versions, constraints together and audits."""

import json
import re
from datetime import date

import pytest

from conftest import cli, completion, lines, write
from scripted_readers import QUESTION, model, read
from selfverify import Verifiers, ask, audit
from selfverify.language.dates.period import Period
from selfverify.qaap.parse.constraints import without_second_use_of_date
from selfverify.qaap.sources.formats import READERS
from selfverify.qaap.sources.gather import Sources
from selfverify.qaap.sources.index import Index
from selfverify.report import answers as view
from selfverify.specs import load_spec
from selfverify.specs.fields import parse_field

TODAY = date(2024, 6, 12)


def ties(scripted):
    return [task for request in scripted.requests if (task := request.messages[-1].content).startswith("Candidate")]


def answer(scripted, text, question=QUESTION, **more):
    return ask(question, scripted, retriever=lambda _: [text], today=TODAY, **{"constraint": "time"} | more)


def test_when_the_dates_decide_the_model_does_not():
    scripted = model("Ada|Bo(?!r)", direct="Bo", choice="Bo")
    found = answer(scripted, "Ada led from 1990 to 1995. Bo led from 1996 to 2003.")
    assert (found.status, found.answer, ties(scripted)) == ("verified", "Ada", [])


@pytest.mark.parametrize(("choice", "status", "best"), [("Cy", "chosen", "Cy"), ("Bo", "ambiguous", "Ada")])
def test_the_model_chooses_only_among_what_is_not_ruled_out(choice, status, best):
    text = "Ada was deputy from 1990 to 1995. Cy led from 1990 to 1995. Bo led from 1996 to 2003."
    found = answer(scripted := model("Ada|Bo(?!r)|Cy", direct="Bo", choice=choice), text)
    assert (found.status, found.answer) == (status, best) and f"({status}: " in view.answer(found)
    assert (
        QUESTION in ties(scripted)[0] and "Cy led from 1990" in ties(scripted)[0] and "Bo led" not in ties(scripted)[0]
    )
    with Verifiers() as verifiers:
        assert verifiers.verify(found.case).status == status  # again, with no model
        assert verifiers.verify(found.case.model_copy(update={"choice": "Bo"})).status == "ambiguous"


@pytest.mark.parametrize(
    ("text", "status", "best"),
    [
        ("Ada led from 1980 to 1985. Cy led from 1990 to 1995.", "verified", "Cy"),
        ("Ada led from 1980 to 1985. Cy came next.", "unverified", "Cy"),
        ("Ada came in 1980. Cy came next.", "chosen", "Cy"),
        ("Ada led from 1980 to 1985. Cy led from 2000 to 2005.", "none", None),
        ("Ada led from 1980 to 1985.", "none", None),
    ],
)
def test_the_direct_answer_enters_as_a_candidate(text, status, best):
    found = answer(model("Ada", direct="Cy", choice="Cy"), text)
    assert (found.status, found.answer) == (status, best)
    assert answer(model("Ada", direct="Cy", choice="Cy"), text, judge=False).answer != "Cy"


def test_a_direct_answer_does_not_displace_an_extracted_one_unasked():
    scripted = model("Ada", direct="Cy", choice="Ada")
    found = answer(scripted, "Ada led from 1990 to 1995. Cy visited from March 1994 to June 1994.")
    assert (found.status, found.answer) == ("chosen", "Ada")


@pytest.mark.parametrize(
    ("text", "direct", "status", "best"),
    [
        ("Ada Voss led from 1990 to 1995.", "Voss", "verified", "Ada Voss"),
        ("Ada Voss led from 1990 to 1995.", "Dr A. Voss", "verified", "Ada Voss"),
        ("Ada Voss led from 1990 to 1995.", "Tom Ayre", "unverified", "Ada Voss"),
        ("Ada Voss led from 1990 to 1995.", None, "verified", "Ada Voss"),
        ("Ada Voss came in 1970.", None, "unverified", "Ada Voss"),
        ("Ada Voss was a chair.", None, "none", None),
        ("Ada Voss came in 1990. Cy came in 1980.", "Ada Voss", "verified", "Ada Voss"),
        ("Ada Voss came in 1990. Cy came in 1980.", "Cy", "chosen", "Cy"),
        ("Ada Voss led from 1990 to 1995. Cy led from 1980 to 1989.", "Cy", "verified", "Ada Voss"),
        ("Ada Voss led from 1990 to 1995. Cy led from 1993 to 1999.", "Cy", "chosen", "Cy"),
    ],
)
def test_verified_needs_no_dissent_that_the_dates_allow(text, direct, status, best):
    found = answer(scripted := model("Ada Voss|Cy", direct=direct), text)
    assert (found.status, found.answer, ties(scripted)) == (status, best, []) and found.why
    with Verifiers() as verifiers:
        assert verifiers.verify(found.case).status == status


@pytest.mark.parametrize(("direct", "judge", "status"), [("Ada", True, "verified"), ("Ada", False, "unverified")])
def test_an_end_from_another_sentence_is_implied_only_if_the_direct_answer_agrees(direct, judge, status):
    facts = {"facts": [{"answer": "Ada", "quote": "Ada came in 1990.", "time": {"start": "1990", "end": "1995"}}]}
    text = "Ada came in 1990. The lab closed in 1995."
    found = answer(model("", direct=direct, facts=facts), text, extract="passage", judge=judge)
    assert found.status == status and bool(found.evidence[0].implied) == judge


def test_a_name_in_tokenized_text_is_the_direct_answer_that_spells_it_plainly():
    found = answer(model(r"T \. B \. Harms", direct="T. B. Harms"), "It was led by T . B . Harms .")
    assert found.answers == ("T . B . Harms",)


def test_an_implied_end_does_not_stand_against_a_reading_that_finds_no_answer():
    ada = {"answer": "Ada", "quote": "Ada came in 1990.", "time": {"start": "1990", "end": "1998"}}
    cy = {"answer": "Cy", "quote": "Cy came in 1998.", "time": {"start": "1998", "end": None}}
    text, facts = "Ada came in 1990. Cy came in 1998.", {"facts": [ada, cy]}
    assert answer(model("", direct="Ada", facts=facts), text, extract="passage").status == "verified"
    found = answer(model("", direct=None, facts=facts), text, extract="passage")
    assert (found.status, found.answer) == ("unverified", "Ada") and "found no answer" in found.reason


@pytest.mark.parametrize(
    ("copied", "name"),
    [
        ("Ada Voss from 1990 to 1995", "Ada Voss"),
        ("Ada Voss from 3 May 1990 to 1995", "Ada Voss"),
        ("Ada Voss (1990–1995)", "Ada Voss"),
        ("Voss Partners ( VP )", "Voss Partners"),
        ("Voss (Norway)", "Voss (Norway)"),
        ("Women in Science", "Women in Science"),
    ],
)
def test_a_name_loses_the_dates_or_initials_that_a_small_model_copies_after_it(copied, name):
    text = f"It was led by {copied}." if "1990" in copied else f"From 1990 to 1995 it was led by {copied}."
    found = answer(model(re.escape(copied)), text, judge=False)
    assert (found.status, found.answer) == ("verified", name)


def test_an_audit_does_not_support_an_open_ended_fact_against_the_direct_answer():
    found = answer(model("Ada", direct="Cy"), "Ada came in 1980. Cy came next.", check="Ada")
    assert (found.answer, found.audit.verdict) == ("Cy", "undetermined")


def test_the_model_is_told_what_now_means_and_when_each_document_was_written():
    write("docs/a.md", "---\ndate: 2021-03-01\n---\nAda chairs Borel Labs.")
    ask("Who chairs Borel Labs now?", scripted := model("Ada"), docs="docs", constraint="time", today=TODAY)
    assert "[A document of 2021-03-01]" in scripted.prompts and "2024-06-12" in scripted.prompts


def test_no_year_is_added_to_a_passage_and_an_unreadable_date_is_named():
    def facts(end):
        return {"facts": [{"answer": "Ada", "quote": text, "time": {"start": "1990", "end": end}}]}

    text = "Ada led in 1990–95."
    found = answer(model("", facts=facts("1994-95")), text, extract="passage")
    assert (found.status, found.case.passages[0].text) == ("verified", text)
    found = answer(model("", facts=facts("after the war")), text, extract="passage")
    assert found.status == "unverified" and "after the war" in found.reason


FEE = {"entity": "Orrin Quay", "relation": "mooring fee", "answer_key": "object", "others": []}


@pytest.mark.parametrize(
    ("question", "constraint", "fee"),
    [
        ("Which mooring fee was in force at Orrin Quay on 3 June 2024?", "as_of", "47 euros"),
        ("What is the current mooring fee at Orrin Quay?", "time", "47 euros"),
        ("What was the mooring fee at Orrin Quay as of June 2023?", "time", "46 euros"),
        ("What was the mooring fee at Orrin Quay in 2018?", "time", "41 euros"),
        ("What is the latest mooring fee at Orrin Quay?", "ordinal", "47 euros"),
    ],
)
def test_the_version_in_force_is_read_and_wins(question, constraint, fee):
    for year in range(2018, 2025):
        write(
            f"docs/{year}.md",
            f"Last updated: 1 January {year}\n\nThe mooring fee at Orrin Quay is {year - 1977} euros.",
        )
    found = ask(question, model(r"\d+ euros", entity=FEE), docs="docs", constraint=constraint, today=TODAY)
    assert (found.status, found.answers) == ("verified", (fee,))


@pytest.mark.parametrize("constraint", ["as_of", "time"])
@pytest.mark.parametrize(("start", "status"), [("2024-03-01", "verified"), ("2024-01-01", "unverified")])
def test_a_start_that_the_extractor_copied_from_the_document_is_no_borrowed_date(constraint, start, status):
    write("docs/a.md", "Last updated: 1 March 2024\n\nThe mooring fee at Orrin Quay is 46 euros.")
    stated = {"answer": "46 euros", "quote": "The mooring fee at Orrin Quay is 46 euros."}
    facts = {"facts": [stated | {"time": {"start": start, "end": None}}]}
    scripted = model("", direct="46 euros", entity=FEE, facts=facts)
    question = "What is the current mooring fee at Orrin Quay?"
    assert ask(question, scripted, docs="docs", constraint=constraint, extract="passage", today=TODAY).status == status


def test_nothing_is_verified_while_a_later_version_went_unread():
    write(
        "docs/2010.md", "effective: 2010-01-01\n\nThe mooring fee at Orrin Quay is 40 euros. Mooring fee, mooring fee."
    )
    for year in range(2011, 2020):
        write(f"docs/{year}.md", f"effective: {year}-01-01\n\nOrrin Quay has reviewed what boats pay, and each fee.")
    found = ask(
        "What is the current mooring fee at Orrin Quay?",
        model(r"\d+ euros", entity=FEE),
        docs="docs",
        constraint="time",
    )
    assert (found.status, found.answer) == ("partial", "40 euros")


def test_the_latest_as_of_a_date():
    facts = [
        {"answer": name, "quote": f"{name} won in {year}.", "time": {"start": year, "end": year}}
        for name, year in (("Ana", "2008"), ("Tom", "2012"), ("Ilse", "2018"))
    ]
    scripted = model("", constraints={"constraints": ["as_of", "ordinal"]}, facts={"facts": facts})
    text = " ".join(stated["quote"] for stated in facts)
    found = ask("Who was the most recent winner as of 2015?", scripted, docs=write("a.txt", text), extract="passage")
    assert (found.status, found.answer, found.case.constraint) == ("verified", "Tom", ("time", "ordinal"))


def test_how_many_counts_what_a_limit_lets_through():
    facts = [
        {"answer": f"Trail {n}", "quote": f"Trail {n} is {km}.", "number": km}
        for n, km in zip("ABC", ("3 km", "8 km", "12 km"), strict=True)
    ]
    scripted = model("", constraints={"constraints": ["count", "number"]}, facts={"facts": facts})
    text = " ".join(stated["quote"] for stated in facts)
    found = ask("How many trails are over 5 km?", scripted, docs=write("a.txt", text), extract="passage")
    assert view.answer(found).startswith('2  (verified)\n  "Trail B is 8 km."')


@pytest.mark.parametrize(("value", "kept"), [(2021, ["fiscal"]), (7, ["time", "fiscal"])])
def test_a_date_that_one_constraint_used_is_not_applied_again(value, kept):
    time = load_spec("time")
    specs = time, time.model_copy(update={"name": "fiscal", "query": parse_field("int")})
    period = Period.of(2021, 2021)
    values = {"time": {"value": period.spelt()}, "fiscal": {"value": value}}
    assert [spec.name for spec in without_second_use_of_date(specs, period, values)] == kept


TEXT = "Lena Voss led Borel Labs from 1990 to 1995. Omar Haddad led it from 1996 to 2003."


def test_an_audit_never_shows_the_model_the_answer():
    found = answer(scripted := model("Lena Voss|Omar Haddad"), TEXT, check="Tom Ayre")
    assert (found.audit.verdict, found.audit.answer, found.audit.quote) == ("contradicted", "Lena Voss", TEXT[:43])
    assert "Tom Ayre" not in scripted.prompts and view.answer(found).startswith("Tom Ayre: contradicted")


def test_a_file_is_audited_row_by_row():
    rows = [f"{QUESTION};{claim};{TEXT}" for claim in ("Lena Voss", "Omar Haddad", "")] + [";Bo;"]
    path = write("a.csv", "\ufeff" + "\r\n".join(["Question;Model Output;Context", *rows]))
    results = list(audit(path, model("Lena Voss|Omar Haddad"), column="model_output", constraint="time"))
    assert [result.audit.verdict for result in results[:3]] == ["supported", "contradicted", "undetermined"]
    assert results[3].error.startswith("a.csv:5: ")


def test_the_commands_audit_and_a_second_question_needs_no_extraction(server):
    def served(body):
        keys = body["response_format"]["json_schema"]["schema"]["properties"]
        found = re.findall(r"((\w+ \w+) led [^.]* (\d{4}) to (\d{4})\.)", task := body["messages"][-1]["content"])
        facts = [{"quote": quote, "answer": name, "time": {"start": a, "end": b}} for quote, name, a, b in found]
        return completion(json.dumps(read(keys, task, facts={"facts": facts}, answer={"answer": None})))

    def extractions():
        return sum('List each "chair"' in body["messages"][-1]["content"] for body in server.seen)

    server.play, path = [served], write("docs/a.txt", TEXT)
    options = ["--docs", "docs", "-c", "time", "--model", "m", "--base-url", server.url, "--json"]
    assert json.loads(cli("ask", QUESTION, "--check", "Voss", *options).stdout)["audit"]["verdict"] == "supported"
    write("a.jsonl", lines({"question": "Who chaired Borel Labs in 1999?", "answer": "Voss"}))
    assert json.loads(cli("audit", "a.jsonl", *options).stdout)["audit"]["answer"] == "Omar Haddad"
    assert extractions() == 1
    write(path, TEXT.replace("Omar", "Ines"))
    assert json.loads(cli("audit", "a.jsonl", *options).stdout)["audit"]["answer"] == "Ines Haddad"


def test_a_folder_is_read_and_indexed_once_until_a_file_is_edited(monkeypatch):
    work, read_plain, build = [], READERS[".txt"], Index._build

    def building(index, texts):
        texts = list(texts)
        work.extend(["index"] if texts else [])
        build(index, texts)

    monkeypatch.setitem(READERS, ".txt", lambda file: work.append(file.name) or read_plain(file))
    monkeypatch.setattr(Index, "_build", building)

    def found(entity):
        return [passage.text for passage in Sources(docs="docs").documents("", entity)]

    write("docs/a.txt", "Ada sings.")
    write("docs/b.txt", "Bo rows.")
    assert found("Bo") == found("Bo") == ["Bo rows."] and work == ["a.txt", "b.txt", "index"]
    write("docs/b.txt", "Cy rows.")
    assert found("Cy") == ["Cy rows."] and work[3:] == ["b.txt", "index"]
