"""Passages from Wikipedia or any other MediaWiki."""

import re
from typing import Any

from selfverify.qaap.cases import Passage
from selfverify.qaap.sources.index import Index
from selfverify.qaap.sources.markup import page_text, parse_html
from selfverify.qaap.sources.mediawiki import WIKIPEDIA, Api
from selfverify.qaap.sources.passages import passages


class Wiki:
    def __init__(self, url: str = WIKIPEDIA) -> None:
        self._api = Api(url)

    def passages(self, entity: str, question: str) -> list[Passage]:
        """The entity's page, or else the page most like it. The question settles a disambiguation page."""
        page = self.page(entity)
        if page is None:
            page = next(filter(None, map(self.page, self.similar(entity)[:3])), None)
        if page is not None and self._is_disambiguation(page):
            page = self._meant(page, question)
        if page is None:
            return []
        meta = {"title": page["title"], "url": page.get("fullurl"), "revision": page.get("lastrevid")}
        return passages(page_text(self._html(page)), meta)

    def page(self, title: str) -> dict[str, Any] | None:
        """After redirects; None if there is no such page."""
        reply = self._api.get(
            action="query", titles=title.replace("|", " "), redirects=1, prop="info|pageprops", inprop="url"
        )
        pages = reply.get("query", {}).get("pages", {})
        return next((page for page in pages.values() if "pageid" in page), None)

    def similar(self, words: str) -> list[str]:
        plain = " ".join(re.findall(r"\w+", words)).lower()  # no search operators
        scopes: list[dict[str, Any]] = [{}, {"srwhat": "text"}]  # a plain wiki searches titles unless told otherwise
        for what in scopes if plain else ():
            found = self._api.get(action="query", list="search", srsearch=plain, srlimit=5, **what)
            if titles := [hit["title"] for hit in found.get("query", {}).get("search", [])]:
                return titles
        return []

    def _html(self, page: dict[str, Any]) -> Any:
        reply = self._api.get(
            revision=page.get("lastrevid"),
            action="parse",
            pageid=page["pageid"],
            prop="text",
            disableeditsection=1,
            disabletoc=1,
        )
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
