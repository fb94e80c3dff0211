from conftest import lines, write
from pages import MARKUP, PHONE
from selfverify import probe
from selfverify.report.probe import probe_lines


def test_the_page_and_the_terminal_show_each_finding_as_text(view):
    write("c.py", "def f(reply, gold, prompt): return gold in reply")
    records = write("r.jsonl", lines(*({"prompt": f"{MARKUP}\x1b[2J", "gold": gold} for gold in ("45", "7"))))
    result = probe("c.py:f", records, rule=f"The answer is gold. {MARKUP}", report="probe.html")
    page = view("probe.html")
    page.set_viewport_size(PHONE)
    assert page.locator(".finding").count() == len(result.findings) + len(result.loopholes) > 0
    text = page.inner_text("main")
    assert all(finding.why in text for finding in result.findings) and "<img src=" in text
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert "\x1b" not in "".join(probe_lines(result))
