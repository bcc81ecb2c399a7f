"""Batches for a network: of like length, so that little of its work is padding, and made while it runs."""

import gc
import os
import sys
from collections.abc import Iterator, Sequence
from typing import TypeVar

import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from urqa.text import taggers_use_gpu

T = TypeVar("T")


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


def can_fork() -> bool:
    return sys.platform == "linux" and not taggers_use_gpu()


def made_ahead(batches: Dataset[T], numbers: range, workers: int) -> Iterator[T]:
    """The batches with these numbers, in order. `workers` processes make them before they are needed."""
    if workers:
        # The tokenizer's own threads do not survive a fork.
        os.environ["TOKENIZERS_PARALLELISM"] = "false"
    method = "fork" if can_fork() else "spawn"
    loader = DataLoader(
        batches,
        batch_size=None,
        sampler=numbers,
        num_workers=workers,
        worker_init_fn=_start_worker,
        multiprocessing_context=method if workers else None,
    )
    return iter(loader)


def _start_worker(number: int) -> None:
    # Otherwise the collector walks, and so copies, all the records that the worker inherits.
    gc.freeze()
