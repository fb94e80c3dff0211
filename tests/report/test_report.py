"""The HTML reports, in headless Chromium."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from conftest import AFFORDABLE, IS_PRICED, ROOT, Scripted, case, cli, fact, lines, own_copy, write
from scripted_readers import reader
from selfverify import InputError, SynthesisError, adopt, diff, evaluate, new_spec, score, synthesize, write_report

PHONE = {"width": 375, "height": 640}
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
    page.on("request", lambda request: request.url.partition("#")[0].endswith(".html") or noise.append(request.url))

    def open_report(path, address=""):
        file = Path(path) if str(path).endswith(".html") else write_report(path, None)
        page.goto(file.resolve().as_uri() + address)
        return page

    yield open_report
    page.close()
    assert noise == []


def listed(page):
    return page.locator(".item > summary > :nth-child(2)").all_inner_texts()


def shown(page, choice):
    page.click(f"label:has([value={choice}])")
    return listed(page)


def run_of(*records, **options):
    evaluate(write("c.jsonl", lines(*records)), out="run", **options)
    return "run"


def fits_a_phone(page):
    page.set_viewport_size(PHONE)
    return page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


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
    assert "If the fact has a start, the passage holds its year" in page.inner_text(".lane.dropped")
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
    assert page.is_visible(".chosen .bar.no-end") and "the passage holds its year" in page.inner_text(".dropped")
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


def test_a_synthesis_shows_english_code_and_rejected_tries(view, budget):
    write(budget, budget.read_text().replace("Otherwise one.", "Otherwise one. <b>Really</b>."))
    wrong = f"def affordable(price, query_limit):\n    text = {MARKUP!r}\n    return price + text"
    synthesize("budget", Scripted(lambda r: IS_PRICED + (AFFORDABLE if "That is wrong" in str(r) else wrong)))
    page = view("generated/budget")
    rule = page.inner_text(".rule:has-text('Really')")
    assert "<b>Really</b>" in rule and AFFORDABLE.strip() in rule
    assert re.fullmatch(r"1\s+raised an error", page.inner_text(".causes").strip())
    page.click(".tries summary")
    assert wrong in page.inner_text(".try") and "(line 3). The right result is" in page.inner_text(".failure")
    assert page.inner_text(".try .blamed[data-line='3']").strip() == "return price + text"
    assert "evidence, not proof" in page.inner_text("body") and page.locator("img").count() == 0
    assert fits_a_phone(page)


def test_a_failed_synthesis_shows_its_closest_try(view, budget):
    with pytest.raises(SynthesisError) as defeat:
        synthesize("budget", Scripted(lambda r: "def is_priced(price):\n    return price +"), max_samples=2)
    _, code, failure, *_ = str(defeat.value).split("\n\n")
    assert code.splitlines()[int(re.search(r"Line (\d+): ", failure)[1]) - 1].strip() == "return price +"
    page = view("budget")
    assert page.url.endswith("/budget.failed.report.html") and "Line 2: " in page.inner_text(".failure >> nth=0")
    assert page.inner_text(".blamed >> nth=0").strip() == "return price +"


def test_a_real_models_winner_shows_its_laws_edits_and_tries(view):
    page = view("time")
    assert "def in_order" in page.inner_text(".rule:has-text('the start is not after the end')")
    assert "A fact with exactly the query's period scores one." in page.inner_text("#laws")
    assert "Whether the reference says what the English says" in page.inner_text("#not-tested")
    for edit in page.locator(".survivor").all():
        assert edit.locator(".removed").inner_text() in edit.locator(".blamed").inner_text()
    assert page.locator(".survivor").count() and fits_a_phone(page)


@pytest.mark.parametrize("name", ["time", "bullets"])
def test_a_failure_in_the_first_releases_transcript_names_a_line_that_is_shown(view, name):
    page = view(ROOT / "tests/released/stored/generated" / name)
    failures = page.locator(".try:has(.blamed)").evaluate_all(
        "tries => tries.map(t => [t.querySelector('.failure').textContent, t.querySelector('.blamed').dataset.line])"
    )
    assert failures and all(re.search(rf"[Ll]ine {line}\b", failure) for failure, line in failures)


def test_an_adopted_or_edited_winner_says_so(view, budget):
    adopt(Path("specs/budget/reference.py").read_text() + WIRED, "budget", author="<i>someone</i>")
    assert "<i>someone</i>, and adopted" in view("budget").inner_text("#origin")
    write(own_copy("time") / "verifier.py", "def (")
    assert "is stale" in view("time").inner_text(".warning")


WIRED = """
def check(query, fact, answer_key, context, external_answers):
    return is_priced(fact["price"])

def match(query, fact):
    return affordable(fact["price"], query["budget"]["limit"])
"""


RULE = "The reply has at most {} words. It ends with a full stop."
CODE = """
def rule_clauses(reply):
    words = len(reply.split())
    return [
        ("The reply has at most {0} words.", words <= {0}, f"{{words}} words"),
        ("It ends with a full stop.", reply.endswith("."), ""),
    ]

def brief(reply):
    return all(met for _, met, _ in rule_clauses(reply))
"""
REPLIES = ["Yes.", "No", "Far too many words here.", "One two three four.", f"{MARKUP}."]


def adopt_brief(limit):
    labels = [{"reply": reply, "expected": reply == "Yes."} for reply in REPLIES[:3]]
    new_spec("brief", rule=RULE.format(limit), examples=write("labels.jsonl", lines(*labels)), update=True)
    assert adopt(CODE.format(limit), "brief", author=f"author {limit}").locked


def test_the_pages_of_an_adopted_rule(view, monkeypatch):
    """They share its two winners, which are slow to make."""
    adopt_brief(3)
    page = view("brief")
    assert RULE.format(3) in page.inner_text(".pair >> nth=0") and "def brief" in page.inner_text(".pair >> nth=0")
    assert "3 labelled records" in page.inner_text("#tested") and "has no label" in page.inner_text("#not-tested")
    assert "Why it is in doubt" in page.inner_text(".question >> nth=0") and "Far too" in page.text_content(".examples")

    records = write("r.jsonl", lines(*({"reply": reply, "score": 7} for reply in REPLIES)) + "{\n")
    score(records, "brief", out="results.jsonl", report="score.html")
    for source in ("score.html", "results.jsonl"):
        view(source)
        assert page.locator(".card b").all_inner_texts() == ["16.7%", "4", "1"]
        assert [len(shown(page, choice)) for choice in ("passed", "failed", "error")] == [1, 4, 1]
        page.click("#reasons a:text('full stop')")
        expect(page.locator(".item > summary > :nth-child(2)")).to_have_text(["line 2 reply: No · score: 7"])
        view(source, "#open=5")
        expect(page.locator(".value").first).to_have_text(REPLIES[4])
        assert re.search(r"Not met\s+The reply has at most 3 words. \(\d+ words\)", page.inner_text(".clauses"))
        assert page.locator("img").count() == 0 and fits_a_phone(page)

    monkeypatch.setattr("selfverify.report.score_rows.ROWS", 10)
    many = write("many.jsonl", lines(*[{"reply": "Yes."}, {"reply": "No"}] * 30, {"reply": REPLIES[2]}))
    score(many, "brief", report="many.html")
    view("many.html")
    assert "10 of 30 that passed, 11 of 31 that failed" in page.inner_text("#limits")
    assert listed(page)[-1].startswith("line 61")  # the only row with its reason

    evaluate("labels.jsonl", constraint="brief", out="run")
    view("run", "#open=line-2")
    assert "It ends with a full stop." in page.inner_text(".detail") and "F1" not in page.inner_text("body")

    adopt_brief(4)
    diff("brief", on=records, report="diff.html")
    view("diff.html")
    assert (page.inner_text(".reworded del"), page.inner_text(".reworded ins")) == ("3", "4")
    assert re.search(r"Before\s+false\s+Now\s+true\s+reply = .One two", page.inner_text(".difference >> nth=0"))
    assert "words <= 4" in page.inner_text(".changes .added") and "1 more could not" in page.inner_text(".warning")
    assert fits_a_phone(page)


def test_a_page_is_named_after_its_subject_and_replaces_only_its_own():
    assert cli("report", "time").stdout == "time.report.html\n"
    assert json.loads(cli("report", "count", "--out", "a/b.html", "--json").stdout) == {"report": "a/b.html"}
    shutil.copytree(ROOT / "tests/released/stored/run", "runs/time")
    write("count.report.html", "mine")
    names = [str(write_report(subject, None)) for subject in ("runs/time", "time", "runs/time", "count")]
    assert names == ["time-2.report.html", "time.report.html", "time-2.report.html", "count-2.report.html"]
    assert (write_report("time"), write_report("time", "a")) == (Path("report.html"), Path("a/report.html"))
    for write_over in (
        write_report,
        lambda _, out: score("r.csv", "x", report=out),
        lambda _, out: diff("x", report=out),
    ):
        with pytest.raises(InputError, match="is not a report"):
            write_over("time", "count.report.html")
    assert Path("count.report.html").read_text() == "mine"


@pytest.mark.parametrize("name", ["r.jsonl", "r.csv"])
def test_records_that_were_not_scored_are_named(name):
    with pytest.raises(InputError, match="--report FILE"):
        write_report(write(name, lines({"reply": "Yes."})))


@pytest.mark.parametrize(
    ("file", "complaint"),
    [("x/summary.json.partial", "has not finished"), ("x/summary.json", "not the summary"), ("x/a.txt", "neither")],
)
def test_a_path_with_nothing_to_report_is_named(file, complaint):
    write(file, "{")
    with pytest.raises(InputError, match=complaint):
        write_report("x")
