"""Running a study's trials: one after another, several at a time, or shared with other processes."""

import os
from collections.abc import Callable, Mapping
from concurrent.futures import as_completed
from contextlib import suppress
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from urqa.core import UrqaError, needs_extra
from urqa.runtime import log, process_pool

Trials = Mapping[str, Callable[[], None]]


def run_trials(trials: Trials, locks: Path, *, jobs: int = 1) -> None:
    """Call each named trial. It keeps its own result, and returns soon if it has one, so a study resumes.

    A trial that another process holds is passed over, and waited for at the end. With several `jobs`, the trials run
    in new processes and must be able to be pickled.
    """
    if jobs > 1:
        _in_parallel(trials, locks, jobs)
        return
    waiting = dict(trials)
    for timeout in (0, -1):
        for name in list(waiting):
            with suppress(Timeout):
                _run(
                    waiting[name],
                    f"Trial {len(trials) - len(waiting) + 1} of {len(trials)}: {name}",
                    locks / name,
                    timeout,
                )
                del waiting[name]


def _run(trial: Callable[[], None], announcement: str, lock: Path, timeout: float) -> None:
    with needs_extra("model"):
        from torch import OutOfMemoryError

    with FileLock(lock, timeout=timeout):
        log.info("%s", announcement)
        try:
            trial()
        except OutOfMemoryError as error:
            raise UrqaError(
                "The GPU ran out of memory. Run fewer processes on it, or start again with a smaller --batch-size."
            ) from error


def _in_parallel(trials: Trials, locks: Path, jobs: int) -> None:
    log.info("Running %d trials, %d at a time.", len(trials), jobs)
    # CUDA does not survive a fork.
    with process_pool(jobs, "spawn", partial(_share_cores, jobs), advice="Resume with fewer --jobs.") as pool:
        futures = {pool.submit(_run, trial, name, locks / name, -1): name for name, trial in trials.items()}
        for number, future in enumerate(as_completed(futures), 1):
            future.result()
            log.info("Finished %d of %d: %s", number, len(trials), futures[future])


def _share_cores(jobs: int) -> None:
    """OMP_NUM_THREADS would come too late where the caller's script imports torch, which a worker does first."""
    with needs_extra("model"):
        import torch

    if "OMP_NUM_THREADS" not in os.environ:
        torch.set_num_threads(max(1, torch.get_num_threads() // jobs))
