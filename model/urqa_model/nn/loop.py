"""The training loop: mixed precision, any number of processes, and an exact resume.

What a step sees and draws depends only on the seed and the step's number, so the weights and the optimizer's moments
are all that a resume needs.
"""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import torch
from accelerate import Accelerator
from accelerate.state import AcceleratorState
from accelerate.utils import send_to_device
from torch import Tensor, nn
from torch.utils.data import Dataset

from urqa.core import UrqaError, draws, shuffled
from urqa.runtime import log, progress
from urqa_model.nn.batching import made_ahead
from urqa_model.nn.resume import Saving, restore_state, save_state
from urqa_model.nn.runtime import pick_runtime
from urqa_model.nn.schedule import Schedule

# Makes the tensors (a dict, tuple or NamedTuple of them) for these examples in this epoch. Must be a pure function,
# and one that can be pickled: outside Linux, workers are spawned.
MakeBatch = Callable[[int, Sequence[int]], Any]
# Cuts a batch's examples into those of each forward pass, each with its share of the batch's loss.
Divide = Callable[[list[int]], Iterable[tuple[float, list[int]]]]

_MAX_GRADIENT_NORM = 1.0


class OwnLoss(nn.Module):
    """A model of transformers, which computes its loss when its batch holds labels."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, batch: dict[str, Any]) -> Tensor:
        return self.network(**batch).loss


def new_accelerator(device: str | None = None, precision: str | None = None) -> Accelerator:
    """Joins the other processes when started by `accelerate launch` or `torchrun`."""
    runtime = pick_runtime(device, precision)
    chosen = runtime.precision
    if runtime.device.type == "cuda" and precision is None and torch.cuda.is_bf16_supported(including_emulation=False):
        chosen = "bf16"
    if chosen == "fp16" and runtime.device.type == "cpu":
        raise UrqaError("Training in fp16 needs a GPU. Choose bf16 or fp32.")
    if runtime.device.index is not None:
        raise UrqaError(f"To train on {device}, set CUDA_VISIBLE_DEVICES={runtime.device.index} and choose cuda.")
    # Accelerate fixes its precision once per process. transformers' Trainer lifts that in the same way.
    AcceleratorState._reset_state(reset_partial_state=True)
    return Accelerator(cpu=runtime.device.type == "cpu", mixed_precision="no" if chosen == "fp32" else chosen)


def fit(
    module: nn.Module,
    make_batch: MakeBatch,
    *,
    size: int,
    schedule: Schedule,
    accelerator: Accelerator,
    saving: Saving | None = None,
    workers: int = 0,
    divide: Divide | None = None,
    after_epoch: Callable[[int], None] | None = None,
) -> None:
    """Train `module`, whose `forward(batch)` gives the batch's mean loss, on `size` examples per epoch.

    `workers` processes make batches in advance. Without them, an epoch's first batch is made only when `after_epoch`
    has returned, so it may depend on the weights. `divide` stands in for the schedule's `micro_batch_size`.
    """
    steps = _Steps(make_batch, divide, size, schedule, accelerator.process_index, accelerator.num_processes)
    optimizer = _optimizer(module.to(accelerator.device).train(), schedule)
    first = restore_state(saving, module, optimizer, accelerator.scaler) if saving else 0
    if first and accelerator.is_main_process:
        log.info("Resuming at step %s of %s.", f"{first:,}", f"{len(steps):,}")
    prepared, stepper = accelerator.prepare(module, optimizer)
    losses: list[Tensor] = []
    saved = time.monotonic()
    with progress("Training steps", len(steps)) as advance:
        advance(first)
        for step, parts in enumerate(steps.starting_at(first, workers), first):
            torch.manual_seed(draws(1, schedule.seed, f"step/{step}/{accelerator.process_index}")[0])
            for group in optimizer.param_groups:
                group["lr"] = schedule.rate((step + 0.5) / len(steps))
            losses.append(_update(prepared, stepper, parts, accelerator))
            if (step + 1) % steps.per_epoch == 0:
                _report_epoch((step + 1) // steps.per_epoch, losses, accelerator)
                if after_epoch:
                    module.eval()
                    after_epoch((step + 1) // steps.per_epoch)
                    module.train()
            if accelerator.is_main_process:
                advance(1)
                if saving and (time.monotonic() - saved >= saving.seconds or step + 1 == len(steps)):
                    save_state(saving, step + 1, module, optimizer, accelerator.scaler)
                    saved = time.monotonic()
    accelerator.unwrap_model(prepared, keep_fp32_wrapper=False).eval()
    accelerator.free_memory()


def _optimizer(module: nn.Module, schedule: Schedule) -> torch.optim.Optimizer:
    trained = [weight for weight in module.parameters() if weight.requires_grad]
    groups = [
        {"params": [weight for weight in trained if weight.ndim > 1], "weight_decay": schedule.weight_decay},
        {"params": [weight for weight in trained if weight.ndim <= 1], "weight_decay": 0.0},
    ]
    return torch.optim.AdamW(groups, lr=schedule.learning_rate, fused=True)


def _update(module: nn.Module, optimizer: Any, parts: list[tuple[float, Any]], accelerator: Accelerator) -> Tensor:
    losses = []
    for number, (share, batch) in enumerate(parts, 1):
        with nullcontext() if number == len(parts) else accelerator.no_sync(module):
            loss = share * module(send_to_device(batch, accelerator.device))
            accelerator.backward(loss)
        losses.append(loss.detach())
    accelerator.clip_grad_norm_([weight for weight in module.parameters() if weight.requires_grad], _MAX_GRADIENT_NORM)
    optimizer.step()
    optimizer.zero_grad()
    return torch.stack(losses).sum()


def _report_epoch(epoch: int, losses: list[Tensor], accelerator: Accelerator) -> None:
    loss = accelerator.reduce(torch.stack(losses).mean(), "mean").item()
    losses.clear()
    if not math.isfinite(loss):
        raise UrqaError(f"The loss became {loss} in epoch {epoch}. Train again with a lower learning rate.")
    if accelerator.is_main_process:
        log.info("Epoch %d: loss %.3f", epoch, loss)


@dataclass
class _Steps(Dataset[list[tuple[float, Any]]]):
    """For each step, this process's micro-batches, each with its weight in the update."""

    make_batch: MakeBatch
    divide: Divide | None
    size: int
    schedule: Schedule
    process: int
    processes: int

    def __post_init__(self) -> None:
        # Every process must take part in every update, so an epoch's last batch is filled from its first.
        self.batch_size = max(min(self.schedule.batch_size, self.size), self.processes)
        self.per_epoch = math.ceil(self.size / self.batch_size)

    def __len__(self) -> int:
        return self.per_epoch * self.schedule.epochs

    def __getitem__(self, step: int) -> list[tuple[float, Any]]:
        epoch, batch = divmod(step, self.per_epoch)
        order = _order(self.size, self.schedule.seed, epoch)
        places = range(batch * self.batch_size + self.process, (batch + 1) * self.batch_size, self.processes)
        mine = [order[place % self.size] for place in places]
        parts = (self.divide or self._evenly)(mine)
        weight = len(mine) * self.processes / self.batch_size
        return [(share * weight, self.make_batch(epoch, part)) for share, part in parts]

    def _evenly(self, examples: list[int]) -> list[tuple[float, list[int]]]:
        micro = self.schedule.micro_batch_size
        parts = (examples[start : start + micro] for start in range(0, len(examples), micro))
        return [(len(part) / len(examples), part) for part in parts]

    def starting_at(self, first: int, workers: int) -> Iterator[list[tuple[float, Any]]]:
        return made_ahead(self, range(first, len(self)), workers)


@lru_cache(maxsize=2)
def _order(size: int, seed: int, epoch: int) -> list[int]:
    return shuffled(range(size), seed, f"epoch/{epoch}")
