"""A source's records in batches, read once, and sharing the work on them among processes."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, TypeVar

import msgspec

from urqa.core.record import Record
from urqa.formats.annotations import Annotations
from urqa.formats.records import Source, source_name, stream_records
from urqa.formats.sources import expected_rows
from urqa.runtime.logs import progress
from urqa.runtime.parallel import forked, processes_for

T = TypeVar("T")

# Small enough for a batch's bytes to stay in the processor's cache.
_BATCH = 128
_HEAD = 2 * _BATCH


class Feed:
    """Reads `head`, the first records, at once. The others are read as `batches` is iterated."""

    def __init__(self, source: Source, annotations: Annotations | None = None) -> None:
        self.name = source_name(source)
        self._rest, self._from_file = stream_records(source), isinstance(source, str | os.PathLike)
        self._rest = annotations.attached(self._rest) if annotations else self._rest
        # What the manifest says of the annotations.
        self.settings = annotations.settings if annotations else {}
        self.head = list(islice(self._rest, _HEAD))
        # About how many records there are, if that can be told without reading them.
        self.expected = expected_rows(source) if len(self.head) == _HEAD else len(self.head)

    def has_paragraphs(self) -> bool:
        """Reads on into `head` until a record has one. Those before it are small."""
        while not any(record.paragraphs for record in self.head[-_HEAD:]):
            if not (more := list(islice(self._rest, _HEAD))):
                return False
            self.head += more
        return True

    def batches(self, description: str) -> Iterator[list[Record]]:
        records = chain(self.head, self._rest)
        with progress(description, self.expected) as advance:
            while batch := list(islice(records, _BATCH)):
                yield batch
                advance(len(batch))

    def processes(self) -> int:
        return processes_for(self.expected or None)

    @contextmanager
    def workers(self, work: Callable[..., T], processes: int) -> Iterator[Callable[..., Callable[[], T]]]:
        """As `forked`, for work whose first argument is a batch.

        Records cross the pipe faster packed than pickled. Those that a caller made may hold what cannot be packed.
        """

        def unpacking(batch: bytes | list[Record], *rest: Any) -> T:
            return work(msgspec.msgpack.decode(batch, type=list[Record]) if isinstance(batch, bytes) else batch, *rest)

        with forked(unpacking, processes) as start:
            yield (lambda batch, *rest: start(_packed(batch), *rest)) if processes and self._from_file else start


def _packed(batch: list[Record]) -> bytes | list[Record]:
    try:
        return msgspec.msgpack.encode(batch)
    except OverflowError:
        # JSON's whole numbers have no limit.
        return batch
