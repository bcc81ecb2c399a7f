"""Sharing the slow splits of a large input among processes. Splits are pure, so this changes no byte."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import msgspec

from urqa.building.blocks import Block, Job, make_blocks
from urqa.formats.output import Encoding
from urqa.record import Record
from urqa.splits.prefixed import Prefix

if TYPE_CHECKING:
    from concurrent.futures import Executor

# Below this, starting processes costs more than they save.
MIN_RECORDS = 2000
_MAX_WORKERS = 8

# In a worker: its jobs, inherited through the fork, since a split may be a closure that cannot be pickled.
_jobs: Sequence[Job] = ()


class Workers:
    def __init__(self, jobs: Sequence[Job], pool: "Executor | None" = None, count: int = 0) -> None:
        self.count = count
        self._jobs = jobs
        self._pool = pool
        self._away = [job for job in jobs if pool and _is_slow(job)]
        self._here = [job for job in jobs if not (pool and _is_slow(job))]

    def start(self, batch: Sequence[Record], encoding: Encoding) -> Callable[[], list[Block]]:
        """Begin a batch. The function that this returns waits for its blocks, which come in the order of the jobs."""
        # A worker that touched the records it inherited would copy their pages, and so double the memory in use.
        away = self._pool.submit(_work, msgspec.msgpack.encode(batch), encoding) if self._pool else None
        blocks = dict(zip((job.name for job in self._here), make_blocks(self._here, batch, encoding), strict=True))

        def finish() -> list[Block]:
            blocks.update(zip((job.name for job in self._away), away.result() if away else (), strict=True))
            return [blocks[job.name] for job in self._jobs]

        return finish


@contextmanager
def workers_for(jobs: Sequence[Job], records: int) -> Iterator[Workers]:
    """Enter this before opening files or taking locks, which the processes would inherit."""
    slow = [job for job in jobs if _is_slow(job)]
    count = _usable_cores() if slow and records >= MIN_RECORDS else 1
    if count == 1:
        yield Workers(jobs)
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    with ProcessPoolExecutor(count, get_context("fork"), _start_worker, (slow,)) as pool:
        pool.submit(int)  # The first task starts every process.
        yield Workers(jobs, pool, count)


def _is_slow(job: Job) -> bool:
    """The others make their bytes faster than a pipe could carry them."""
    return job.split.kind != "original" and not isinstance(job.split.make, Prefix)


def _usable_cores() -> int:
    """One wherever forking is unsafe: on other systems, beside other threads, and inside a pool's worker."""
    from multiprocessing import current_process

    if sys.platform != "linux" or threading.active_count() > 1 or current_process().daemon:
        return 1
    return min(len(os.sched_getaffinity(0)), _MAX_WORKERS)


def _start_worker(jobs: Sequence[Job]) -> None:
    from multiprocessing import parent_process

    global _jobs
    _jobs = jobs
    # Ctrl-C is the parent's to handle, and a killed parent must leave nobody behind.
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()


def _work(batch: bytes, encoding: Encoding) -> list[Block]:
    return list(make_blocks(_jobs, msgspec.msgpack.decode(batch, type=list[Record]), encoding))
