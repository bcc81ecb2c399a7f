"""An LLM behind any OpenAI-compatible endpoint, as a reader. Nothing here needs torch."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from urqa.core import Failure, Prediction, Record
from urqa.llm import Access, Bill, Prompt, Reply, cut_off_failures, more_room, read_reply, shown_params
from urqa.runtime import StrPath
from urqa_model.readers.base import Reader


class EndpointReader(Reader):
    """Asks `model` at `endpoint` for the answer and the supporting sentences of each record.

    The key is read from the environment variable `key_variable`. Without one, OPENAI_API_KEY goes to OpenAI's own
    host, and no key to any other. `prompt` is a Jinja template in place of the bundled one. `params` are fields of
    each request, laid over the defaults; None takes a field out. Replies are kept in the folder `cache`, by default
    the user's cache folder. More than 5,000 requests need `yes`.

    With `batch`, a folder, `endpoint` is None, and `evaluate` raises `RepliesAwaited` until every reply is there.
    """

    def __init__(
        self,
        endpoint: str | None,
        model: str,
        *,
        batch: StrPath | None = None,
        key_variable: str | None = None,
        prompt: StrPath | None = None,
        params: Mapping[str, Any] | None = None,
        concurrency: int = 8,
        retries: int = 4,
        timeout: float = 300,
        cache: StrPath | None = None,
        yes: bool = False,
    ) -> None:
        self._chat = Access(
            endpoint=endpoint,
            batch=batch,
            key_variable=key_variable,
            params=params,
            concurrency=concurrency,
            retries=retries,
            timeout=timeout,
            cache=cache,
        ).model(model)
        self._asked = shown_params(self._chat.params.variants[0])
        self._prompt = Prompt(prompt)
        self._yes, self._in_batches = yes, batch is not None

    def settings(self) -> dict[str, str]:
        chat = self._chat
        return {"model": chat.model, "endpoint": chat.url, "prompt": self._prompt.hash, "params": self._asked}

    def adapted(self) -> dict[str, str]:
        sent = shown_params(self._chat.fields)
        return {} if sent == self._asked else {"params": sent}

    def revise(self, record: Record, stored: Prediction) -> Prediction | None:
        """Read the stored reply again, so that a run never mixes two versions' readings."""
        flags = stored.flags or ()
        # An empty reply may have been a filtered one. If it was truly empty, the cache has it.
        if stored.raw is None or ("empty" in flags and "cut-off" not in flags):
            return None
        if not self._chat.continue_with((stored.adapted or {}).get("params", self._asked)):
            return None
        return self._read(Reply(stored.raw, "cut-off" in flags, *(stored.tokens or ())), record)

    def unusable(self, predictions: Mapping[str, Prediction]) -> dict[str, str]:
        advice = f"Run again with {more_room(self._chat.fields)} and a new --out, on a server whose context has room"
        return cut_off_failures(predictions, advice)

    def bill(self, records: Iterable[Record]) -> Bill:
        return self._chat.bill(map(self._prompt.messages, records))

    def announce(self, records: Iterable[Record]) -> None:
        if not self._in_batches:
            self._chat.announce(self.bill(records), yes=self._yes)
            return
        # Every split's requests go into one file, so that one round answers them all.
        requests = list(map(self._prompt.messages, records))
        self._chat.announce(self._chat.bill(requests), yes=True)
        deque(self._chat.replies(requests), 0)
        self._chat.wait()

    def predict(self, records: Sequence[Record]) -> Iterator[tuple[int, Prediction | Failure]]:
        for position, reply in self._chat.replies(list(map(self._prompt.messages, records))):
            yield position, reply if isinstance(reply, Failure) else self._read(reply, records[position])

    def _read(self, reply: Reply, record: Record) -> Prediction:
        prediction = read_reply(reply, record, with_support=self._prompt.asks_for_support)
        tokens = None if reply.prompt_tokens is None else (reply.prompt_tokens, reply.completion_tokens or 0)
        return replace(prediction, adapted=self.adapted() or None, tokens=tokens)
