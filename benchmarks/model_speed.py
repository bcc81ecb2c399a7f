"""The multi-task reader's questions per second, against stock transformers BigBird with the same weights.

python -m benchmarks.model_speed [--questions N] [--device cuda] [--checkpoint FOLDER] [--data NAME]

Each system goes from records to predictions, after a warm-up on other records. Loading is not timed.
The network columns leave out selection and features, which both share and which always run on the CPU.
"""

import time
from collections.abc import Sequence
from typing import NamedTuple

import typer

from benchmarks.baselines.stock_bigbird import StockBigBird
from benchmarks.heldout import held_out
from urqa.cli.shell import print_tables
from urqa.core.record import Record
from urqa.core.table import Table
from urqa_model.nn.runtime import pick_runtime
from urqa_model.readers.multitask.reader import MultiTaskReader

WARM_UP = 8


class Run(NamedTuple):
    rate: float
    network_rate: float
    answers: list[str | None]


def timed(system: MultiTaskReader | StockBigBird, records: Sequence[Record], questions: int) -> Run:
    list(system.predict(records[:WARM_UP]))
    read, in_network = system.read, []

    def timed_read(features):
        started = time.perf_counter()
        # Its results are Python objects, so a GPU has finished when it returns.
        readings = read(features)
        in_network.append(time.perf_counter() - started)
        return readings

    system.read = timed_read
    started = time.perf_counter()
    answers = [each.answer for _, each in sorted(system.predict(records[WARM_UP : WARM_UP + questions]))]
    return Run(len(answers) / (time.perf_counter() - started), len(answers) / sum(in_network), answers)


def main(
    questions: int = 100, device: str = "cpu", checkpoint: str | None = None, data: str = "2wiki/dev.json"
) -> None:
    records = held_out(data)
    stock = timed(StockBigBird(checkpoint, device), records, questions)
    runs = {f"stock BigBird, {'fp32' if device == 'cpu' else 'fp16'}": stock}
    for precision in dict.fromkeys(("fp32", pick_runtime(device).precision)):
        reader = MultiTaskReader(checkpoint, device=device, precision=precision)
        runs[f"urqa, {precision}"] = timed(reader, records, questions)
    reference = runs["urqa, fp32"].answers
    rows = []
    for name, run in runs.items():
        same = 100 * sum(one == other for one, other in zip(run.answers, reference, strict=True)) / len(reference)
        figures = run.rate, run.rate / stock.rate, run.network_rate, run.network_rate / stock.network_rate, same
        rows.append([name, *(f"{figure:.2f}" for figure in figures)])
    header = ["system", "questions/s", "ratio", "network: questions/s", "ratio", "answers as in urqa's fp32 (%)"]
    print_tables([Table(f"{len(reference)} held-out questions of {data} on {device}", header, rows)])


if __name__ == "__main__":
    typer.run(main)
