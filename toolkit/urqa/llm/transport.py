"""The HTTP client under the `openai` library. Every try of every request passes through it."""

import time
from collections.abc import Mapping
from importlib import import_module
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any

import openai

_MOST_REDIRECTS = 20


class Transport(openai.DefaultHttpxClient):
    """Gives each try `seconds` in all, and follows no redirect to another server.

    With `headers`, those replace the library's. It fills its own from several environment variables, and more with
    each release, so leaving out the known ones would not be enough.
    """

    def __init__(self, seconds: float, headers: Mapping[str, str] | None) -> None:
        super().__init__(follow_redirects=False)
        self._seconds = seconds
        self._only_headers = headers

    def send(self, request: Any, **options: Any) -> Any:
        # That is `httpx` or `httpx2`, by the library's version.
        httpx = import_module(type(request).__module__.partition(".")[0])
        if self._only_headers is not None:
            request = self.build_request(
                request.method,
                request.url,
                content=request.read(),
                headers={"Content-Type": "application/json", "Accept": "application/json", **self._only_headers},
                extensions=request.extensions,
            )
        deadline = time.monotonic() + self._seconds
        outcomes: SimpleQueue[Any] = SimpleQueue()

        def exchange() -> None:
            try:
                outcomes.put(self._exchange(httpx, request, deadline))
            except BaseException as error:
                outcomes.put(error)

        # A socket's time-out starts again with each byte, so only another thread can keep to the deadline.
        Thread(target=exchange, daemon=True).start()
        try:
            outcome = outcomes.get(timeout=self._seconds)
        except Empty:
            raise httpx.ReadTimeout("no whole response in time", request=request) from None
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome

    def _exchange(self, httpx: Any, request: Any, deadline: float) -> Any:
        response = super().send(request, stream=True, follow_redirects=False)
        for _ in range(_MOST_REDIRECTS):
            if response.next_request is None or not _same_server(response.request.url, response.next_request.url):
                break
            response.close()
            response = super().send(response.next_request, stream=True, follow_redirects=False)
        chunks = []
        try:
            for chunk in response.iter_bytes():
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("no whole response in time", request=request)
                chunks.append(chunk)
        finally:
            response.close()
        headers = [(name, value) for name, value in response.headers.raw if name.lower() != b"content-encoding"]
        return httpx.Response(response.status_code, headers=headers, content=b"".join(chunks), request=request)


def _same_server(old: Any, new: Any) -> bool:
    """Whether the key may follow. A port of None is the scheme's own, so the step from HTTP up to HTTPS counts."""
    return (old.host, old.port) == (new.host, new.port) and new.scheme in (old.scheme, "https")
