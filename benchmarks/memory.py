"""Peak memory on a 700 MB input, in each format. No streaming command may pass 400 MB with its workers.

    python -m benchmarks.memory [--size N] [--folder DIR] [--only COMMAND]... [--seeds N]

"Together" adds up the command and its workers, with the pages that they share counted once. It needs Linux, and
10 GB of temporary space for each seed. `--folder` holds inputs that `benchmarks.inputs.prepare` has already written.
"""

import shutil
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import typer

from benchmarks.speed import FORMATS, ROOT
from benchmarks.timing import Arguments, Timing, installed, python, timed

TARGET = 400
STREAMING = ("build", "debias", "probe", "adversarial", "audit-bias")
# These hold every label and prediction, and have no target.
HOLDING = ("score", "report")


def watched(command: Arguments, folder: Path) -> tuple[Timing, float]:
    peaks, done = [0.0], threading.Event()

    def watch() -> None:
        while not done.wait(0.2):
            with suppress(psutil.Error):
                peaks.append(sum(each.memory_full_info().pss for each in psutil.Process().children(recursive=True)))

    threading.Thread(target=watch).start()
    try:
        return timed(command, folder), max(peaks) / 1e6
    finally:
        done.set()


def runs(command: str, out: Path, seeds: int) -> Iterator[tuple[str, list[str]]]:
    if command == "score":
        yield "JSON, one file", ["dev.json", "predictions/original.json"]
        yield "JSON, seven splits", ["official", "predictions", "--out", str(out)]
    elif command == "report":
        yield "JSON, seven splits", ["official-run", "--out", str(out / "report.html")]
    else:
        for name, (source, format) in FORMATS.items():
            options = [] if command == "audit-bias" else ["--out", str(out), "--format", format]
            seeded = [f"--seed={seed + 1}" for seed in range(seeds) if command in ("build", "debias", "probe")]
            yield name, [source, *options, *seeded]


def main(size: int = 152_000, folder: Path | None = None, only: list[str] | None = None, seeds: int = 1) -> None:
    print("| Command | Format | Largest process (MB) | Together (MB) |\n|---|---|--:|--:|")
    worst = 0.0
    with TemporaryDirectory() as work:
        inputs, out = (folder or Path(work)).resolve(), Path(work, "out")
        if folder is None:
            timed(python(f"from benchmarks.inputs import *; prepare({work!r}, {size}, ['official'])"), ROOT)
        for command in only or (*STREAMING, *HOLDING):
            for name, arguments in runs(command, out, seeds):
                timing, together = watched(installed("urqa-data", command, *arguments), inputs)
                shutil.rmtree(out, ignore_errors=True)
                worst = max(worst, together if command in STREAMING else 0)
                print(f"| {command} | {name} | {timing.megabytes:.0f} | {together:.0f} |", flush=True)
    if worst > TARGET:
        raise SystemExit(f"The highest peak, {worst:.0f} MB, is over the target of {TARGET} MB.")


if __name__ == "__main__":
    typer.run(main)
