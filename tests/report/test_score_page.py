"""The page of a scored file."""

import re

from playwright.sync_api import expect

from conftest import lines, write
from pages import REPLIES, adopt_brief, fits_a_phone, listed, shown
from selfverify import evaluate, score


def test_rows_are_listed_by_verdict_and_reason(view, monkeypatch):
    adopt_brief(3)
    records = write("r.jsonl", lines(*({"reply": reply, "score": 7} for reply in REPLIES)) + "{\n")
    score(records, "brief", out="results.jsonl", report="score.html")
    for source in ("score.html", "results.jsonl"):
        page = view(source)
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
