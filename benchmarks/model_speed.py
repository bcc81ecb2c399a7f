"""The multi-task reader's questions per second, against its encoder alone in other runtimes.

python -m benchmarks.model_speed [--questions N] [--device cuda] [--dataset NAME] [--rounds N]

urqa goes from records to predictions. The baselines get the tokens that it selects. Each system warms up on other
records, and loading is not timed. The systems take turns, and each one's best round counts.
"""

import gc
import time
from collections.abc import Callable, Sequence
from functools import partial

import torch
import typer

from benchmarks.baselines.encoders import encoders
from benchmarks.heldout import unseen
from urqa.cli.shell import print_tables
from urqa.core.table import Table
from urqa.edit.rearrange import with_paragraphs
from urqa_model.readers.multitask.encoder import load_pretrained
from urqa_model.readers.multitask.reader import MultiTaskReader

WARM_UP = 8


def seconds(run: Callable[[Sequence], object], items: Sequence) -> float:
    run(items[:WARM_UP])
    # Loading leaves a full collection due, which is a third of a second with torch in memory.
    gc.collect()
    started = time.perf_counter()
    run(items[WARM_UP:])
    return time.perf_counter() - started


def main(questions: int = 80, device: str = "cpu", dataset: str = "2wiki", rounds: int = 3) -> None:
    records = [record.blind() for record in unseen(dataset)[: WARM_UP + questions]]
    reader = MultiTaskReader(device=device)
    features = reader.featurise([with_paragraphs(record, reader.ranker.select(record)) for record in records])
    ids = [torch.tensor([each.ids]) for each in features]

    def whole_reader(precision: str) -> float:
        # A reader remembers its results, so each round needs a new one.
        fresh = MultiTaskReader(device=device, precision=precision)
        return seconds(lambda some: list(fresh.predict(some)), records)

    systems = {
        f"{name} (encoder alone)": partial(seconds, lambda some, encode=encode: list(map(encode, some)), ids)
        for name, encode in encoders(load_pretrained(reader.description.settings.encoder).bigbird, device)
    }
    for precision in (reader.runtime.precision, "fp32"):
        systems[f"urqa, {precision} (whole reader)"] = partial(whole_reader, precision)
    best = map(min, zip(*([run() for run in systems.values()] for _ in range(rounds)), strict=True))
    rates = {name: len(ids[WARM_UP:]) / taken for name, taken in zip(systems, best, strict=True)}
    rows = [[name, f"{rate:.1f}", f"{rate / next(iter(rates.values())):.2f}"] for name, rate in rates.items()]
    tokens = sum(each.numel() for each in ids[WARM_UP:]) / len(ids[WARM_UP:])
    title = f"Unseen questions of {dataset}, of {tokens:.0f} tokens on average, on {device}"
    print_tables([Table(title, ["system", "questions/s", "ratio to the first"], rows)])


if __name__ == "__main__":
    typer.run(main)
