"""Trains the step-wise reader's adapter."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from urqa.core import UrqaError, needs_extra
from urqa.formats import read_records
from urqa.runtime import StrPath, log
from urqa_model.nn.checkpoint import DESCRIPTION, STATE, refuse_foreign_weights, save_checkpoint, training_into
from urqa_model.nn.schedule import Schedule
from urqa_model.readers.sources import Sources, named_sources
from urqa_model.readers.stepwise.adapter import FEATURES, KIND, Adapter
from urqa_model.readers.stepwise.examples import HopExample, balanced, single_hops
from urqa_model.readers.stepwise.findings import Request

with needs_extra("model"):
    import torch

    from urqa_model.nn.adapters import add_lora, trained_weights
    from urqa_model.nn.loop import OwnLoss, fit, new_accelerator
    from urqa_model.nn.resume import Saving, training_fingerprint
    from urqa_model.readers.stepwise.spans import encode, load_base, window_inputs

_WORKERS = 4


def train_stepwise(
    sources: Sources,
    out: StrPath,
    *,
    adapter: Adapter | None = None,
    device: str | None = None,
    precision: str | None = None,
) -> Path:
    """Train LoRA weights and the span head on single hops from the records' triples, and save them in `out`.

    `sources` is as in `train`.
    """
    adapter, folder = adapter or Adapter(), Path(out)
    accelerator = new_accelerator(device, precision)
    with training_into(folder, is_main=accelerator.is_main_process):
        if (folder / DESCRIPTION).exists():
            raise UrqaError(f"{folder} already holds {DESCRIPTION}. Choose another --out, or delete the folder.")
        refuse_foreign_weights(folder)
        _train(sources, folder, adapter, accelerator)
    return folder


def _train(sources: Sources, folder: Path, adapter: Adapter, accelerator: Any) -> None:
    records = [record for _, source in named_sources(sources) for record in read_records(source)]
    examples, skipped = single_hops(records)
    for reason, count in skipped.items():
        log.warning("Left out %s triples: %s.", f"{count:,}", reason)
    if not examples:
        raise UrqaError("The input has no usable evidence triples. Give labelled 2WikiMultiHopQA training records.")
    log.info("Training on %s hops from %s records.", f"{len(examples):,}", f"{len(records):,}")

    on_gpu = accelerator.device.type == "cuda"
    torch.manual_seed(adapter.seed)
    tokenizer, network, base = load_base(adapter.base)
    add_lora(network.base_model, adapter.rank)
    epoch = balanced(examples)
    fit(
        OwnLoss(network),
        partial(_batch, tokenizer, epoch),
        size=len(epoch),
        schedule=Schedule(
            epochs=adapter.epochs,
            learning_rate=adapter.learning_rate,
            micro_batch_size=32 if on_gpu else 2,
            seed=adapter.seed,
        ),
        accelerator=accelerator,
        saving=Saving(folder / STATE, training_fingerprint([adapter, examples], base)),
        workers=min(_WORKERS, os.cpu_count() or 1) if on_gpu else 0,
    )
    if accelerator.is_main_process:
        weights = {name: weight.half() for name, weight in trained_weights(network).items()}
        save_checkpoint(
            folder, kind=KIND, features=FEATURES, base=base, model=adapter, weights=weights, trained_on=records
        )
        (folder / STATE).unlink(missing_ok=True)
    accelerator.wait_for_everyone()


def _batch(
    tokenizer: Any, examples: Sequence[HopExample], _epoch: int, positions: Sequence[int]
) -> dict[str, torch.Tensor]:
    labelled = [_window(tokenizer, examples[position]) for position in positions]
    windows, starts, ends = zip(*labelled, strict=True)
    return {
        **window_inputs(windows, tokenizer),
        "start_positions": torch.tensor(starts),
        "end_positions": torch.tensor(ends),
    }


def _window(tokenizer: Any, example: HopExample) -> tuple[Any, int, int]:
    """The first window that holds the answer, with the answer's first and last token."""
    windows = encode(tokenizer, [Request(example.question, example.text)]).encodings
    for window in windows:
        first, last = (window.char_to_token(offset, 1) for offset in (example.start, example.end - 1))
        if first is not None and last is not None:
            return window, first, last
    # An answer longer than the windows' overlap may lie in none, which makes this window one with no answer.
    return windows[0], 0, 0
