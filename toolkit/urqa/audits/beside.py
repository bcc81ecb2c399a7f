"""Running one job on a second core. A forked process sees the records without their being copied to it."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

T = TypeVar("T")


@contextmanager
def beside(job: Callable[[], T], *, worthwhile: bool) -> Iterator[Callable[[], T]]:
    """Start a pure `job` and yield a function that waits for its result. Without a safe fork, that just runs it."""
    if not (worthwhile and _can_fork()):
        yield job
        return
    import multiprocessing

    receiver, sender = multiprocessing.Pipe(duplex=False)

    def work() -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        receiver.close()
        # The caller meets any fault again, and reports it, when it runs the job itself.
        with suppress(Exception):
            sender.send(job())

    def result() -> T:
        try:
            return receiver.recv()
        except (EOFError, OSError):
            return job()

    process = multiprocessing.get_context("fork").Process(target=work, daemon=True)
    with receiver:
        # A worker of a pool may have no children (an AssertionError), and a system may be out of processes.
        with sender, suppress(AssertionError, OSError):
            process.start()
        try:
            yield result
        finally:
            if process.pid:
                process.kill()
                process.join()


def _can_fork() -> bool:
    return sys.platform == "linux" and threading.active_count() == 1 and len(os.sched_getaffinity(0)) > 1
