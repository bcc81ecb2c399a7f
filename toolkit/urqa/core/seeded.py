"""Seeded choices that depend on nothing but their key.

They come from SHAKE-128, a fixed standard, so no platform, hash seed or random-number library can change a split.
"""

import struct
from collections.abc import Iterable, Sequence
from hashlib import shake_128
from typing import TypeVar

T = TypeVar("T")


def draws(count: int, seed: int, key: str) -> tuple[int, ...]:
    """`count` uniform 32-bit numbers. `key` names the record and the purpose, as in f"related/{record.id}"."""
    return struct.unpack(f"<{count}I", shake_128(f"{seed}/{key}".encode()).digest(4 * count))


def choose(items: Sequence[T], seed: int, key: str) -> T:
    return items[draws(1, seed, key)[0] % len(items)]


def shuffled(items: Sequence[T], seed: int, key: str) -> list[T]:
    ranks = draws(len(items), seed, key)
    return [items[index] for index in sorted(range(len(items)), key=ranks.__getitem__)]


def drawn(ids: Iterable[str], seed: int, purpose: str = "limit") -> list[str]:
    """Ids in a seeded order, by default that of `--limit`. Each has a rank of its own, whatever the others are."""
    return sorted(ids, key=lambda id: (draws(2, seed, f"{purpose}/{id}"), id))
