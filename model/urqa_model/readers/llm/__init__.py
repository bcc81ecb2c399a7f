"""An LLM behind any OpenAI-compatible endpoint, as a reader. Nothing here needs torch."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from urqa.core import Failure, Prediction, Record
from urqa.llm import Access, Bill, Prompt, Reply, more_room, mostly_cut_off, read_reply, shown_params
from urqa.runtime import StrPath
from urqa_model.readers.base import Reader


class EndpointReader(Reader):
    """Asks `model` at `endpoint` for the answer and the supporting sentences of each record.

    `access` has the other fields of `urqa.llm.Access`: `key_variable`, `params`, `concurrency`, `retries`, `timeout`
    and `cache`. `prompt` is a Jinja template in place of the bundled one. More than 5,000 requests need `yes`.

    With `batch`, a folder, `endpoint` is None, and `evaluate` raises `RepliesAwaited` until every reply is there.
    """

    def __init__(
        self, endpoint: str | None, model: str, *, prompt: StrPath | None = None, yes: bool = False, **access: Any
    ) -> None:
        self._chat = Access(endpoint=endpoint, **access).model(model)
        self._asked = self._chat.params.asked
        self._prompt = Prompt(prompt)
        self._yes, self._in_batches = yes, endpoint is None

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
        return mostly_cut_off(predictions, advice)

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
