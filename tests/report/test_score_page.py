"""The page of a scored file."""

import json
import re

from playwright.sync_api import expect

from conftest import lines, write
from pages import REPLIES, adopt_brief, fits_a_phone, listed, shown
from rule_files import TRANSCRIPTS, make_policy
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


def test_a_policy_is_shown_by_rule_and_a_transcript_as_a_conversation(view):
    make_policy()
    records = [each | {"customer": {"tier": tier}} for each, tier in zip(TRANSCRIPTS, ["gold", *"abc"], strict=True)]
    broken = [{"messages": wrong} for wrong in (1, 2)]
    score(write("r.json", json.dumps(records + broken)), "policy", out="scored.jsonl", report="score.html")
    for source in ("score.html", "scored.jsonl"):
        page = view(source)
        assert page.locator("#errors tr").count() == 2 and page.inner_text("#errors b") == "2"
        assert len(shown(page, "untested")) == 1
        page.click("#by-rule a:text('record 2, turn 6')")
        expect(page.locator(".turns .marked")).to_have_text(re.compile(r"6 assistant\s*cancel\(\{\}\)"))
        assert "Can you cancel it?" in page.inner_text(".turns") and "Hello" not in page.inner_text(".turns")
        page.click("text=The whole conversation")
        expect(page.locator(".turns").last).to_contain_text("Hello?")
        page.click("#by-rule a:text('one_refund')")
        expect(page.locator(".item > summary > :nth-child(2)")).to_have_text([re.compile("record 4")])
        view(source, "#search=tier: gold")
        expect(page.locator(".item > summary > :nth-child(2)")).to_have_text([re.compile("record 1")])
    assert fits_a_phone(page)


def test_other_code_is_named(view):
    adopt_brief(3)
    other = write("other.py", "def brief(reply):\n    return len(reply) < 3 and reply != 'No'")
    score(write("r.jsonl", lines(*({"reply": reply} for reply in REPLIES))), "brief", verifier=other, report="s.html")
    page = view("s.html")
    assert "other.py" in page.inner_text("#verifier")
    assert page.locator("#reasons code").all_inner_texts() == ["len(reply) < 3", "reply != 'No'"]
