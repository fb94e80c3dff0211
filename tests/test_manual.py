"""The manual's examples run and print what their pages show, and its links lead somewhere."""

import re
import shutil
from pathlib import Path

import pytest
import typer.main

from conftest import ROOT, write
from manual_model import respond
from manual_pages import run_page, tokens
from selfverify.cli import app

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
# The commands of the results need data sets and models, and the tests of the reports need a browser.
WITH_EXAMPLES = [page for page in PAGES if not str(page.relative_to(ROOT)).startswith(("docs/results", "docs/reports"))]


def name(page):
    return str(page.relative_to(ROOT))


def page_before(page):
    link = re.search(r"This page continues from \[.*?\]\(([^)#]+)", page.read_text())
    return (page.parent / link[1]).resolve() if link else None


def run_with_sequels(page, monkeypatch):
    run_page(page)
    left = Path.cwd()
    for sequel in (other for other in WITH_EXAMPLES if page_before(other) == page):
        monkeypatch.chdir(shutil.copytree(left, left.with_name(name(sequel).replace("/", "-"))))
        run_with_sequels(sequel, monkeypatch)


@pytest.mark.parametrize("page", [page for page in WITH_EXAMPLES if not page_before(page)], ids=name)
def test_the_examples_print_what_the_page_shows(page, server, monkeypatch):
    monkeypatch.setattr("selfverify.validation.suite.DRAWS", 20)  # no page shows how many inputs were drawn
    server.play = [respond]
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    shutil.copytree(ROOT / "examples", "examples")
    run_with_sequels(page, monkeypatch)


@pytest.mark.parametrize(
    "example",
    [
        "```console\n$ echo one\ntwo\n```",
        "```console\n$ printf 'one\\ntwo'\none\n```",
        "```sh\nselfverify verify absent.jsonl\n```",
        "```python\nprint(1)\n```\n\n```text\n2\n```",
        "```python\ndef test_it():\n    assert False\n```",
    ],
)
def test_a_wrong_example_is_caught(example):
    with pytest.raises(AssertionError):
        run_page(write("page.md", example))


def anchors(page):
    """As GitHub makes them from headings."""
    found = tokens(page)
    headings = [found[at + 1].content for at, token in enumerate(found) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    inline = [child for token in tokens(page) for child in token.children or ()]
    targets = [child.attrs.get("href") or child.attrs.get("src") for child in inline]
    return [target.partition("#")[::2] for target in targets if target and "://" not in target]


def test_links_and_anchors_lead_somewhere():
    broken, reached = [], {ROOT / "README.md"}
    for page in PAGES:
        for path, anchor in links(page):
            reached.add(target := (page.parent / path).resolve() if path else page)
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{name(page)}: {path}#{anchor}")
    assert not broken and reached >= set(PAGES)


def test_the_source_names_only_pages_that_exist():
    files = [file for folder in ("selfverify", "sandbox", "benchmarks") for file in (ROOT / folder).rglob("*.py")]
    named = {page for file in files for page in re.findall(r"docs/[\w/-]+\.md", file.read_text())}
    assert named and named <= set(map(name, PAGES))


def test_the_manual_names_every_option():
    manual = set(re.findall(r"--[\w-]+", "".join(page.read_text() for page in PAGES)))
    options = [option for command in typer.main.get_command(app).commands.values() for option in command.params]
    spellings = [{*option.opts, *option.secondary_opts} for option in options if option.opts[0].startswith("-")]
    assert [flags for flags in spellings if not flags & manual] == []
