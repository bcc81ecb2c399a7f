"""Timing whole processes, with their peak memory."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

Arguments = Sequence[str | Path]


class Timing(NamedTuple):
    seconds: float
    megabytes: float


def timed(command: Arguments, folder: Path) -> Timing:
    """Run a command in `folder`, with compiled modules cached as they are after an installation."""
    env = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
    with TemporaryFile() as errors:
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if status:
            errors.seek(0)
            raise RuntimeError(f"{command} failed:\n{errors.read().decode()}")
    return Timing(seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))


def installed(program: str, *arguments: str | Path) -> Arguments:
    return [Path(sys.executable).with_name(program), *arguments]


def python(code: str) -> Arguments:
    return [sys.executable, "-c", code]


def baseline(script: str, *arguments: str | Path) -> Arguments:
    return [sys.executable, Path(__file__).with_name("baselines") / f"{script}.py", *arguments]
