"""What requests will cost, before they are sent."""

from collections.abc import Iterable
from typing import NamedTuple

from urqa.llm.prompt import Messages

# About right for English under the usual tokenizers. The model's own is not known.
_BYTES_PER_TOKEN = 4


class Bill(NamedTuple):
    requests: int = 0
    # An estimate, of the prompts alone.
    tokens: int = 0
    # Further requests, whose replies are stored.
    stored: int = 0

    @classmethod
    def of(cls, sizes: Iterable[int], among: int = 0) -> "Bill":
        """For prompts of so many tokens each, `among` so many in all."""
        listed = list(sizes)
        return cls(len(listed), sum(listed), max(among - len(listed), 0))

    def __str__(self) -> str:
        return f"{self.requests:,} requests with about {self.tokens:,} tokens of prompts"


def prompt_text(messages: Messages) -> str:
    return "".join(message["content"] for message in messages)


def prompt_tokens(messages: Messages) -> int:
    return -(-len(prompt_text(messages).encode()) // _BYTES_PER_TOKEN)
