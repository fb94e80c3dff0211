import json
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from conftest import shared
from scripted_readers import reader
from selfverify import InputError, ask
from selfverify.qaap.sources import mediawiki
from selfverify.qaap.sources.wikipedia import Wiki

MEDIAWIKI = Path("/usr/share/mediawiki")
PAGES = {
    "Borel Labs": """{| class="infobox"
! colspan=2 | Facts
|-
! Founded
| 1978
|}
'''Borel Labs''' makes lenses.
{| class="wikitable"
! Role !! Name !! Term
|-
| rowspan=2 | Chair || Lena Voss || 1990–95
|-
| Omar Haddad || 1996–2003
|}""",
    "BL": "#REDIRECT [[Borel Labs]]",
    "Tarn (lake)": "It is deep.",
    "Tarn (orchestra)": "It is loud.",
    # After its targets, so that its links are never rendered as missing.
    "Tarn": "* [[Tarn (lake)]], a mountain lake\n* [[Tarn (orchestra)]], an orchestra\n__DISAMBIG__",
}
# The Disambiguator extension is not in Debian's package. This sets the page property as it does.
DISAMBIGUATOR = """
$wgHooks['InternalParseBeforeLinks'][] = function ($parser, &$text) {
    if (strpos($text, '__DISAMBIG__') !== false) { $parser->getOutput()->setPageProperty('disambiguation', ''); }
};
$wgPingback = false;
$wgParserCacheType = CACHE_NONE;
"""


@pytest.fixture(scope="module")
def wiki_url(tmp_path_factory):
    if not (MEDIAWIKI.exists() and shutil.which("php")):
        assert not os.environ.get("SELFVERIFY_REQUIRE_SERVICES"), "MediaWiki is missing"
        pytest.skip("needs Debian's mediawiki, php-cli and php-sqlite3")
    home = tmp_path_factory.mktemp("wiki")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    env = os.environ | {"MW_CONFIG_FILE": str(home / "LocalSettings.php")}

    def maintain(script, *arguments, text=""):
        command = ["php", MEDIAWIKI / "maintenance" / script, *arguments]
        done = subprocess.run(command, env=env, input=text, text=True, capture_output=True)
        assert done.returncode == 0, done.stdout + done.stderr

    places = [f"--dbpath={home}", f"--confpath={home}", f"--server=http://{address}", "--scriptpath="]
    maintain("install.php", "--dbtype=sqlite", *places, "--pass=only-for-this-test", "Test", "Admin")
    with (home / "LocalSettings.php").open("a") as settings:
        settings.write(DISAMBIGUATOR)
    for title, text in PAGES.items():
        maintain("edit.php", title, text=text)
    maintain("runJobs.php")
    with subprocess.Popen(["php", "-S", address, "-t", MEDIAWIKI], env=env, stderr=subprocess.DEVNULL) as php:
        for _ in range(100):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", int(address.split(":")[1]))) == 0:
                    break
            time.sleep(0.1)
        yield f"http://{address}/api.php"
        php.kill()


@pytest.mark.parametrize("entity", ["Borel Labs", "BL", "borel lenses"])
def test_a_page_is_found_by_title_redirect_or_search(wiki_url, entity):
    (passage,) = Wiki(wiki_url).passages(entity, "")
    assert passage.meta["title"] == "Borel Labs"
    assert "Facts: Founded: 1978" in passage.text and "Role: Chair; Name: Omar Haddad; Term: 1996–2003" in passage.text


def test_the_question_settles_a_disambiguation_page(wiki_url):
    assert Wiki(wiki_url).passages("Tarn", "Who led the orchestra Tarn?")[0].text == "It is loud."
    assert Wiki(wiki_url).passages("Nowhere | at all <b>", "") == []


def test_ask_cites_the_pages_url(wiki_url):
    answer = ask("Who chaired Borel Labs in 1994?", reader(), wikipedia=wiki_url, constraint="time")
    assert (answer.status, answer.answer) == ("verified", "Lena Voss")
    assert answer.evidence[0].meta["url"].endswith("Borel_Labs") and answer.evidence[0].meta["revision"] > 0


def test_a_busy_wiki_is_waited_for_and_told_who_asks(server, monkeypatch):
    monkeypatch.setenv("SELFVERIFY_CONTACT", "me@example.org")
    now = {"Retry-After": "0"}
    server.play = [(429, "", now), (200, {"error": {"code": "maxlag"}}, now), (200, {"query": {"pages": {}}})]
    assert Wiki(server.url).page("X") is None
    assert len(server.seen) == 3 and "me@example.org" in server.headers["User-Agent"]


@pytest.mark.parametrize(
    "reply",
    [
        (200, "<html>"),
        (200, {"status": "ok"}),
        (404, ""),
        (200, {"error": {"code": "denied"}}),
        (429, "", {"Retry-After": "900"}),
    ],
)
def test_a_wiki_that_fails_is_named(server, reply):
    server.play = [reply]
    with pytest.raises(InputError, match=server.url):
        Wiki(server.url).page("X")
    server.play = [(200, {"query": {"pages": {"1": {"pageid": 1}}}})]
    assert Wiki(server.url).page("X") == {"pageid": 1}


@pytest.mark.parametrize(
    "reply",
    [(429, "", {"Retry-After": "0"}), (403, ""), (200, {"error": {"code": "ratelimited"}}, {"Retry-After": "0"})],
)
def test_a_rate_limit_says_how_to_give_a_contact(server, monkeypatch, reply):
    monkeypatch.delenv("SELFVERIFY_CONTACT", raising=False)
    server.play = [reply]
    with pytest.raises(InputError, match="Set SELFVERIFY_CONTACT"):
        Wiki(server.url).page("X")


def test_a_long_wait_holds_for_later_questions(server):
    server.play = [(429, "", {"Retry-After": "900"})]
    wiki = Wiki(server.url)
    for title in "XY":
        with pytest.raises(InputError, match="429"):
            wiki.page(title)
    assert len(server.seen) == 1


def test_a_page_is_fetched_again_only_when_it_may_have_changed(server, monkeypatch):
    revision, start = 7, time.time()

    def wiki(path):
        if "action=parse" in path:
            return 200, {"parse": {"text": {"*": f"<p>Text {revision}.</p>"}}}
        return 200, {"query": {"pages": {"1": {"pageid": 1, "title": "X", "lastrevid": revision}}}}

    def read(days):
        server.seen.clear()
        monkeypatch.setattr(
            mediawiki, "time", SimpleNamespace(time=lambda: start + days * 86400, monotonic=time.monotonic)
        )
        (passage,) = Wiki(server.url).passages("X", "")
        return passage.text, passage.meta["revision"], len(server.seen)

    server.play = [wiki]
    assert read(days=0) == ("Text 7.", 7, 2)
    assert read(days=0.9) == ("Text 7.", 7, 0)
    assert read(days=2) == ("Text 7.", 7, 1)
    revision = 8
    assert read(days=4) == ("Text 8.", 8, 2)
    assert read(days=40) == ("Text 8.", 8, 2)
    monkeypatch.setenv("SELFVERIFY_WIKI_HOURS", "0")
    assert read(days=40) == ("Text 8.", 8, 2)


def test_recorded_replies_of_wikipedia(server, monkeypatch):
    monkeypatch.setenv("SELFVERIFY_WIKI_HOURS", "0")

    def play(name):
        server.play = [(200, json.loads(shared(f"data/mediawiki/TestVcr{name}_0.json").read_text()))]
        return Wiki(server.url)

    assert play("PageExistence.test_exists_false").page("X") is None
    assert play("PageExistence.test_exists_true").page("X")["fullurl"].startswith("https://en.wikipedia.org/")
    assert "Python" in play("WikiSearch.test_default").similar("Python")[0]
