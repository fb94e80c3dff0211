"""HTTP with a deadline for the whole reply."""

import time
from typing import Any

import httpx2

from selfverify._internal.background import in_background

LARGEST_BODY = 64_000_000


class BodyTooLarge(httpx2.TransportError):
    pass


class DeadlineClient(httpx2.Client):
    """httpx times each read, so a server that sends a byte now and then is never late. This times the request."""

    def __init__(self, seconds: float, **options: Any) -> None:
        super().__init__(timeout=seconds, follow_redirects=True, **options)
        self._seconds = seconds

    def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        try:
            return in_background(lambda: self._read(request, options)).result(self._seconds)
        except TimeoutError:
            raise httpx2.ReadTimeout(f"no whole reply in {self._seconds:g} seconds", request=request) from None

    def _read(self, request: httpx2.Request, options: dict[str, Any]) -> httpx2.Response:
        deadline = time.monotonic() + self._seconds
        body = bytearray()
        options["stream"] = True
        response = super().send(request, **options)
        try:
            for chunk in response.iter_bytes():
                body += chunk
                if time.monotonic() > deadline:  # hanging up tells the server to stop
                    raise TimeoutError
                if len(body) > LARGEST_BODY:
                    raise BodyTooLarge(f"the reply is larger than {LARGEST_BODY:,} bytes", request=request)
        finally:
            response.close()
        response.headers.pop("Content-Encoding", None)  # the body is decoded already
        return httpx2.Response(response.status_code, headers=response.headers, content=bytes(body), request=request)
