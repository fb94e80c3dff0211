"""What `verified` needs, the dates that a text implies, constraints together, and audits. No model is involved."""

import pytest

from conftest import case, fact
from selfverify import Verifiers
from selfverify.language.text.asking import wanted_by
from selfverify.language.text.phrases import SearchableText
from selfverify.language.text.sentences import sentences


@pytest.fixture(scope="module")
def verify(tmp_path_factory):
    with Verifiers(root=tmp_path_factory.mktemp("root")) as verifiers:
        yield verifiers.verify


def asking(year, text, *facts, **more):
    return case(list(facts), str(year), str(year), text=text, **more)


ANA, MILL = "Ana Rell chaired it from 1970 to 1975.", "The Lorn mill ran from 1990 to 1998."


@pytest.mark.parametrize(
    ("text", "stated", "reason"),
    [
        ("Ana Rell led from 1990 to 1998.", fact("Tom Ayre", "1990", "1998"), "answer is not in the passage"),
        ("Adam led from 1990 to 1998.", fact("Ada", "1990", "1998"), "answer is not in the passage"),
        (f"{ANA} {MILL}", fact("Ana Rell", "1990", "1998"), "start (1990) is not in its own evidence"),
        (f"{ANA} {MILL}", fact("Ana Rell", "1990", "1998", quote=ANA), "start (1990)"),
        (f"{ANA} {MILL}", fact("Ana Rell", "1990", "1998", quote=f"{ANA} {MILL}"), "start (1990)"),
        (f"{ANA} {MILL}", fact("Ana Rell", "1970", "1998"), "end (1998)"),
        (f"{ANA} It ran from 1990 to 1998.", fact("Ana Rell", "1990", "1998"), "start (1990)"),
        ("Ada led from March 1990.", fact("Ada", "1990-05"), "start (1990-05)"),
        ("Ada left in 1998.", fact("Ada", None, "1998"), "no start"),
        ("Ada led from 1990 to 1998.", fact("Ada", "1990", "1998"), None),
        ("Capt. Ada led in 1990–98.", fact("Ada", "1990", "1998"), None),
        ("Ada came on 3 May 1990. She left in 1998.", fact("Ada", "1990-05-03", "1998"), None),
        ("Ada led the firm, as everyone in the town knew, from\n1990 to 1998.", fact("Ada", "1990", "1998"), None),
        ("From 1990 to 1998 Ada led.", fact("Ada", "1990", "1998", quote="Ada led"), None),
        ("李雷从1990年到1998年任主席。", fact("李雷", "1990", "1998"), None),
    ],
)
def test_verified_needs_the_answer_and_its_dates_in_its_own_evidence(verify, text, stated, reason):
    result = verify(asking(1994, text, stated))
    assert (result.status, result.answer) == ("unverified" if reason else "verified", stated["object"])
    assert reason in result.reason if reason else result.reason is None


def test_an_invented_answer_never_beats_a_named_one(verify):
    facts = fact("Ada", "1990", "1998"), fact("Tom", "1994", "1994")
    result = verify(asking(1994, "Ada led from 1990 to 1998. It moved in 1994.", *facts))
    assert (result.status, result.answer) == ("verified", "Ada")


def test_a_successors_start_does_not_replace_an_end_that_the_text_states(verify):
    facts = fact("Ana Rell", "1970", "1990"), fact("Lorn mill", "1990", "1998")
    assert verify(asking(1980, f"{ANA} {MILL}", *facts)).status == "unverified"


def test_a_blanked_end_does_not_stretch_a_selected_fact(verify):
    def status(year):
        return verify(asking(year, "Ana came in 1990.", fact("Ana", "1990", "1992"), constraint="as_of")).status

    assert (status(1991), status(1994)) == ("unverified", "none")


@pytest.mark.parametrize(("quantity", "status"), [(12, "verified"), (21, "unverified")])
def test_a_count_is_checked_against_its_evidence(verify, quantity, status):
    total = fact("stations", "1990", kind="total", quantity=quantity)
    assert verify(asking(1994, "In 1990 it had twelve stations.", total, constraint="count")).status == status


def test_an_order_that_rests_on_a_doubtful_fact_is_not_verified(verify):
    text, facts = "Bo came in 1995. It opened in 1990.", [fact("Ada", "1990"), fact("Bo", "1995")]
    result = verify(case(facts, text=text, constraint="ordinal", asked={"ordinal": 2}))
    assert (result.status, result.answer) == ("unverified", "Bo")


JOINED = "Ada came in 1980. Bo led from 1990 to 1995.", fact("Ada", "1980"), fact("Bo", "1990", "1995")
LATER = "Ada came in 1980. Two years later, Bo took over.", fact("Ada", "1980")


@pytest.mark.parametrize(
    ("given", "status", "answer", "why"),
    [
        (asking(1985, JOINED[0], fact("Ada", "1980", "1990"), JOINED[2]), "verified", "Ada", "Bo follows, in 1990"),
        (asking(1984, *LATER, fact("Bo")), "unverified", "Bo", "counted from 1980"),
        (asking(1984, *LATER, fact("Bo", "1982")), "unverified", "Bo", "counted from 1980"),
    ],
)
def test_the_text_implies_a_date(verify, given, status, answer, why):
    result = verify(given)
    assert (result.status, result.answer) == (status, answer)
    assert why in " ".join(date.reason for kept in result.candidates for date in kept.implied)
    assert all(kept.fact in given["passages"][0]["facts"] for kept in result.candidates)  # still as it was stated


@pytest.mark.parametrize(
    ("given", "status"),
    [
        (asking(1985, *JOINED), "verified"),
        (asking(2000, *JOINED), "unverified"),
        (asking(2000, *JOINED, question="Which directors sat in 2000?"), "verified"),
        (asking(1985, "Ada came in 1980. Bo came next.", fact("Ada", "1980"), fact("Bo")), "unverified"),
    ],
)
def test_an_open_end_is_in_doubt_once_another_answer_has_followed(verify, given, status):
    result = verify(given)
    assert (result.status, result.answer) == (status, "Ada")


def versions(year, constraint, **more):
    passages = [
        {"text": f"The fee is {fee}.", "meta": {"date": day}, "facts": [fact(fee)]}
        for fee, day in (("$65", "2022-03-01"), ("$50", "2020-01-01"))
    ]
    return asking(year, "", constraint=constraint, passages=passages, **more)


@pytest.mark.parametrize("constraint", ["time", "as_of"])
def test_a_later_version_supersedes(verify, constraint):
    assert [verify(versions(year, constraint)).answers for year in (2019, 2021, 2023)] == [(), ("$50",), ("$65",)]
    assert verify(versions(2023, constraint)).status == "verified"
    unread = verify(versions(2023, constraint, unread_versions=[{"source": "new.md", "date": "2023-01-01"}]))
    assert unread.status == "partial" and "new.md" in unread.reason


def test_a_documents_date_does_not_date_what_it_recalls(verify):
    passages = [{"text": "Ada founded it.", "meta": {"date": "2020"}, "facts": [fact("Ada")]}]
    assert verify(asking(2021, "", passages=passages)).status == "unverified"


WINS = [fact("Lorn Cup", year) for year in ("1984", "1997", "2011")]
WHEN = {"when": {"side": "start"}}


@pytest.mark.parametrize(
    ("asked", "question", "answers"),
    [
        (WHEN | {"ordinal": -1}, None, ("2011",)),
        (WHEN | {"ordinal": 2}, None, ("1997",)),
        (WHEN | {"ordinal": -1, "time": {"end": "2000"}}, None, ("1997",)),
        (WHEN, "In which years did it win?", ("1984", "1997", "2011")),
        ({"time": {"end": "2000"}}, "How many times had it won by 2000?", (2,)),
    ],
)
def test_filter_then_order_then_answer(verify, asked, question, answers):
    result = verify(case(WINS, asked=asked, question=question) | {"constraint": list(asked)})
    assert (result.status, result.answers) == ("verified", answers)


@pytest.mark.parametrize(
    ("question", "status", "answers"),
    [
        ("Which trail is over 5 km?", "ambiguous", ("Ridge", "Shore")),
        ("Which trails are over 5 km?", "verified", ("Ridge", "Shore")),
        ("How many trails are over 5 km?", "verified", (2,)),
    ],
)
def test_a_question_gets_one_answer_all_or_their_number(verify, question, status, answers):
    lengths = {"Fell": "3 km", "Shore": "8 km", "Ridge": "twelve km"}
    facts = [{"object": name, "number": km, "quote": f"{name} is {km} long."} for name, km in lengths.items()]
    text = " ".join(stated["quote"] for stated in facts)
    result = verify(case(facts, text=text, constraint="number", asked={"number": {"over": "5 km"}}, question=question))
    assert (result.status, result.answers) == (status, answers)
    assert status == "ambiguous" or [kept.quote[:5] for kept in result.evidence] == list(lengths)[:0:-1]


@pytest.mark.parametrize(
    ("wanted", "questions"),
    [
        (
            "all",
            "Which Halden factories employ 20?|Who were its chairs?|List the trails|What football clubs did he join?",
        ),
        ("one", "Which team plays in Oslo?|Which sports team did he join?|What was its name?|Which campus opened?"),
        ("one", "What position did he hold?|Which bus runs at night?|What does it cost?|Which series won?"),
    ],
)
def test_what_a_question_wants(wanted, questions):
    assert {question: wanted_by(question) for question in questions.split("|")} == dict.fromkeys(
        questions.split("|"), wanted
    )


CHAIRS = [
    fact("Lena Voss", "1990", "1995", quote="Lena Voss led from 1990 to 1995."),
    fact("Omar Haddad", "1996", "2003", quote="Omar Haddad led from 1996 to 2003."),
]


@pytest.mark.parametrize(
    ("year", "claim", "verdict", "quoted"),
    [
        (1994, "lena voss", "supported", "Lena"),
        (1994, "Voss", "supported", "Lena"),
        (1994, "The chair was Lena Voss.", "supported", "Lena"),
        (1994, "Omar Haddad", "contradicted", "Lena"),
        (1994, "Tom Ayre", "contradicted", "Lena"),
        (1994, "Lena Voss and Omar Haddad", "contradicted", "Lena"),
        (1980, "Omar Haddad", "contradicted", "Omar"),
        (1994, "L. Voss", "undetermined", None),
        (1994, "Not Lena Voss", "undetermined", None),
        (1994, " ", "undetermined", None),
        (1980, "Tom Ayre", "undetermined", None),
    ],
)
def test_an_audit(verify, year, claim, verdict, quoted):
    audit = verify(asking(year, " ".join(stated["quote"] for stated in CHAIRS), *CHAIRS, claim=claim)).audit
    assert (audit.verdict, audit.quote and audit.quote[:4]) == (verdict, quoted)
    assert audit.answer == ("Lena Voss" if year == 1994 else None)


def test_an_audit_of_dates_amounts_and_doubtful_facts(verify):
    def verdicts(given, *claims):
        return [verify(given | {"claim": claim}).audit.verdict[0] for claim in claims]

    when = case([fact("Ada", "2002-05")], constraint="when", asked=WHEN)
    assert verdicts(when, "May 2002", 2002, "2003", "3 May 2002", "long ago") == list("sscuu")
    assert verdicts(versions(2023, "time"), "$65", "$50", "$70", "65 dollars") == list("sccu")
    assert verdicts(asking(1994, "Ada led.", fact("Ada")), "Ada", "Bo") == list("uu")
    assert verdicts(asking(1994, None, fact("Ada", "1990"), unread=["FY9"]), "Ada", "Bo") == list("uu")


def many(count):
    facts = [fact(f"Person {n}", str(1000 + n % 9000), str(1000 + n % 9000)) for n in range(count)]
    return facts, " ".join(f"{stated['object']} led in {stated['time']['start']}." for stated in facts)


def test_what_check_is_given_grows_with_the_facts_and_not_with_their_square(monkeypatch, verify):
    from selfverify.qaap.decide.wall import Constraint

    read, check = [], Constraint.check

    def counting(self, query, claims):
        read[-1] += sum(len(claim.context) for claim in claims)
        return check(self, query, claims)

    monkeypatch.setattr(Constraint, "check", counting)
    for count in (500, 2000):
        read.append(0)
        facts, text = many(count)
        result = verify(asking(1400, text, *facts, fact("Person 7", "9999", "9999")))
        assert (result.status, result.answer, len(result.dropped)) == ("verified", "Person 400", 1)
    assert read[1] < 5 * read[0]


def test_an_order_among_as_many_facts_as_a_case_may_hold(verify):
    facts, text = many(10_000)
    result = verify(case(facts, text=text, constraint="ordinal", asked={"ordinal": -20}))
    assert (result.status, result.answer) == ("verified", "Person 8980")


def test_a_phrase_is_found_alike_in_a_short_and_a_long_text():
    for filler in ("", "and so on, " * 3000):
        text = SearchableText(f"{filler}Adam met İda O’Neil , then\nADA  Quill.")
        found = [text.first(phrase) for phrase in ("ada quill", "İda O'Neil, then", "Ada met", "")]
        assert [span and text.text[slice(*span)] for span in found] == ["ADA  Quill", "İda O’Neil , then", None, None]


@pytest.mark.parametrize(
    "text", ["Capt. Ames led it.|Bo left.", "He fought in World War I.|Bo did not.", "A \ud83d came.|It is 5 ft. long."]
)
def test_sentences(text):
    assert list(sentences(text.replace("|", " "))) == text.split("|")
    assert list(sentences(text.replace("|", " ") + " It went on." * 1000))[2:] == ["It went on."] * 1000
