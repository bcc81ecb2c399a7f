"""Running a pure function on other cores. Forked processes inherit it, so it may be a closure over large data."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from urqa.core.errors import UrqaError

T = TypeVar("T")

# In a worker, the function that it runs.
_work: Callable[..., Any]


def usable_cores() -> int:
    """One wherever forking is unsafe: on other systems than Linux, beside other threads, and in a pool's worker."""
    from multiprocessing import current_process

    if sys.platform != "linux" or threading.active_count() > 1 or current_process().daemon:
        return 1
    return len(os.sched_getaffinity(0))


@contextmanager
def forked(work: Callable[..., T], processes: int) -> Iterator[Callable[..., Callable[[], T]]]:
    """Yield `start`: `start(*arguments)` begins `work(*arguments)` and returns a function that waits for its result.

    With no processes, the waiting function does the work itself.
    """
    if not processes:
        yield partial(partial, work)
        return
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import active_children, get_context

    others = set(active_children())
    with ProcessPoolExecutor(processes, get_context("fork"), _start_worker, (work,)) as pool:
        pool.submit(int)  # The first task starts every process.
        try:
            yield lambda *arguments: pool.submit(_call, *arguments).result
        except BaseException as error:
            for worker in set(active_children()) - others:
                worker.kill()
            if isinstance(error, BrokenProcessPool):
                raise UrqaError("A worker process was killed, perhaps for lack of memory. Run it again.") from error
            raise


def end_with_parent() -> None:
    """Make this worker process end when its parent does, so that a killed command leaves nobody behind."""
    from multiprocessing import parent_process

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _start_worker(work: Callable[..., Any]) -> None:
    global _work
    _work = work
    # Ctrl-C is the parent's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    end_with_parent()


def _call(*arguments: Any) -> Any:
    return _work(*arguments)
