"""The HTML reports, in headless Chromium."""

import json
import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from conftest import AFFORDABLE, IS_PRICED, Scripted, case, cli, fact, lines, own_copy, write
from selfverify import InputError, adopt, evaluate, synthesize, write_report
from test_ask import reader

MARKUP = '</script></pre><img src="missing.png" onerror="document.title=1"><!-- {{ 7*7 }} &amp;'


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("google-chrome")):
        assert not os.environ.get("SELFVERIFY_REQUIRE_SERVICES"), "Chromium is missing"
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])


@pytest.fixture
def view(browser):
    """Opens a report, which may neither complain nor load anything."""
    page, noise = browser.new_page(offline=True), []
    page.on("console", lambda message: noise.append(message.text))
    page.on("pageerror", noise.append)
    page.on("request", lambda request: request.url.endswith("/report.html") or noise.append(request.url))

    def open_report(path):
        page.goto(write_report(path).resolve().as_uri())
        return page

    yield open_report
    page.close()
    assert noise == []


def shown(page, stage):
    page.click(f"label:has([value={stage}])")
    return page.locator(".question > summary > :nth-child(2)").all_inner_texts()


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


def test_the_timeline_places_kept_and_dropped_facts_against_the_query(view):
    facts = [fact("Cy", "2001", "2004"), fact("Bo", "1996"), fact("Ada", "1990", "1995", quote="Ada, 1990 to 1995.")]
    record = case(facts, text="Ada, 1990 to 1995. Bo from 1996.", answers=["Ada"])
    evaluate(write("c.jsonl", lines(record)), out="run")
    page = view("run/results.jsonl")
    page.click(".question")
    asked, ada, bo, cy = (
        page.locator(f".lane.{state} .bar").bounding_box() for state in ("asked", "chosen", "kept", "dropped")
    )
    assert ada["x"] < asked["x"] < ada["x"] + ada["width"] == pytest.approx(bo["x"], abs=1)
    assert ada["width"] == pytest.approx(6 * asked["width"], abs=1) and cy["x"] > bo["x"]
    assert "“Ada, 1990 to 1995.”" in page.inner_text(".lane.chosen")
    assert "failed start_mentioned" in page.inner_text(".lane.dropped")


def test_markup_in_a_question_stays_text(view):
    record = case([fact(MARKUP, "1990", quote=MARKUP)], question=MARKUP, id="\ud800", answers=[MARKUP + "x"])
    record["passages"][0]["meta"] = {"url": f"javascript:{MARKUP}"}
    evaluate(write("c.jsonl", lines(record | {"meta": {"type": MARKUP}})), out="run")
    page = view("run")
    page.click(".question")
    assert MARKUP in page.inner_text(".lane.chosen") and MARKUP in page.text_content("#types")
    assert shown(page, "all") == [MARKUP]
    assert page.locator("img, a").count() == 0 and page.title() == "Evaluation of c.jsonl"


def test_a_long_run_shows_one_page_at_a_time(view):
    records = (case([fact("Ada", "1990")], question=f"Q{n}.", answers=["Ada" if n % 3 else "Bo"]) for n in range(3000))
    evaluate(write("c.jsonl", lines(*records)), out="run")
    page = view("run")
    assert len(shown(page, "extract")) == 50 and page.inner_text("#shown") == "1 to 50 of 1000"
    page.click("#next")
    assert page.inner_text(".question >> nth=0").split()[1] == "Q150."
    page.fill("#search", "q2997")
    assert shown(page, "extract") == ["Q2997."]


def test_a_synthesis_shows_english_code_and_rejected_tries(view, budget):
    write(budget, budget.read_text().replace("Otherwise one.", "Otherwise one. <b>Really</b>."))
    wrong = f"def affordable(price, query_limit):\n    return float(price < query_limit or {MARKUP!r} == '')"
    synthesize("budget", Scripted(lambda r: IS_PRICED + (AFFORDABLE if "That is wrong" in str(r) else wrong)))
    page = view("generated/budget")
    page.click(".tries summary")
    rule = page.inner_text(".rule:has(.tries)")
    assert all(part in rule for part in ("<b>Really</b>", AFFORDABLE.strip(), wrong, "The right result is 1.0"))
    assert "evidence, not proof" in page.inner_text("body") and page.locator("img").count() == 0


def test_an_adopted_or_edited_winner_says_so(view, budget):
    adopt(Path("specs/budget/reference.py").read_text() + WIRED, "budget", author="<i>someone</i>")
    assert "<i>someone</i> (adopted)" in view("budget").inner_text("dl")
    write(own_copy("time") / "verifier.py", "def (")
    assert "is stale" in view("time").inner_text(".warning")


WIRED = """
def check(query, fact, answer_key, context, external_answers):
    return is_priced(fact["price"])

def match(query, fact):
    return affordable(fact["price"], query["budget"]["limit"])
"""


def test_the_command_replaces_only_its_own_page():
    assert [cli("report", "time").stdout for _ in range(2)] == ["report.html\n"] * 2
    assert json.loads(cli("report", "count", "--out", "a/b.html", "--json").stdout) == {"report": "a/b.html"}
    write("report.html", "mine")
    assert cli("report", "time").returncode == 2 and Path("report.html").read_text() == "mine"


@pytest.mark.parametrize(
    ("file", "complaint"),
    [("x/summary.json.partial", "has not finished"), ("x/summary.json", "not the summary"), ("x/a.txt", "neither")],
)
def test_a_path_with_nothing_to_report_is_named(file, complaint):
    write(file, "{")
    with pytest.raises(InputError, match=complaint):
        write_report("x")
