"""A run of seeded choices for one example."""

from collections.abc import Sequence
from typing import TypeVar

from urqa.core import draws

T = TypeVar("T")


class Dice:
    def __init__(self, seed: int, key: str) -> None:
        self._seed, self._key, self._thrown = seed, key, 0

    def below(self, limit: int) -> int:
        self._thrown += 1
        return draws(1, self._seed, f"{self._key}/{self._thrown}")[0] % limit

    def chance(self, percent: int) -> bool:
        return self.below(100) < percent

    def pick(self, items: Sequence[T]) -> T:
        return items[self.below(len(items))]
