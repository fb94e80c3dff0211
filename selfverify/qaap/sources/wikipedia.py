"""Passages from Wikipedia or any other MediaWiki, through its API."""

import os
import re
import threading
import time
from importlib.metadata import version
from typing import Any
from urllib.parse import urlsplit

import httpx2

from selfverify.errors import InputError
from selfverify.qaap.cases import Passage
from selfverify.qaap.sources.index import Index
from selfverify.qaap.sources.markup import page_text, parse_html
from selfverify.qaap.sources.passages import passages

WIKIPEDIA = "https://en.wikipedia.org/w/api.php"
TRIES = 4
LONGEST_WAIT = 60


class WikiError(InputError):
    """The wiki could not be reached or understood."""


class Wiki:
    """Requests go one at a time and name the operator (SELFVERIFY_CONTACT), as Wikimedia's policy asks."""

    def __init__(self, url: str = WIKIPEDIA) -> None:
        if not re.match(r"https?://[^/\s]", url):
            raise InputError(f"A wiki's URL is that of its API, such as {WIKIPEDIA}.")
        self._url = url if urlsplit(url).path.endswith(".php") else f"{url.rstrip('/')}/api.php"
        contact = os.environ.get("SELFVERIFY_CONTACT", "no contact given").encode("ascii", "replace").decode()
        self._headers = {"User-Agent": f"selfverify/{version('selfverify')} ({contact})"}
        self._turn = threading.Lock()

    def passages(self, entity: str, question: str) -> list[Passage]:
        """The entity's page, or else the page most like it. The question settles a disambiguation page."""
        page = self.page(entity)
        if page is None:
            page = next(filter(None, map(self.page, self.similar(entity)[:3])), None)
        if page is not None and self._is_disambiguation(page):
            page = self._meant(page, question)
        if page is None:
            return []
        return passages(page_text(self._html(page)), {"title": page["title"], "url": page.get("fullurl")})

    def page(self, title: str) -> dict[str, Any] | None:
        """After redirects; None if there is no such page."""
        reply = self._get(
            action="query", titles=title.replace("|", " "), redirects=1, prop="info|pageprops", inprop="url"
        )
        pages = reply.get("query", {}).get("pages", {})
        return next((page for page in pages.values() if "pageid" in page), None)

    def similar(self, words: str) -> list[str]:
        plain = " ".join(re.findall(r"\w+", words)).lower()  # no search operators
        for what in ({}, {"srwhat": "text"}) if plain else ():  # a plain wiki searches titles unless told otherwise
            found = self._get(action="query", list="search", srsearch=plain, srlimit=5, **what)
            if titles := [hit["title"] for hit in found.get("query", {}).get("search", [])]:
                return titles
        return []

    def _html(self, page: dict[str, Any]) -> Any:
        reply = self._get(action="parse", pageid=page["pageid"], prop="text", disableeditsection=1, disabletoc=1)
        return parse_html(reply.get("parse", {}).get("text", {}).get("*", ""))

    def _is_disambiguation(self, page: dict[str, Any]) -> bool:
        return "disambiguation" in page.get("pageprops", {})

    def _meant(self, page: dict[str, Any], question: str) -> dict[str, Any] | None:
        links = [(item.get_text(), item.select_one("a[title]:not(.new)")) for item in self._html(page).select("li")]
        options = [(text, str(link["title"])) for text, link in links if link]
        for at in [*Index(text for text, _ in options).search(question), *range(len(options))][:3]:
            if (found := self.page(options[at][1])) and not self._is_disambiguation(found):
                return found
        return None

    def _get(self, **parameters: Any) -> dict[str, Any]:
        parameters |= {"format": "json", "maxlag": 5}
        with self._turn:
            for attempt in range(1, TRIES + 1):
                try:
                    response = httpx2.get(
                        self._url, params=parameters, headers=self._headers, timeout=30, follow_redirects=True
                    )
                    busy = response.status_code in (429, 502, 503, 504)
                    reply = {} if busy else dict(response.raise_for_status().json())
                except (httpx2.HTTPError, httpx2.InvalidURL) as error:
                    raise WikiError(
                        f"Cannot read the wiki at {self._url}: {(str(error) or repr(error)).splitlines()[0]}"
                    ) from None
                except (ValueError, TypeError):
                    raise WikiError(
                        f"{self._url} is not a MediaWiki API. Its address usually ends in /w/api.php."
                    ) from None
                if not busy and "error" not in reply:
                    return reply
                if not busy and "maxlag" not in str(reply["error"]):  # these arrive as HTTP 200
                    raise WikiError(f"The wiki at {self._url} refused a request: {reply['error']!s:.200}")
                wait = int(after) if (after := response.headers.get("Retry-After", "")).isdecimal() else 5
                if wait > LONGEST_WAIT or attempt == TRIES:
                    break
                time.sleep(wait)
        raise WikiError(f"The wiki at {self._url} is busy. Try again later.")
