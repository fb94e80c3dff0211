"""Open a report in headless Chromium, and read it as a person would."""

import os
import shutil
from pathlib import Path

import pytest

import selfverify
from conftest import lines, write

PHONE = {"width": 375, "height": 640}
MARKUP = '</script></pre><img src="missing.png" onerror="document.title=1"><!-- {{ 7*7 }} &amp;'


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("google-chrome")):
        assert not os.environ.get("SELFVERIFY_REQUIRE_SERVICES"), "Chromium is missing"
        pytest.skip("needs chromium on the PATH")
    from playwright.sync_api import sync_playwright  # the sandbox is also tested where it is not installed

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
        file = Path(path) if str(path).endswith(".html") else selfverify.write_report(path)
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


def fits_a_phone(page):
    page.set_viewport_size(PHONE)
    return page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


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
    selfverify.new_spec("brief", rule=RULE.format(limit), examples=write("labels.jsonl", lines(*labels)), update=True)
    assert selfverify.adopt(CODE.format(limit), "brief", author=f"author {limit}").locked
