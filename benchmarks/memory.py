"""Peak memory of the streaming commands on a 700 MB input, in each format. No process may pass 400 MB.

    python -m benchmarks.memory [--size N] [--folder DIR]

"Together" adds up the command and its workers, with the pages that they share counted once. It needs Linux, and
10 GB of temporary space. `--folder` holds inputs that `benchmarks.inputs.write_inputs` has already written.
"""

import shutil
import threading
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import typer

from benchmarks.speed import FORMATS, ROOT
from benchmarks.timing import Arguments, Timing, installed, python, timed

TARGET = 400
COMMANDS = ("build", "debias", "probe", "adversarial", "audit-bias")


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


def main(size: int = 152_000, folder: Path | None = None, only: list[str] | None = None) -> None:
    print("| Command | Format | Largest process (MB) | Together (MB) |\n|---|---|--:|--:|")
    worst = 0.0
    with TemporaryDirectory() as work:
        inputs = (folder or Path(work)).resolve()
        if folder is None:
            timed(python(f"from benchmarks.inputs import *; write_inputs(Path({work!r}), {size})"), ROOT)
        for command in only or COMMANDS:
            for name, (source, format) in FORMATS.items():
                options = [] if command == "audit-bias" else ["--out", "out", "--format", format]
                options += ["--seed", "1"] if command in ("build", "debias", "probe") else []
                timing, together = watched(installed("urqa-data", command, inputs / source, *options), Path(work))
                shutil.rmtree(Path(work, "out"), ignore_errors=True)
                worst = max(worst, timing.megabytes)
                print(
                    f"| {command} | {name} | {timing.megabytes:.0f} | {together:.0f} |",
                    flush=True,
                )
    if worst > TARGET:
        raise SystemExit(f"The highest peak, {worst:.0f} MB, is over the target of {TARGET} MB.")


if __name__ == "__main__":
    typer.run(main)
