"""The multi-task reader's questions per second, against stock transformers BigBird with the same weights.

python -m benchmarks.model_speed [--questions N] [--device cuda] [--checkpoint FOLDER] [--data NAME]

Each system goes from records to predictions, after a warm-up on other records. Loading is not timed.
"""

import time
from collections.abc import Callable, Sequence

import typer

from benchmarks.baselines.stock_bigbird import StockBigBird
from benchmarks.heldout import held_out
from urqa.cli.shell import print_table
from urqa.record import Record
from urqa_model.readers.multitask import MultiTaskReader
from urqa_model.runtime import pick_runtime

WARM_UP = 8

Answerer = Callable[[Sequence[Record]], list[str | None]]


def ours(checkpoint: str | None, device: str, precision: str) -> Answerer:
    reader = MultiTaskReader(checkpoint, device=device, precision=precision)
    return lambda records: [prediction.answer for _, prediction in sorted(reader.predict(records))]


def stock(checkpoint: str | None, device: str) -> Answerer:
    model = StockBigBird(checkpoint, device)
    return lambda records: [reading.answer for reading in model.predict(records)]


def timed(answer: Answerer, records: Sequence[Record], questions: int) -> tuple[float, list[str | None]]:
    answer(records[:WARM_UP])
    started = time.perf_counter()
    answers = answer(records[WARM_UP : WARM_UP + questions])
    return len(answers) / (time.perf_counter() - started), answers


def main(
    questions: int = 100, device: str = "cpu", checkpoint: str | None = None, data: str = "2wiki/dev.json"
) -> None:
    records = held_out(data)
    baseline = f"stock BigBird, {'fp32' if device == 'cpu' else 'fp16'}"
    runs = {baseline: timed(stock(checkpoint, device), records, questions)}
    for precision in dict.fromkeys(("fp32", pick_runtime(device).precision)):
        runs[f"urqa, {precision}"] = timed(ours(checkpoint, device, precision), records, questions)
    reference = runs["urqa, fp32"][1]
    rows = []
    for name, (rate, answers) in runs.items():
        same = sum(one == other for one, other in zip(answers, reference, strict=True))
        rows.append([name, f"{rate:.2f}", f"{rate / runs[baseline][0]:.1f}", f"{100 * same / len(reference):.1f}"])
    header = ["system", "questions/s", "ratio", "answers as in urqa's fp32 (%)"]
    print_table(f"{len(reference)} held-out questions of {data} on {device}", header, rows)


if __name__ == "__main__":
    typer.run(main)
