"""Progress and warnings. Library calls only log; the commands turn on the display, on stderr."""

import logging
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import ExitStack, contextmanager
from typing import TypeVar

from urqa.core.terminal import printable

T = TypeVar("T")

log = logging.getLogger("urqa")

_QUIET_SECONDS = 1.0
_SECONDS_BETWEEN_LINES = 5.0


def _spell_out_controls(record: logging.LogRecord) -> bool:
    message = record.getMessage()
    if (shown := printable(message)) != message:
        record.msg, record.args = shown, ()
    return True


# On the logger, so that a library user's own handlers get safe text too.
log.addFilter(_spell_out_controls)


@contextmanager
def progress(description: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """Yield a function to call with each amount of work done. Work that ends within a second shows nothing.

    A terminal gets a bar, and a pipe or a log file gets a line every few seconds.
    """
    done = 0
    due = time.monotonic() + _QUIET_SECONDS
    with ExitStack() as stack:
        show: Callable[[int], None] | None = None

        def advance(amount: int) -> None:
            nonlocal done, due, show
            done += amount
            if time.monotonic() < due or not log.isEnabledFor(logging.INFO):
                return
            if sys.stderr.isatty():
                show = show or _bar(stack, description, total)
                show(done)
                due = time.monotonic() + 0.1
            else:
                log.info("%s: %s%s", description, f"{done:,}", f" of {total:,}" if total else "")
                due = time.monotonic() + _SECONDS_BETWEEN_LINES

        yield advance


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    with progress(description, len(items) if isinstance(items, Sized) else total) as advance:
        for item in items:
            yield item
            advance(1)


def _bar(stack: ExitStack, description: str, total: int | None) -> Callable[[int], None]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True, redirect_stdout=False))
    task = bar.add_task(escape(printable(description)), total=total)
    return lambda done: bar.update(task, completed=done)
