import re
from datetime import date

import pytest

from conftest import Scripted, cli, write
from scripted_readers import DOCS, PEOPLE, QUESTION, reader, served
from selfverify import InputError, ModelError, Verifiers, ask
from selfverify.qaap.parse.asked import read_question
from selfverify.qaap.parse.in_steps import pick_constraints
from selfverify.report import answers as view


def pdf(*pages):
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{' '.join(f'{3 + 2 * n} 0 R' for n in range(len(pages)))}]>>",
    ]
    for number, text in enumerate(pages):
        font, stream = "<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>", f"BT /F 9 Tf 9 9 Td ({text}) Tj ET"
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 99]/Resources<</Font{font}>>/Contents {4 + 2 * number} 0 R>>"
        )
        objects.append(f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream")
    body, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    count = len(objects) + 1
    return f"{body}xref\n0 {count}\n{table}trailer\n<</Size {count}/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF"


@pytest.mark.parametrize(
    ("when", "direct", "answer", "file"),
    [
        ("in May 1994", "Lena Voss", "Lena Voss", "history.md"),
        ("in 1999", "Lena Voss", "Omar Haddad", "board.html"),
        ("now", "Ines Corvo", "Ines Corvo", "board.html"),
    ],
)
def test_a_cited_answer_from_a_folder(when, direct, answer, file):
    model = reader(answer={"answer": direct, "reasoning": "..."})
    found = ask(f"Who chaired Borel Labs {when}?", model, docs=DOCS, today=date(2024, 1, 1))
    assert (found.status, found.answer) == ("verified", answer)
    assert answer in found.evidence[0].quote and found.evidence[0].meta["file"].endswith(file)


@pytest.mark.parametrize("profile", ["small", "capable"])
def test_extraction_never_sees_the_asked_time(profile):
    model = reader(profile, facts={"facts": []})
    found = ask("Who chaired Borel Labs in Feb 1961?", model, docs=DOCS, constraint="time", judge=False)
    assert found.status == "none"
    after_parse = "".join(message.content for request in model.requests[1:] for message in request.messages)
    assert "Lena Voss" in after_parse and "1961" not in after_parse and "Feb" not in after_parse


def test_a_strong_models_quotes_are_checked():
    def stated(answer, quote, start, end):
        return {"answer": answer, "quote": quote, "time": {"start": start, "end": end}}

    text = "Lena Voss chaired it in 1990–95. It moved in 1997."
    facts = [
        stated("Lena Voss", "She was the chair", "1990", "1995"),
        stated("Nobody Real", "It moved in 1997.", "1997", "present"),
    ]
    model = reader("capable", facts={"facts": facts})
    found = ask(QUESTION, model, retriever=lambda question: [{"text": text, "id": "doc-7"}])
    assert (found.status, found.evidence[0].quote, found.evidence[0].id) == ("verified", text[:32], "doc-7")
    assert ask("Who chaired Borel Labs in 1998?", model, retriever=lambda question: [text]).status == "unverified"


def test_a_start_and_an_end_on_two_pages_are_one_fact():
    path = write("board.pdf", pdf("Borel Labs: Lena Voss joined as chair in 1990.", "Lena Voss resigned in 1995."))
    (evidence,) = ask(QUESTION, reader(), docs=path).evidence
    assert evidence.fact["time"] == {"start": "1990", "end": "1995"}
    assert (evidence.meta["page"], evidence.meta["also"]["page"]) == (1, 2)
    assert ask("Who chaired Borel Labs in 1997?", reader(), docs=path).status == "none"


def test_memory_needs_corroboration_when_there_are_documents():
    alone = ask(QUESTION, reader())
    assert (alone.status, alone.answer) == ("unverified", "Piet Aalders")
    found = ask(QUESTION, reader(), retriever=lambda question: ["Lena Voss led from 1990 to 1995."], memory=True)
    assert (found.answer, found.dropped[0].condition) == ("Lena Voss", "corroborated")


def test_search_picks_among_many_documents():
    for number in range(200):
        write(f"docs/{number}.txt", f"Omar Haddad was chair of Firm {number} in May 1994.")
    write("docs/deep/it.TXT", "\ufeffLena Voss was chair of Borel Labs from 1990 to 1995.\r\n")
    assert ask('Who chaired "Borel Labs" OR NOT* in May 1994?', reader(), docs="docs").answers == ("Lena Voss",)


def test_unreadable_documents_are_named_and_the_rest_answer(server):
    write("docs/broken.pdf", "not a pdf")
    write("docs/old.txt", "Borel Labs, Tromsø".encode("cp1252"))
    server.play = [served]
    done = cli(
        "ask", QUESTION, "--docs", "docs", DOCS, "--extract", "sentence", "--model", "m", "--base-url", server.url
    )
    assert done.returncode == 1 and "broken.pdf" in done.stderr and "old.txt: not UTF-8" in done.stderr
    assert done.stdout.startswith('Lena Voss  (verified)\n  "Lena Voss chaired') and "read 2 of 2" in done.stdout


def test_a_bad_question_costs_no_model_call():
    model = reader()
    for question in ("Who chaired it on 03/04/2024?", " ", "x" * 3000):
        with pytest.raises(InputError):
            ask(question, model)
    assert not model.requests


def test_a_reply_is_data_not_code():
    with pytest.raises(ModelError, match="JSON"):
        ask(QUESTION, Scripted(lambda request: "{'entity': open('made', 'w')}"))


def test_a_filter_combines_with_an_order():
    model = reader(constraints={"constraints": ["ordinal", "time"]})
    found = ask("Who was the last chair of Borel Labs before 2000?", model, docs=DOCS)
    assert (found.case.constraint, found.status, found.answer) == (("time", "ordinal"), "verified", "Omar Haddad")


@pytest.mark.parametrize(
    ("question", "constraint", "value"),
    [
        ("Who was the second chair in the First Republic?", "ordinal", {"position": 2}),
        ("Who was the second to last chair?", "ordinal", {"position": -2}),
        ("Who was the twenty-first chair?", "ordinal", {"position": 21}),
        ("When did the chair of West End Labs start?", "when", {"side": "start", "about": None}),
        ("In what year did the chair step down?", "when", {"side": "end", "about": None}),
    ],
)
def test_a_specs_own_words_are_read_without_the_model(question, constraint, value):
    parts = {"entity": "Borel Labs", "relation": "second chair", "answer_key": "object", "others": []}
    model = reader(entity=parts, position={"position": 21}, about={"about": "borel labs"})
    query = ask(question, model, docs=DOCS, constraint=constraint).case.query
    assert query[constraint] == value and (query["relation"] == "chair") == (constraint == "ordinal")


def test_an_event_is_dated_by_a_sub_question():
    model = reader(anchor={"anchor": "the Skarvik strike"})
    texts = [
        "Lena Voss was chair from 1990 to 1995. Omar Haddad was chair from 1996 to 2003.",
        "The Skarvik strike began in May 1997.",
    ]
    found = ask(
        "Who chaired Borel Labs when the Skarvik strike began?", model, retriever=lambda q: texts, constraint="relative"
    )
    assert (found.answer, found.case.query["relative"]["anchor"]["start"]) == ("Omar Haddad", "1997-05")
    assert f'dated by: "{texts[1]}"' in view.answer(found)


@pytest.mark.parametrize(("closed", "answer"), [("Removed.", 99), ("who knows", 101)])
def test_a_small_model_is_asked_for_each_kind_on_its_own(closed, answer):
    def facts(task):
        numbers = re.findall(r"(\d+) stations", task)
        return {"facts": [{"answer": "stations", "quantity": int(number)} for number in numbers]}

    def kind(task):
        return "total" if "had" in task else "added" if task.endswith("8") else closed

    told = ["In 2021 Borel Labs had 93 stations. In 2023, 8 stations opened and 2 stations closed."]
    others = reader(facts=facts).script
    model = Scripted(lambda r: others(r) if r.json_schema else kind(r.messages[-1].content), profile="small")
    found = ask("How many stations in 2024?", model, retriever=lambda question: told, constraint="count")
    assert found.answer == answer
    assert [gone.condition for gone in found.dropped] == ["has_kind"] * (answer == 101)


def test_a_plural_question_gets_every_answer_that_fits():
    found = ask("Who were the chairs of Borel Labs from 1985 to 2000?", reader(), docs=DOCS)
    assert set(found.answers) == set(PEOPLE[:3])
    assert all(name in view.answer(found).partition("Asked:")[0] for name in PEOPLE[:3])


@pytest.mark.parametrize(
    ("question", "picked"),
    [
        (QUESTION, ["time"]),
        ("Who chaired Borel Labs before 1990?", ["time"]),
        ("Who chaired Borel Labs before Lena Voss?", ["relative"]),
        ("When did Lena Voss leave?", ["when"]),
        ("Who was the first chair?", ["ordinal"]),
        ("Which trail is under 5 km?", ["number"]),
    ],
)
def test_a_clear_question_needs_no_model_to_pick_its_constraint(question, picked):
    model = reader()
    specs = pick_constraints(model, read_question(question, date(2024, 1, 1)), Verifiers().usable_specs(), None)
    assert [spec.name for spec in specs] == picked and not model.requests
