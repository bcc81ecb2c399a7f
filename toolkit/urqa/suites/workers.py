"""Sharing the slow splits of a large input among processes. Splits are pure, so this changes no byte."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import msgspec

from urqa.core.record import Record
from urqa.formats.output import Encoding
from urqa.runtime.parallel import forked, usable_cores
from urqa.splits.prefixed import Prefix
from urqa.suites.blocks import Block, Job, make_blocks

# Below this, starting processes costs more than they save.
MIN_RECORDS = 2000
_MAX_WORKERS = 8


class Workers(NamedTuple):
    # Begins a batch, and returns a function that waits for its blocks, by job name.
    start: Callable[[Sequence[Record], Encoding], Callable[[], dict[str, Block]]]
    processes: int


@contextmanager
def workers_for(jobs: Sequence[Job], records: int) -> Iterator[Workers]:
    """Enter this before opening files or taking locks, which the processes would inherit."""
    cores = usable_cores() if records >= MIN_RECORDS else 1
    # The others make their bytes faster than a pipe could carry them.
    away = [
        job for job in jobs if cores > 1 and job.split.kind != "original" and not isinstance(job.split.make, Prefix)
    ]
    here = [job for job in jobs if job not in away]
    processes = min(cores, _MAX_WORKERS) if away else 0

    def work(batch: bytes, encoding: Encoding) -> dict[str, Block]:
        return make_blocks(away, msgspec.msgpack.decode(batch, type=list[Record]), encoding)

    with forked(work, processes) as begin:

        def start(batch: Sequence[Record], encoding: Encoding) -> Callable[[], dict[str, Block]]:
            # A worker that touched the records it inherited would copy their pages, and so double the memory in use.
            theirs = begin(msgspec.msgpack.encode(batch), encoding) if away else dict
            ours = make_blocks(here, batch, encoding)
            return lambda: ours | theirs()

        yield Workers(start, processes)
