"""Running a pure function on other cores. Forked processes inherit it, so it may be a closure over large data."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from urqa.core.errors import UrqaError
from urqa.runtime.memory import collector_paused

if TYPE_CHECKING:
    from concurrent.futures import Executor

T = TypeVar("T")
R = TypeVar("R")

# With fewer records, starting processes costs more than they save.
MIN_RECORDS = 2000
# Each takes about 60 MB.
_MAX_WORKERS = 4
_RECORDS_PER_TASK = 250

# In a worker, the function that it runs.
_work: Callable[..., Any]


def usable_cores() -> int:
    """One wherever forking is unsafe: on other systems than Linux, beside other threads, and in a pool's worker."""
    from multiprocessing import current_process

    if sys.platform != "linux" or threading.active_count() > 1 or current_process().daemon:
        return 1
    return len(os.sched_getaffinity(0))


def processes_for(records: int | None) -> int:
    """How many worker processes pay off. None stands for an unknown number of records."""
    cores = usable_cores() if records is None or records >= MIN_RECORDS else 1
    return min(cores, _MAX_WORKERS) if cores > 1 else 0


@contextmanager
def forked(work: Callable[..., T], processes: int) -> Iterator[Callable[..., Callable[[], T]]]:
    """Yield `start`: `start(*arguments)` begins `work(*arguments)` and returns a function that waits for its result.

    With no processes, the waiting function does the work itself.
    """
    if not processes:
        yield partial(partial, work)
        return
    with process_pool(processes, "fork", partial(_inherit, work), advice="Run it again.") as pool:
        pool.submit(int)  # The first task starts every process.
        try:
            yield lambda *arguments: pool.submit(_call, *arguments).result
        except Exception:
            # Early releases of Python 3.11 hang if a worker is killed while a batch is on its way to it.
            pool.shutdown(cancel_futures=True)
            raise


def for_each(work: Callable[[R], T], records: Sequence[R]) -> list[T]:
    """`work` on each of some records that are in memory, shared among workers where that pays off."""

    def some(first: int) -> list[T]:
        return [work(record) for record in records[first : first + _RECORDS_PER_TASK]]

    with collector_paused(), forked(some, processes_for(len(records))) as start:
        waiting = [start(first) for first in range(0, len(records), _RECORDS_PER_TASK)]
        return [result for wait in waiting for result in wait()]


@contextmanager
def process_pool(processes: int, method: str, prepare: Callable[[], None], *, advice: str) -> "Iterator[Executor]":
    """Workers that each call `prepare`, and that end on an error, on Ctrl-C, or with a killed parent.

    `method` is how multiprocessing starts them, and `advice` says what to do if one of them is killed.
    """
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import active_children, get_context

    others = set(active_children())
    with ProcessPoolExecutor(processes, get_context(method), _start_worker, (prepare,)) as pool:
        try:
            yield pool
        except BaseException as error:
            for worker in set(active_children()) - others:
                worker.kill()
            if isinstance(error, BrokenProcessPool):
                raise UrqaError(f"A worker process was killed, perhaps for lack of memory. {advice}") from error
            raise


def _start_worker(prepare: Callable[[], None]) -> None:
    from multiprocessing import parent_process

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    # Ctrl-C is the parent's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
    prepare()


def _inherit(work: Callable[..., Any]) -> None:
    global _work
    _work = work


def _call(*arguments: Any) -> Any:
    return _work(*arguments)
