"""Running a trained transformer fast. It spends its time in the linear layers."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional

T = TypeVar("T")
U = TypeVar("U")


def reduce_precision(module: nn.Module, dtype: torch.dtype) -> None:
    """Run the linear layers of `module` in `dtype`. It can no longer be trained.

    Residual sums and normalisations stay in fp32. They cost little, and their rounding errors would add up by layer.
    """
    for name, layer in list(module.requires_grad_(False).named_modules()):
        if isinstance(layer, nn.Linear):
            module.set_submodule(name, _Reduced(layer.to(dtype)))


class _Reduced(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self._weight, self._bias = layer.weight, layer.bias

    def forward(self, states: Tensor) -> Tensor:
        return functional.linear(states.to(self._weight.dtype), self._weight, self._bias)


def on_each_core(work: Callable[[T], U], items: Sequence[T]) -> Iterator[U]:
    """`work(item)` for each item in order, with one of torch's threads for each, which wastes less than sharing one."""
    threads = torch.get_num_threads()
    pool = ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,))
    try:
        yield from pool.map(work, items)
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)
