"""The page of a verifier."""

import re
from pathlib import Path

import pytest

from conftest import AFFORDABLE, IS_PRICED, ROOT, Scripted, own_copy, write
from pages import MARKUP, RULE, adopt_brief, fits_a_phone
from selfverify import SynthesisError, adopt, synthesize


def test_a_synthesis_shows_english_code_and_rejected_tries(view, budget):
    write(budget, budget.read_text().replace("Otherwise one.", "Otherwise one. <b>Really</b>."))
    wrong = f"def affordable(price, query_limit):\n    text = {MARKUP!r}\n    return price + text"
    synthesize("budget", Scripted(lambda r: IS_PRICED + (AFFORDABLE if "That is wrong" in str(r) else wrong)))
    page = view("generated/budget")
    rule = page.inner_text(".rule:has-text('Really')")
    assert "<b>Really</b>" in rule and AFFORDABLE.strip() in rule
    assert re.fullmatch(r"1\s+raised an error", page.inner_text(".causes").strip())
    assert "2 of 6" in page.inner_text(".tries summary") and "2 of 8" in page.inner_text(".card[href='#tries']")
    assert "No questions were sought" in page.inner_text("#questions")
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
    english_and_code = page.inner_text(".rule:has-text('the start is not after the end')")
    assert "def failed_condition" in english_and_code and "def match" in english_and_code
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
    assert "out of date" in view("time").inner_text(".warning")


WIRED = """
def check(query, fact, answer_key, context, external_answers):
    return is_priced(fact["price"])

def match(query, fact):
    return affordable(fact["price"], query["budget"]["limit"])
"""


def test_the_page_of_an_adopted_rule(view):
    adopt_brief(3)
    page = view("brief")
    assert RULE.format(3) in page.inner_text(".pair >> nth=0") and "def brief" in page.inner_text(".pair >> nth=0")
    assert "3 labelled records" in page.inner_text("#tested") and "has no label" in page.inner_text("#not-tested")
    assert "Is that right?" in page.inner_text(".question >> nth=0") and "Far too" in page.text_content(".examples")
    assert page.locator("#missed li").count() and page.locator("#sentences ~ table:not(.causes) tr").count() == 2


def test_edited_code_is_not_said_to_agree_with_the_labels(view):
    adopt_brief(3)
    code = Path("generated/brief/verifier.py")
    write(code, code.read_text().replace("words <= 3", "words <= 9"))
    page = view("brief")
    assert "labels.jsonl:3" in page.inner_text(".warning") and "agree" not in page.inner_text("main")
