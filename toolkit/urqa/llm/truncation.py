"""Catching a server that cuts prompts to its context without saying so.

Such a server reports one and the same `usage.prompt_tokens` for every prompt that it cuts. The model's tokenizer is
unknown, so no count proves a cut by itself. A count that looks like one is put to a test: the prompt is sent again
with more text, and a server that reads it all must then report more tokens.
"""

from bisect import insort
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Generic, NamedTuple, TypeVar

from urqa.core.prediction import Failure

T = TypeVar("T")

# No context is this small. Lower counts come from servers that fill `usage` with a constant.
_SMALLEST_CONTEXT = 128
# A server keeps a few tokens of its context for itself, or adds a few.
_SLACK = 8
# A count falls short if it is below this share of what the other prompts' tokens per byte predict.
_SHORT = 0.7
# So many replies with one count are tested at once, and not only when all have arrived.
_PILE = 4
# After so many short counts have proved honest, the server is taken to leave out the tokens that it had cached.
_MOST_FALSE_ALARMS = 3


class _Held(NamedTuple, Generic[T]):
    size: int
    words: int
    item: T


class Watch(Generic[T]):
    """Holds back each item while its count is in doubt, and then gives it out with None or with its failure.

    `recount` sends an item's prompt again with more text. It returns the new count, None if the server gave none or
    refused the length, or the failure of that request. `known` are the counts at which this server has cut before.
    """

    def __init__(self, recount: Callable[[T], int | Failure | None], known: Iterable[int] = ()) -> None:
        self._recount = recount
        self._known = set(known)
        # The counts at which the server has now been seen to cut.
        self.ceilings: set[int] = set()
        self._held: dict[int, list[_Held[T]]] = defaultdict(list)
        self._highest = 0
        self._counts: set[int] = set()
        # (tokens per byte, count), in order. Each count is here once, so that cut prompts cannot outweigh the rest.
        self._densities: list[tuple[float, int]] = []
        self._false_alarms = 0

    def add(self, item: T, prompt: str, count: int | None) -> list[tuple[T, Failure | None]]:
        """Take an item whose prompt the server counted so. Returns the items that are no longer in doubt."""
        if count is None or count < _SMALLEST_CONTEXT:
            return [(item, None)]
        held = _Held(len(prompt.encode()) or 1, len(prompt.split()), item)
        if count not in self._counts:
            self._counts.add(count)
            insort(self._densities, (count / held.size, count))
        self._highest = max(self._highest, count)
        self._held[count].append(held)
        return self._settle(last=False)

    def finish(self) -> list[tuple[T, Failure | None]]:
        """The items that are still held."""
        return self._settle(last=True)

    def suspects(self, count: int) -> bool:
        """Whether the items held with this count are due a test, or wait only for a higher count to clear them."""
        if not (pile := self._held.get(count)):
            return False
        return count in self._known or len(pile) > 1 or _is_round(count) or self._short(count, pile[0])

    def _settle(self, *, last: bool) -> list[tuple[T, Failure | None]]:
        settled: list[tuple[T, Failure | None]] = []
        for count in sorted(self._held, reverse=True):
            doubted = []
            for held in self._held[count]:
                # Some servers cut to half their context, below counts that they report for whole prompts.
                if count == self._highest or count in self._known or self._short(count, held):
                    doubted.append(held)
                else:
                    settled.append((held.item, None))
            self._held[count] = doubted
            if doubted and not (last or count in self.ceilings or len(doubted) >= _PILE):
                continue
            failure = self._test(count, max(doubted, key=lambda held: held.size)) if self.suspects(count) else None
            settled += [(held.item, failure) for held in self._held.pop(count)]
        return settled

    def _short(self, count: int, held: _Held[T]) -> bool:
        if self._false_alarms >= _MOST_FALSE_ALARMS and not _is_round(count):
            return False
        middle = len(self._densities) // 2
        others = [density for density, its in self._densities[middle : middle + 2] if its != count]
        return count < _SHORT * max(held.words, others[0] * held.size if others else 0)

    def _test(self, count: int, held: _Held[T]) -> Failure | None:
        if count not in self.ceilings:
            again = self._recount(held.item)
            if isinstance(again, Failure):
                return Failure(
                    f"the prompt may have been truncated, and the request to check it failed: {again.reason}"
                )
            # A far lower count means that only the longer prompt was cut, to half.
            if again is None or not _SHORT * count < again <= count + _SLACK // 4:
                self._false_alarms += self._short(count, held)
                self._highest = max(self._highest, again or 0)
                return None
            self.ceilings.add(count)
            self._known.add(count)
        return Failure(
            f"the server truncated the prompt to {count:,} tokens. Give the model a longer context "
            "(in Ollama, set OLLAMA_CONTEXT_LENGTH for `ollama serve`), and run the command again"
        )


def _is_round(count: int) -> bool:
    sizes = 128, 256, 512, round(count / 1024) * 1024, round(count / 1000) * 1000
    return any(abs(count - size) <= _SLACK for size in sizes)
