"""Batches of inputs of like length, so that little of a network's work is padding."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor


def by_length(lengths: Sequence[int], tokens: int) -> Iterator[list[int]]:
    """Positions in `lengths`, longest first, in batches of one input or at most this many tokens once padded."""
    waiting = sorted(range(len(lengths)), key=lambda position: -lengths[position])
    start = 0
    while start < len(waiting):
        count = max(1, tokens // max(1, lengths[waiting[start]]))
        yield waiting[start : start + count]
        start += count


def padded(rows: Sequence[list[int]], padding: int = 0) -> Tensor:
    width = max(map(len, rows))
    return torch.tensor([row + [padding] * (width - len(row)) for row in rows])
