"""Waiting for many requests at once."""

from collections.abc import Callable, Collection, Iterator
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import TypeVar

T = TypeVar("T")
U = TypeVar("U")


def as_completed(work: Callable[[T], U], items: Collection[T], threads: int) -> Iterator[U]:
    """`work(item)` for each item, as it ends. The first exception stops the rest, and is raised here.

    The workers are daemon threads, not an executor's, which would hold up Ctrl-C until every retry had ended.
    """
    waiting: SimpleQueue[T] = SimpleQueue()
    arrived: SimpleQueue[U | Exception] = SimpleQueue()
    stopped = Event()

    def worker() -> None:
        try:
            while not stopped.is_set():
                arrived.put(work(waiting.get_nowait()))
        except Empty:
            pass
        except Exception as error:
            stopped.set()
            arrived.put(error)

    for item in items:
        waiting.put(item)
    try:
        for _ in range(min(threads, len(items))):
            Thread(target=worker, daemon=True).start()
        for _ in items:
            if isinstance(outcome := arrived.get(), Exception):
                raise outcome
            yield outcome
    finally:
        stopped.set()
