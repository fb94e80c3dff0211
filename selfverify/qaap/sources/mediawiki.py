"""Requests to a MediaWiki API: polite, and cached."""

import json
import os
import re
import threading
import time
from importlib.metadata import version
from typing import Any
from urllib.parse import urlsplit

import httpx2

from selfverify._internal.base import digest
from selfverify._internal.http import DeadlineClient
from selfverify._internal.store import Store
from selfverify.errors import InputError

WIKIPEDIA = "https://en.wikipedia.org/w/api.php"
TRIES = 4
TIMEOUT = 30
LONGEST_WAIT = 60
HOUR = 3600
FRESH_HOURS = 24
REVISION_HOURS = 30 * 24  # a revision's text stays as it is, but the templates that it includes do not


class WikiError(InputError):
    """The wiki could not be reached or understood."""


class Api:
    """Requests go one at a time and name the operator (SELFVERIFY_CONTACT), as Wikimedia's policy asks."""

    def __init__(self, url: str) -> None:
        if not re.match(r"https?://[^/\s]", url):
            raise InputError(f"A wiki's URL is that of its API, such as {WIKIPEDIA}.")
        self._url = url if urlsplit(url).path.endswith(".php") else f"{url.rstrip('/')}/api.php"
        self._contact = " ".join(os.environ.get("SELFVERIFY_CONTACT", "").encode("ascii", "replace").decode().split())
        self._headers = {"User-Agent": f"selfverify/{version('selfverify')} ({self._contact or 'no contact given'})"}
        self._fresh_hours = _fresh_hours()
        self._cache = Store.cached("wiki")
        self._turn = threading.Lock()
        self._refusal, self._refused_until = "", 0.0

    def get(self, *, revision: int | None = None, **parameters: Any) -> dict[str, Any]:
        """The API's reply. One that shows a page's `revision` is kept longer, but only for that revision."""
        key = digest(json.dumps([self._url, parameters]))
        hours = REVISION_HOURS if revision and self._fresh_hours else self._fresh_hours
        with self._turn:  # so that two questions about one page fetch it once
            if stored := self._cache.get(key):
                entry = json.loads(stored)
                if entry["revision"] == revision and 0 <= time.time() - entry["fetched"] < hours * HOUR:
                    return dict(entry["reply"])
            reply = self._fetch(parameters | {"format": "json", "maxlag": 5})
            self._cache.put(key, json.dumps({"revision": revision, "fetched": time.time(), "reply": reply}))
            return reply

    def _fetch(self, parameters: dict[str, Any]) -> dict[str, Any]:
        if time.monotonic() < self._refused_until:
            raise WikiError(self._refusal)
        for attempt in range(1, TRIES + 1):
            response, reply = self._request(parameters)
            error = str(reply.get("error", ""))  # these arrive with HTTP 200
            limited = response.status_code == 429 or "ratelimited" in error
            if response.is_success and not error:
                if parameters["action"] not in reply and "batchcomplete" not in reply:
                    raise self._no_api()
                return reply
            if error and not limited and "maxlag" not in error:
                raise WikiError(f"The wiki at {self._url} refused a request: {error:.200}")
            wait = int(after) if (after := response.headers.get("Retry-After", "")).isdecimal() else 5
            if wait > LONGEST_WAIT or attempt == TRIES:
                break
            time.sleep(wait)
        state = "limits our requests (429)" if limited else "is busy"
        self._refusal = f"The wiki at {self._url} {state}. Try again later.{self._contact_advice() if limited else ''}"
        self._refused_until = time.monotonic() + wait
        raise WikiError(self._refusal)

    def _request(self, parameters: dict[str, Any]) -> tuple[httpx2.Response, dict[str, Any]]:
        """The response, and its JSON unless the server is busy."""
        try:
            with DeadlineClient(TIMEOUT, headers=self._headers) as http:
                response = http.get(self._url, params=parameters)
            if response.status_code == 403:
                raise WikiError(f"The wiki at {self._url} refused a request (403).{self._contact_advice()}")
            busy = response.status_code in (429, 502, 503, 504)
            return response, {} if busy else dict(response.raise_for_status().json())
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            cause = (str(error) or repr(error)).splitlines()[0]
            raise WikiError(f"Cannot read the wiki at {self._url}: {cause}") from None
        except (ValueError, TypeError):
            raise self._no_api() from None

    def _no_api(self) -> WikiError:
        return WikiError(f"{self._url} is not a MediaWiki API. Its address usually ends in /w/api.php.")

    def _contact_advice(self) -> str:
        if self._contact:
            return " Check that SELFVERIFY_CONTACT is an email address or a URL."
        return " Set SELFVERIFY_CONTACT to your email address or a URL: Wikimedia allows few requests without one."


def _fresh_hours() -> float:
    given = os.environ.get("SELFVERIFY_WIKI_HOURS", "").strip() or str(FRESH_HOURS)
    if not re.fullmatch(r"\d*\.?\d+", given):
        raise InputError(f'SELFVERIFY_WIKI_HOURS is "{given}". It must be a number of hours, or 0 for no cache.')
    return float(given)
