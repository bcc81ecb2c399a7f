"""Running splits over a batch of records, and encoding what comes out."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain

import msgspec

from urqa.core.record import Record
from urqa.core.split import Skip, Split
from urqa.edit.chooser import Picker, SentenceChooser, SentenceKind
from urqa.edit.padding import pad
from urqa.formats.annotations import FOUND_SUPPORT
from urqa.formats.output import Encoding
from urqa.splits.prefixed import Prefix
from urqa.splits.registry import seeded_name


@dataclass(frozen=True)
class Job:
    """One file of a suite."""

    split: Split
    seed: int | None = None

    @property
    def name(self) -> str:
        return seeded_name(self.split.name, self.seed)


@dataclass
class Block:
    """One job's output for one batch: the pieces of `frame`, with the next item of each column in turn between them.

    Blocks share their frames and columns, so a worker sends far fewer bytes than are written.
    """

    frame: list[bytes]
    counts: Counter[str]
    skips: list[tuple[str, Skip]] = field(default_factory=list)
    columns: Sequence[list[bytes]] = ()

    @property
    def size(self) -> int:
        return sum(map(len, chain(self.frame, *self.columns)))

    def joined(self) -> bytes:
        pieces = [b""] * (2 * len(self.frame) - 1)
        pieces[::2] = self.frame
        for index, column in enumerate(self.columns):
            pieces[2 * index + 1 :: 2 * len(self.columns)] = column
        return b"".join(pieces)


# Each job's block, by the job's name.
Blocks = dict[str, Block]


def make_blocks(jobs: Sequence[Job], batch: Sequence[Record], encoding: Encoding) -> Blocks:
    splicer = _Splicer(batch, encoding)
    repeating = sum(not {"paragraphs", "context"}.isdisjoint(job.split.keeps) for job in jobs)
    encode = partial(encoding.block, paragraphs=encoding.paragraphs(batch) if repeating > 2 else None)
    blocks = {}
    for job in jobs:
        make, seed = job.split.make, job.seed or 0
        spliced = splicer.block(make, seed) if isinstance(make, Prefix) else None
        blocks[job.name] = spliced or _plain_block(job.split, seed, batch, encode)
    return blocks


def _plain_block(split: Split, seed: int, batch: Sequence[Record], encode: Callable[[list[Record]], bytes]) -> Block:
    made: list[Record] = []
    skips = []
    for record in batch:
        result = split.make(record, seed)
        if isinstance(result, Skip):
            skips.append((record.id, result))
        else:
            made += result
    return Block([encode(made)], _counted(made), skips)


def _counted(records: Sequence[Record]) -> Counter[str]:
    return Counter(
        records=len(records),
        unverified=sum(record.verified is False for record in records),
        model_written=sum(record.model_written is True for record in records),
        model_labelled=sum(FOUND_SUPPORT in record.extra for record in records),
    )


# A placeholder sentence, and how it looks in JSON. Text that holds this character takes the ordinary way.
_HOLE = "\x1f"
_ENCODED_HOLE = msgspec.json.encode(_HOLE)[1:-1]


class _Splicer:
    """Gives the bytes that a `Prefix` split would, without encoding the same paragraphs for every set and seed.

    The batch is padded with placeholders and encoded once; each set and seed then only fills the holes.
    """

    def __init__(self, batch: Sequence[Record], encoding: Encoding) -> None:
        self._counts = _counted(batch)
        self._batch = batch
        self._encoding = encoding
        self._paragraphs = sum(len(record.paragraphs) for record in batch)
        self._frames: dict[int, list[bytes]] = {}
        self._pickers: dict[tuple[SentenceChooser, SentenceKind], list[Picker | Skip]] = {}
        self._sentences: dict[tuple[SentenceChooser, SentenceKind, int], list[bytes]] = {}

    def block(self, prefix: Prefix, seed: int) -> Block | None:
        """None if a record is skipped or holds the placeholder; the latter shows in the number of holes."""
        width = len(prefix.kinds)
        frame = self._frame(width)
        columns = [self._column(prefix.chooser, kind, seed) for kind in prefix.kinds]
        if (
            not self._paragraphs
            or len(frame) != width * self._paragraphs + 1
            or any(len(c) != self._paragraphs for c in columns)
        ):
            return None
        return Block(frame, self._counts, columns=columns)

    def _frame(self, width: int) -> list[bytes]:
        """The encoded batch in pieces, with a hole between each two."""
        if width not in self._frames:
            holes = [(_HOLE,) * width]
            padded = [pad(record, holes * len(record.paragraphs)) for record in self._batch]
            self._frames[width] = self._encoding.block(padded).split(_ENCODED_HOLE)
        return self._frames[width]

    def _column(self, chooser: SentenceChooser, kind: SentenceKind, seed: int) -> list[bytes]:
        """The encoded sentence for each paragraph of the batch."""
        if (chooser, kind) not in self._pickers:
            self._pickers[chooser, kind] = [chooser.picker(kind, record) for record in self._batch]
        if (chooser, kind, seed) not in self._sentences:
            pickers = self._pickers[chooser, kind]
            if any(isinstance(picker, Skip) for picker in pickers):
                return []
            sentences = chain.from_iterable(picker(seed) for picker in pickers if not isinstance(picker, Skip))
            encoded = self._encoding.escaped(msgspec.json.encode(_HOLE.join(sentences)))
            self._sentences[chooser, kind, seed] = encoded[1:-1].split(_ENCODED_HOLE)
        return self._sentences[chooser, kind, seed]
