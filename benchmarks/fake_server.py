"""A stand-in for an OpenAI-compatible server, on loopback, for the tests and for `llm_rate`."""

import json
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any


@dataclass(frozen=True)
class Request:
    path: str
    authorization: str
    body: dict[str, Any]
    time: float
    headers: dict[str, str]

    @property
    def prompt(self) -> str:
        return self.body["messages"][0]["content"]


@dataclass(frozen=True)
class Response:
    body: dict[str, Any] | bytes
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    delay: float = 0
    # Seconds between the bytes of the body, or with `slow_headers` of the whole response.
    trickle: float = 0
    slow_headers: bool = False


def completion(
    content: Any, *, finish_reason: str = "stop", delay: float = 0, usage: dict[str, Any] | None = None, **fields: str
) -> Response:
    message = {"role": "assistant", "content": content, **fields}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    return Response({"choices": [choice], "usage": usage}, delay=delay)


class Server(ThreadingHTTPServer):
    request_queue_size = 512

    def __init__(self, respond: Callable[[Request], Response]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.respond = respond
        self.requests: list[Request] = []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def handle(self) -> None:
        with suppress(ConnectionError):  # A client that timed out or was killed.
            super().handle()

    def do_POST(self) -> None:
        sent = self.rfile.read(length := int(self.headers["Content-Length"]))
        if len(sent) < length:
            raise ConnectionAbortedError
        request = Request(
            self.path, self.headers["Authorization"], json.loads(sent), time.monotonic(), dict(self.headers)
        )
        self.server.requests.append(request)
        response = self.server.respond(request)
        time.sleep(response.delay)
        body = response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
        headers = {"Content-Type": "application/json", "Content-Length": str(len(body))} | response.headers
        lines = [f"HTTP/1.1 {response.status} Status", *(f"{name}: {value}" for name, value in headers.items())]
        whole = "\r\n".join([*lines, "", ""]).encode() + body
        slow = 0 if not response.trickle else len(whole) if response.slow_headers else len(body)
        self.wfile.write(whole[: len(whole) - slow])
        for byte in whole[len(whole) - slow :]:
            time.sleep(response.trickle)
            self.wfile.write(bytes([byte]))

    def log_message(self, format: str, *args: Any) -> None:
        pass


@contextmanager
def serving(respond: Callable[[Request], Response]) -> Iterator[Server]:
    with Server(respond) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
