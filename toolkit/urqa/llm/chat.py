"""Many chat requests to one model: side by side, cached, and stopped when they cannot succeed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from threading import Lock
from typing import Any, NamedTuple
from uuid import uuid4

from urqa.core.errors import UrqaError
from urqa.core.prediction import Failure
from urqa.llm.bills import Bill, prompt_text, prompt_tokens
from urqa.llm.cache import ReplyCache, cache_key
from urqa.llm.client import Client
from urqa.llm.completions import Declined, ServerError
from urqa.llm.params import Fields, Params, blamed_field, shown_params
from urqa.llm.prompt import Messages
from urqa.llm.replies import Reply
from urqa.llm.threads import as_completed
from urqa.llm.truncation import Watch
from urqa.runtime.files import StrPath
from urqa.runtime.logs import log

MOST_REQUESTS_UNASKED = 5000
# So many refusals before any reply mean that the fault is in every request.
_MOST_REFUSALS = 8
_FILLER = "This line only makes the message longer, so please ignore it.\n" * 12


class _Exchange(NamedTuple):
    positions: list[int]
    messages: Messages
    key: str
    reply: Reply


class Chat:
    """`model` at `endpoint`. `Client` says what `key_variable` does, and `Params` what `params` and `room` do.

    Replies are kept in the folder `cache`, by default the user's cache folder. Failures never are.
    """

    def __init__(
        self,
        endpoint: str,
        model: str,
        *,
        key_variable: str | None,
        params: Mapping[str, Any] | None,
        concurrency: int,
        retries: int,
        timeout: float,
        cache: StrPath | None,
        room: int,
    ) -> None:
        if concurrency < 1:
            raise UrqaError(f"The concurrency is {concurrency}. Give a number of requests, 1 or more.")
        self.params = Params(params or {}, room)
        self._client = Client(
            endpoint, key_variable=key_variable, retries=retries, timeout=timeout, secrets=self.params.secrets
        )
        self.url, self.model = self._client.url, model
        self._cache = ReplyCache(cache)
        self._concurrency = concurrency
        # What earlier runs learnt about this server is in the cache too, under these keys.
        self._fields_key = cache_key("fields", self.url, model, self.params.variants)
        self._ceilings_key = cache_key("ceilings", self.url, model)
        learnt = self._cache.get(self._fields_key, str)
        # The fields that requests now carry.
        self.fields = next(
            (fields for fields in self.params.variants if shown_params(fields) == learnt), self.params.variants[0]
        )
        # A reply with these fields exists, so they may no longer change.
        self._settled = False
        self._answered = False
        self._refusals = self._failures_in_a_row = 0
        self._lock = Lock()

    def continue_with(self, shown: str) -> bool:
        """Keep to the fields of a stored reply, given as `shown_params` gave them. False if that is not possible."""
        if not self._settled:
            self.fields = next(
                (fields for fields in self.params.variants if shown_params(fields) == shown), self.fields
            )
            self._settled = shown_params(self.fields) == shown
        return shown_params(self.fields) == shown

    def bill(self, requests: Iterable[Messages]) -> Bill:
        """Of the requests whose reply is not cached."""
        sizes = {self._key(messages, self.fields): prompt_tokens(messages) for messages in requests}
        bill = Bill.of((size for key, size in sizes.items() if self._cache.reply(key) is None), len(sizes))
        self._settled |= bill.stored > 0
        return bill

    def announce(self, bill: Bill, *, yes: bool, later: int = 0) -> None:
        """State what is about to be sent. More than 5,000 requests, with those expected `later`, need `yes`."""
        if bill.requests + later > MOST_REQUESTS_UNASKED and not yes:
            more = f", and then about {later:,} more" if later else ""
            raise UrqaError(
                f"This run needs {bill} to {self.url}{more}. Pass --yes to send them, or narrow it with --limit."
            )
        # A cache that cannot be written has to fail before anything is paid for.
        self._cache.folder.mkdir(parents=True, exist_ok=True)
        self._refusals = self._failures_in_a_row = 0
        log.info("Sending %s to %s; %s replies are cached.", bill, self.url, f"{bill.stored:,}")

    def wait(self) -> None:
        """A server has answered by now. See `BatchModel.wait`."""

    def replies(self, requests: Sequence[Messages]) -> Iterator[tuple[int, Reply | Failure]]:
        """Yield (position in `requests`, reply) once for each, as they arrive. Equal requests are sent once."""
        alike = defaultdict(list)
        for position, messages in enumerate(requests):
            alike[cache_key(messages)].append(position)
        watch = Watch(self._recount, self._cache.get(self._ceilings_key, list[int]) or ())
        watching = Lock()

        def ask(positions: list[int]) -> list[tuple[int, Reply | Failure]]:
            messages = requests[positions[0]]
            key, outcome, cached = self._ask(messages)
            if cached or isinstance(outcome, Failure):
                return [(position, outcome) for position in positions]
            with watching:
                judged = watch.add(
                    _Exchange(positions, messages, key, outcome), prompt_text(messages), outcome.prompt_tokens
                )
                # The reply to the longest prompt so far is held, but unless it is suspect, a kill should not lose it.
                if all(held.key != key for held, _ in judged) and not watch.suspects(outcome.prompt_tokens or 0):
                    self._cache.put(key, outcome)
                return self._file(judged, watch)

        for outcomes in as_completed(ask, alike.values(), self._concurrency):
            yield from outcomes
        yield from self._file(watch.finish(), watch)

    def _file(
        self, judged: list[tuple[_Exchange, Failure | None]], watch: Watch[_Exchange]
    ) -> list[tuple[int, Reply | Failure]]:
        for exchange, failure in judged:
            if failure:
                self._cache.drop(exchange.key)
            else:
                self._cache.put(exchange.key, exchange.reply)
        if watch.ceilings and any(failure for _, failure in judged):
            self._cache.put(self._ceilings_key, sorted(watch.ceilings))
        return [(at, failure or exchange.reply) for exchange, failure in judged for at in exchange.positions]

    def _ask(self, messages: Messages) -> tuple[str, Reply | Failure, bool]:
        """The request's key, its outcome, and whether that was cached. It is sent again if the fields change."""
        while True:
            fields = self.fields
            key = self._key(messages, fields)
            cached = self._cache.reply(key)
            # Retrying thousands of requests one by one against a server that is down would take hours.
            if not cached and self._failures_in_a_row >= max(2 * self._concurrency, 32):
                return key, Failure("not sent, because the requests before it kept failing"), False
            outcome = cached or self._client.complete(self._body(messages, fields))
            with self._lock:
                if fields is self.fields and isinstance(outcome, Failure):
                    self._note_failure(outcome)
                elif fields is self.fields:
                    self._note_reply(live=not cached)
                if fields is self.fields:
                    return key, outcome, cached is not None

    def _note_reply(self, *, live: bool) -> None:
        if not self._settled and self.fields != self.params.variants[0]:
            self._cache.put(self._fields_key, shown_params(self.fields))
        self._settled = True
        if live:
            self._answered, self._failures_in_a_row = True, 0

    def _note_failure(self, failure: Failure) -> None:
        """Change a default that the server refuses, or stop if no request can succeed."""
        field = blamed_field(failure, self.fields)
        if field and not self._settled and (instead := self.params.instead_of(self.fields, field)) is not None:
            self.fields, self._refusals = instead, 0
        elif field and not self._answered:
            raise UrqaError(
                f"{self.url} refused the request field {field}: {failure.reason}. "
                f"Give it another value with --param {field}=VALUE, or take it out with --param {field}=null."
            )
        elif not self._settled and (dropped := blamed_field(failure, self.params.variants[0])):
            raise UrqaError(
                f"{self.url} refused the request with and without the field {dropped}: {failure.reason}. "
                "Check --model, and set the fields that the server wants with --param NAME=VALUE."
            )
        elif not field and _is_about_one_request(failure):
            self._refusals += not isinstance(failure, Declined)
            if self._refusals >= _MOST_REFUSALS and not self._settled:
                raise UrqaError(
                    f"{self.url} refused the first {_MOST_REFUSALS} requests: {failure.reason}. Check --model, the "
                    f"model's context, and the fields {shown_params(self.fields)}. --param NAME=null takes a field out."
                )
        else:
            self._failures_in_a_row += 1

    def _recount(self, exchange: _Exchange) -> int | Failure | None:
        # The filler comes first and starts anew each time, so that no part of the prompt is in the server's cache.
        first, *rest = exchange.messages
        longer = [{**first, "content": f"{uuid4().hex}\n{_FILLER}\n{first['content']}"}, *rest]
        outcome = self._client.complete(self._body(longer, self.fields))
        if isinstance(outcome, Reply):
            return outcome.prompt_tokens
        # A server that refuses a prompt for its length does not cut prompts.
        return None if isinstance(outcome, ServerError) and _is_about_one_request(outcome) else outcome

    def _body(self, messages: Messages, fields: Fields) -> Fields:
        return {"model": self.model, "messages": messages, **fields}

    def _key(self, messages: Messages, fields: Fields) -> str:
        return cache_key(self.url, self._body(messages, fields))


def _is_about_one_request(failure: Failure) -> bool:
    """Whether the failure, such as a prompt that is too long, says nothing of the next request."""
    return isinstance(failure, Declined) or (isinstance(failure, ServerError) and failure.status in (400, 413, 422))
