"""An LLM behind any OpenAI-compatible endpoint, as a reader. Nothing here needs torch."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import Any

import msgspec

from urqa.errors import UrqaError
from urqa.files import StrPath
from urqa.llm.replies import Reply, read_reply
from urqa.prediction import Prediction
from urqa.progress import log
from urqa.record import Record
from urqa_model.readers.base import Failure, Reader
from urqa_model.readers.llm.cache import ReplyCache
from urqa_model.readers.llm.client import Client
from urqa_model.readers.llm.prompt import Prompt

MOST_REQUESTS_UNASKED = 5000
DEFAULT_PARAMS = {"temperature": 0, "max_tokens": 1024}


class EndpointReader(Reader):
    """Asks `model` at `endpoint` for the answer and the supporting sentences of each record.

    The key is read from the environment variable `key_variable`. `prompt` is a Jinja template in place of the bundled
    one. `params` are fields of each request, laid over `DEFAULT_PARAMS`; None takes a field out. Replies are kept in
    the folder `cache`, by default the user's cache folder. More than 5,000 requests need `yes`.
    """

    def __init__(
        self,
        endpoint: str,
        model: str,
        *,
        key_variable: str = "OPENAI_API_KEY",
        prompt: StrPath | None = None,
        params: Mapping[str, Any] | None = None,
        concurrency: int = 8,
        retries: int = 4,
        timeout: float = 300,
        cache: StrPath | None = None,
        yes: bool = False,
    ) -> None:
        if concurrency < 1:
            raise UrqaError(f"The concurrency is {concurrency}. Give a number of requests, 1 or more.")
        if fixed := {"model", "messages"}.intersection(params or ()):
            raise UrqaError(f"The request field {min(fixed)!r} cannot be set. Use --model and --prompt.")
        self._client = Client(endpoint, key_variable=key_variable, retries=retries, timeout=timeout)
        self._model = model
        self._prompt = Prompt(prompt)
        fields = {**DEFAULT_PARAMS, **(params or {})}
        self._params = {name: value for name, value in fields.items() if value is not None}
        self._cache = ReplyCache(cache)
        self._concurrency = concurrency
        self._yes = yes
        self._failures_in_a_row = 0

    def settings(self) -> dict[str, str]:
        params = msgspec.json.encode(self._params, order="sorted").decode()
        return {"model": self._model, "endpoint": self._client.url, "prompt": self._prompt.hash, "params": params}

    def announce(self, records: Iterable[Record]) -> None:
        sizes = {self._key(body): len(body["messages"][0]["content"]) for body in map(self._body, records)}
        unsent = [size for key, size in sizes.items() if self._cache.get(key) is None]
        bill = f"{len(unsent):,} requests to {self._client.url}, with {sum(unsent):,} characters of prompts"
        if len(unsent) > MOST_REQUESTS_UNASKED and not self._yes:
            raise UrqaError(f"This run needs {bill}. Pass --yes to send them, or narrow it with --limit or --split.")
        # A cache that cannot be written has to fail before anything is paid for.
        self._cache.folder.mkdir(parents=True, exist_ok=True)
        self._failures_in_a_row = 0
        log.info("Sending %s; %s replies are cached.", bill, f"{len(sizes) - len(unsent):,}")

    def predict(self, records: Sequence[Record]) -> Iterator[tuple[int, Prediction | Failure]]:
        bodies, positions = {}, defaultdict(list)
        for position, body in enumerate(map(self._body, records)):
            bodies[key := self._key(body)] = body
            positions[key].append(position)
        for key, reply in self._replies(bodies):
            for position in positions[key]:
                if isinstance(reply, Failure):
                    yield position, reply
                else:
                    yield position, read_reply(reply, records[position], with_support=self._prompt.asks_for_support)

    def _body(self, record: Record) -> dict[str, Any]:
        messages = [{"role": "user", "content": self._prompt.render(record)}]
        return {"model": self._model, "messages": messages, **self._params}

    def _key(self, body: dict[str, Any]) -> str:
        return sha256(msgspec.json.encode((self._client.url, body), order="sorted")).hexdigest()

    def _replies(self, bodies: dict[str, dict[str, Any]]) -> Iterator[tuple[str, Reply | Failure]]:
        """Each request's reply, as it arrives.

        The workers are daemon threads, not an executor's, which would hold up Ctrl-C until every retry had ended.
        """
        waiting: SimpleQueue[str] = SimpleQueue()
        arrived: SimpleQueue[tuple[str, Reply | Failure] | Exception] = SimpleQueue()
        stopped = Event()

        def work() -> None:
            try:
                while not stopped.is_set():
                    key = waiting.get_nowait()
                    arrived.put((key, self._cache.get(key) or self._request(key, bodies[key])))
            except Empty:
                pass
            except Exception as error:
                arrived.put(error)

        for key in bodies:
            waiting.put(key)
        try:
            for _ in range(min(self._concurrency, len(bodies))):
                Thread(target=work, daemon=True).start()
            for _ in bodies:
                if isinstance(outcome := arrived.get(), Exception):
                    raise outcome
                yield outcome
        finally:
            stopped.set()

    def _request(self, key: str, body: dict[str, Any]) -> Reply | Failure:
        """Send a request, unless the server is down: retrying thousands of them one by one would take hours."""
        if self._failures_in_a_row >= max(2 * self._concurrency, 32):
            return Failure("not sent, because the requests before it kept failing")
        reply = self._client.complete(body)
        if isinstance(reply, Reply):
            self._cache.put(key, reply)
            self._failures_in_a_row = 0
        # These two are faults of the one request, such as a prompt that is too long, and say nothing of the next.
        elif not reply.reason.startswith(("HTTP 400", "HTTP 413")):
            self._failures_in_a_row += 1
        return reply


def parse_params(options: Iterable[str]) -> dict[str, Any]:
    """Request fields from NAME=VALUE options. A value is JSON if it can be, and otherwise a string."""
    params = {}
    for option in options:
        name, equals, value = option.partition("=")
        if not name or not equals:
            raise UrqaError(f"--param {option} is not NAME=VALUE. Write it as max_tokens=4096.")
        try:
            params[name] = msgspec.json.decode(value)
        except msgspec.DecodeError:
            params[name] = value
    return params
