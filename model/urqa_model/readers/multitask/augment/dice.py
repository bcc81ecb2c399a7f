"""A run of seeded choices for one example."""

import math
from collections.abc import Callable, Mapping, Sequence, Sized
from typing import TypeVar

from urqa.core import draws

T = TypeVar("T")

_ATTEMPTS = 50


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


def first_made(make: Callable[[], T | None]) -> T | None:
    """What `make` gives once its draws fit together. None if they never do."""
    return next(filter(None, (make() for _ in range(_ATTEMPTS))), None)


def by_root(counted: Mapping[T, Sized]) -> list[T]:
    """Each key as often as the square root of its count, so that rare ones get more than their share."""
    return [key for key, seen in counted.items() for _ in range(math.isqrt(len(seen)))]
