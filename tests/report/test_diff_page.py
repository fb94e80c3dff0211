"""The page of a diff."""

import re

from conftest import lines, write
from pages import REPLIES, adopt_brief, fits_a_phone
from selfverify import diff


def test_the_words_the_code_and_the_records_that_changed(view):
    adopt_brief(3)
    records = write("r.jsonl", lines(*({"reply": reply, "score": 7} for reply in REPLIES)) + "{\n")
    adopt_brief(4)
    diff("brief", on=records, report="diff.html")
    page = view("diff.html")
    assert (page.inner_text(".reworded del"), page.inner_text(".reworded ins")) == ("3", "4")
    assert "at most 3 words" in page.inner_text(".turned >> nth=0")
    assert re.search(r"(?s)Before\s+fails.*4 words.*Now\s+passes.*One two", page.inner_text(".difference >> nth=0"))
    assert "words <= 4" in page.inner_text(".changes .added") and "1 more could not" in page.inner_text(".warning")
    assert fits_a_phone(page)
