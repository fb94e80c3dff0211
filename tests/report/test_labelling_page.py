"""The page on which records are labelled."""

import pytest

from conftest import lines, write
from pages import MARKUP, fits_a_phone
from selfverify import InputError, new_spec
from selfverify.api.reports import write_labelling_page
from selfverify.specs import load_spec


def saved(page):
    with page.expect_download() as download:
        page.keyboard.press("s")
    download.value.save_as(download.value.suggested_filename)
    return download.value.suggested_filename


def test_labels_from_the_keyboard_are_saved_in_a_file_that_examples_reads(view):
    replies = ["Known.", MARKUP, "a\r\nb ", "Third.", "Fourth."]
    records = [{"reply": reply, "n": 2**70, "ok": True if reply == "Known." else None} for reply in replies]
    new_spec("brief", rule="The reply is brief.", examples=write("r.jsonl", lines(*records)), label="ok")
    page = view(write_labelling_page("brief"))
    assert MARKUP in page.inner_text(".record:visible") and page.locator("img").count() == 0
    for key in ("n", "ArrowLeft", "Y", "n", "a"):
        page.keyboard.press(key)
    assert "Fourth." in page.inner_text(".record:visible") and fits_a_phone(page)

    new_spec("brief", examples=saved(page), update=True)
    rule = load_spec("brief").entry_rule
    assert {each.arguments[0]: each.expected for each in rule.labelled} == {
        "Known.": True,
        MARKUP: True,
        "a\r\nb ": False,
    }
    assert (rule.not_applicable, rule.unlabelled) == ((("Third.", 2**70),), (("Fourth.", 2**70),))


def test_a_transcript_is_a_conversation_and_any_other_result_is_typed(view):
    chat = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hi"}]
    records = [{"transcript": chat, "expected": None}, {"transcript": chat * 2, "expected": 7}]
    new_spec("turns", rule="Count the turns.", examples=write("r.jsonl", lines(*records)))
    page = view(write_labelling_page("turns"))
    assert page.locator(".record:visible .said:visible").all_inner_texts() == ["Hi"]
    page.keyboard.type("2\n")
    page.keyboard.press("Escape")
    new_spec("turns", examples=saved(page), update=True)
    assert sorted(each.expected for each in load_spec("turns").entry_rule.labelled) == [2, 7]


def test_a_rule_with_no_records_has_no_page():
    new_spec("brief", rule="The reply is brief.")
    with pytest.raises(InputError, match="--examples"):
        write_labelling_page("brief")
