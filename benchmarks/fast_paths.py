"""Each fast path against the plain way to the same result, as whole processes. One stays only if it saves a fifth.

python -m benchmarks.fast_paths [--only data|model] [--questions N]
"""

import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from benchmarks.speed import ROOT
from benchmarks.timing import Timing, python, timed

NO_SHORT_WAY = "import urqa.formats.labels as labels; labels._short_way = None"
NO_SPLICER = "import urqa.suites.blocks as blocks; blocks._Splicer.block = lambda *_: None"
PREDICT = """
import time
from benchmarks.heldout import held_out
from urqa_model.readers.multitask import MultiTaskReader
reader, records = MultiTaskReader(device="cpu", precision="{precision}"), held_out("2wiki/dev.json")[:{questions}]
started = time.perf_counter()
list(reader.predict(records))
open("{file}", "w").write(str(time.perf_counter() - started))
"""

# The data commands take a few seconds, in which the disk's delays weigh much, so the best round counts.
ROUNDS = 3

Row = tuple[str, Timing, Timing]


def data_rows(folder: Path) -> Iterator[Row]:
    def run(code: str) -> Timing:
        shutil.rmtree(folder / "out", ignore_errors=True)
        return timed(python(f"import urqa; {code}"), folder)

    timed(python(f"from benchmarks.inputs import prepare; prepare({str(folder)!r}, 12_576, ['official'])"), ROOT)
    for name, plain, call in (
        ("Reading labels without the text, in `score`", NO_SHORT_WAY, "urqa.score('official', 'predictions')"),
        ("Splicing sentences into bytes, in `debias`", NO_SPLICER, "urqa.debias('dev.json', 'out')"),
    ):
        fast, slow = zip(*((run(call), run(f"{plain}; {call}")) for _ in range(ROUNDS)), strict=True)
        yield name, min(fast), min(slow)


def model_rows(folder: Path, questions: int) -> Iterator[Row]:
    def run(precision: str) -> Timing:
        """Without the time that loading takes."""
        code = PREDICT.format(precision=precision, questions=questions, file=folder / "seconds")
        return timed(python(code), ROOT)._replace(seconds=float((folder / "seconds").read_text()))

    int8 = run("int8")
    yield "The encoder in ONNX Runtime, against torch in bf16", int8, run("bf16")
    yield "int8 with close calls read again, against fp32", int8, run("fp32")


def main(only: str | None = None, questions: int = 150) -> None:
    print("| Fast path | Fast (s) | Plain (s) | Saves | Fast (MB) | Plain (MB) |\n|---|--:|--:|--:|--:|--:|")
    with TemporaryDirectory() as folder:
        for kind, rows in (("data", data_rows(Path(folder))), ("model", model_rows(Path(folder), questions))):
            for name, fast, plain in rows if only in (None, kind) else ():
                seconds = f"{fast.seconds:.1f} | {plain.seconds:.1f} | {1 - fast.seconds / plain.seconds:.0%}"
                print(f"| {name} | {seconds} | {fast.megabytes:,.0f} | {plain.megabytes:,.0f} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
