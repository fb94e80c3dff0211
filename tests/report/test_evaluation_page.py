"""The page of an evaluation run."""

import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from conftest import ROOT, case, fact, lines, write
from pages import MARKUP, fits_a_phone, listed, shown
from scripted_readers import reader
from selfverify import evaluate


def run_of(*records, **options):
    evaluate(write("c.jsonl", lines(*records)), out="run", **options)
    return "run"


def test_failures_are_filtered_by_the_stage_that_lost_them(view):
    ada, bo = fact("Ada", "1990", "1995"), fact("Bo", "1996", "1999")
    records = [
        case([ada], question="right?", answers=["Ada"]),
        {"question": "Who chaired it on 03/04/1994?", "answer": "Ada", "context": "Ada did."},
        case([ada], question="extract?", answers=["Bo"]),
        case([ada], question="check?", answers=["Ada"], text="no years"),
        case([ada, bo], question="match?", answers=["Bo"]),
    ]
    evaluate(write("c.jsonl", lines(*records) + "{\n"), reader(), out="run", methods=["pipeline", "direct"])
    page = view("run")
    assert [shown(page, stage) for stage in ("right", "parse", "extract", "check", "match")] == [
        [record["question"]] for record in records
    ]
    assert [len(shown(page, stage)) for stage in ("error", "wrong", "all")] == [1, 5, 6]
    scores = [row.split() for row in page.locator("#scores tr").all_inner_texts()]
    assert scores[1][:4] == ["pipeline", "6", "16.7", "3.0–56.4"] and scores[3][:3] == ["direct", "6", "0.0"]
    shown(page, "check")
    assert page.inner_text("#meaning") == "A fact held the expected answer, but Check dropped it."
    assert page.locator("[title]").count() == 0  # nothing waits for a mouse
    page.click(".item")
    expect(page.locator(".lane.dropped .tag")).to_have_text("expected")


def test_the_timeline_places_each_fact_against_the_query(view):
    facts = [fact("Cy", "2001", "2004"), fact("Bo", "1996"), fact("Ada", "1990", "1995", quote="Ada, 1990 to 1995.")]
    run_of(case(facts, text="Ada, 1990 to 1995. Bo from 1996.", answers=["Ada"]))
    page = view("run/results.jsonl", "#open=q")
    asked, ada, bo, cy = (
        page.locator(f".lane.{state} .bar").bounding_box() for state in ("asked", "chosen", "ruled-out", "dropped")
    )
    assert ada["x"] < asked["x"] < ada["x"] + ada["width"] == pytest.approx(bo["x"], abs=1)
    assert ada["width"] == pytest.approx(6 * asked["width"], abs=1) and cy["x"] > bo["x"]
    assert "“Ada, 1990 to 1995.”" in page.inner_text(".lane.chosen")
    assert page.inner_text(".why").startswith("Only Ada (1990 to 1995) meets the question.")
    assert "If the fact has a start, the passage holds the start's year" in page.inner_text(".lane.dropped")
    assert "start_mentioned" not in page.inner_text("body")


def as_released(run, keys):
    """Take out of a run's results what an earlier release did not write."""
    rows = [json.loads(line) for line in Path(run, "results.jsonl").read_text().splitlines()]
    for result in (row["result"] for row in rows):
        for part in (result, *result["evidence"], *result["candidates"], *result["dropped"]):
            for key in keys:
                part.pop(key, None)
    write(Path(run, "results.jsonl"), lines(*rows))


SINCE_THE_SECOND_RELEASE = ["why", "asked", "period", "span", "sentence"]


@pytest.mark.parametrize("missing", [[], SINCE_THE_SECOND_RELEASE, [*SINCE_THE_SECOND_RELEASE, "implied"]])
def test_the_picture_is_what_was_scored(view, missing):
    dated = case([fact("$40")], text="The fee is $40.", constraint="as_of", id="dated", answers=["$40"])
    dated["passages"][0]["meta"] = {"effective": "1993-04-01"}
    text = "😀 Canada sent nobody. Ada was a clerk. Ada has chaired it since 1990. Bo left."
    blanked = case([fact("Ada", "1990", "1997"), fact("Bo", "1970")], text=text, id="blanked", answers=["Ada"])
    broken = case([fact("Ada", "1990"), fact("Bo", "soon")], id="broken", answers=["Ada"])
    as_released(run_of(dated, blanked, broken), missing)

    page = view("run", "#open=dated")
    assert "$40 from 1993-04-01" in page.inner_text(".lane.chosen") and page.is_visible(".chosen .bar.implied")
    assert "the date of its document" in page.inner_text(".lane.chosen")
    assert ("stored before" in page.inner_text("body")) == bool(missing)

    view("run", "#open=blanked")
    expect(page.locator(".chosen .name")).to_have_text("chosen Ada from 1990")
    assert page.is_visible(".chosen .bar.no-end") and "start's year" in page.inner_text(".dropped")
    assert page.inner_text(".chosen .quote") == "“Ada has chaired it since 1990.”"
    page.click(".chosen .source summary")
    expect(page.locator(".chosen .passage")).to_have_text(text)
    assert page.inner_text(".chosen mark").strip() == "Ada has chaired it since 1990."

    view("run", "#open=broken")
    expect(page.locator(".lane.not-scored")).to_have_count(2)
    assert "No fact" not in page.inner_text(".detail")


def test_a_year_outside_the_sentence_is_quoted_too(view):
    text = f"Ada took the chair in 1990. {'Other things happened. ' * 30}The post was abolished in 1997."
    page = view(run_of(case([fact("Ada", "1990", "1997")], text=text, answers=["Ada"])), "#open=q")
    first, second = page.locator(".chosen .quote").all_inner_texts()
    assert first == "“Ada took the chair in 1990.”" and re.fullmatch("“….*abolished in 1997.”", second)


def test_markup_in_a_question_stays_text(view):
    record = case([fact(MARKUP, "1990", quote=MARKUP)], question=MARKUP, id="\ud800", answers=[MARKUP + "x"])
    record["passages"][0]["meta"] = {"url": f"javascript:{MARKUP}"}
    page = view(run_of(record | {"meta": {"type": MARKUP}}))
    page.click(".item")
    page.click(".chosen .source summary")
    assert MARKUP in page.inner_text(".lane.chosen") and MARKUP in page.text_content("#types")
    page.reload()
    assert MARKUP in page.inner_text(".why") and shown(page, "all") == [MARKUP]
    assert page.locator("img, a:not([href^='#'])").count() == 0 and page.title() == "Evaluation of c.jsonl"


@pytest.fixture
def long_run():
    """All of its ids are alike. Every third question is lost at extract."""
    facts = [fact("Ada", "1990"), fact("Zoë Søren", "1970", "1975")]
    return run_of(
        *(case(facts[: 1 + (n == 7)], question=f"Q{n}.", answers=["Ada" if n % 3 else "Bo"]) for n in range(330))
    )


def test_the_address_holds_the_filter_the_search_the_page_and_the_question(view, long_run):
    page = view(long_run)
    assert len(shown(page, "extract")) == 50 and page.inner_text("#shown") == "1 to 50 of 110"
    page.click("#next")
    expect(page.locator(".item > summary").first).to_be_focused()
    expect(page.locator(":focus")).to_be_in_viewport()
    page.click(".item:has-text('Q213.')")
    page.wait_for_url("**/*open=*")
    page.reload()
    assert "Q213." in page.inner_text(".item[open]") and page.inner_text("#shown") == "51 to 100 of 110"

    link = page.get_attribute(".own-link", "href")
    page.fill("#search", "q327")
    assert listed(page) == ["Q327."]
    page.goto("about:blank")
    page.go_back()
    assert listed(page) == ["Q327."] and page.is_checked("[value=extract]") and page.input_value("#search") == "q327"
    page.go_back()
    expect(page.locator("#shown")).to_have_text("51 to 100 of 110")

    view(long_run, link)
    expect(page.locator("#shown")).to_have_text("201 to 250 of 330")
    expect(page.locator(".item[open] .why")).to_be_in_viewport()

    page.fill("#search", "SOREN zoe")  # a fact that lost, with its accents and in another order
    assert listed(page) == ["Q7."] and shown(page, "wrong") == []
    assert "The filter hides 1 match." in page.inner_text("#notice")
    page.click("#notice button")
    assert listed(page) == ["Q7."]


def test_on_a_phone_each_bar_is_inside_its_fact_and_the_years_stay_in_view(view):
    facts = [fact(f"Chair {n}", str(1950 + n), str(1950 + n)) for n in range(60)]
    page = view(run_of(case(facts, answers=["Chair 44"])), "#open=q")
    assert fits_a_phone(page)
    lane = page.locator(".lane").nth(20)
    lane.scroll_into_view_if_needed()
    name, bar, quote = (lane.locator(part).first.bounding_box() for part in (".name", ".bar", ".about"))
    assert name["y"] < bar["y"] < quote["y"]
    for tick in page.locator(".tick").all():
        expect(tick).to_be_in_viewport(ratio=0.99)
    page.click("summary:text('21 more facts')")
    expect(page.locator(".lane")).to_have_count(61)


def test_what_a_large_run_leaves_out_is_said(view, monkeypatch):
    monkeypatch.setattr("selfverify.report.questions.PASSAGE_CHARACTERS", 20)
    monkeypatch.setattr("selfverify.report.questions.TIMELINE_CHARACTERS", 700)
    records = [case([fact("Ada", "1990")], text=f"Ada, 1990, no. {n}", id=n, answers=["Ada"]) for n in range(3)]
    page = view(run_of(*records), "#open=1&open=2")
    assert "facts of 1 question and the whole passages of 1 question." in page.inner_text("#limits")
    page.click(".chosen .source summary")
    expect(page.locator(".detail .note")).to_have_text([re.compile("passage was left out"), re.compile("facts were")])


def test_a_run_of_the_first_release_is_whole(view):
    page = view(ROOT / "tests/released/stored/run", "#open=chair")
    assert "Lena Voss 1990 to 1995" in page.inner_text(".chosen") and "1995" in page.inner_text(".chosen .quote")


def test_a_dropped_fact_with_the_expected_answer_is_in_view_and_not_drawn_as_stated(view):
    facts = [*(fact(f"Chair {n}", str(1935 + n), str(1935 + n)) for n in range(60)), fact("Ada", "2020")]
    text = " ".join(f"Chair {n} led it in {1935 + n}." for n in range(60)) + " Ada led it too."
    page = view(run_of(case(facts, text=text, answers=["Ada"])), "#open=q")
    expect(page.locator(".lane").nth(2)).to_contain_text("dropped Ada")
    assert page.is_visible(".dropped .bar.claimed") and "dropped by Check" in page.inner_text(".legend")


@pytest.mark.parametrize(
    ("search", "found"),
    [("verified", ["A"]), ("unverif", ["B"]), ("U.S. Ambassador", ["A"]), ("京", ["B"]), ("¶", ["B"])],
)
def test_search_finds_what_a_question_shows_from_the_start_of_a_word(view, search, found):
    text = "Ada was the U.S . Ambassador from 1990 to 1995."
    stated = case([fact("Ada", "1990", "1995")], text=text, question="A", answers=["Ada"])
    undated = case([fact("Bo")], text="Bo led 東京 ¶ once.", question="B", answers=["Bo"])
    page = view(run_of(stated, undated), f"#search={search}")
    assert listed(page) == found


def test_a_question_says_how_much_was_read(view):
    coverage = {"read": 2, "total": 9, "gap": "the budget ran out"}
    page = view(run_of(case([fact("Ada", "1990", "1995")], answers=["Bo"], coverage=coverage)), "#open=q")
    assert "read 2 of 9 passages" in page.inner_text(".detail")
    assert shown(page, "retrieval") == listed(page) != []
