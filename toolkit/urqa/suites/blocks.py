"""Running splits over a batch of records, and encoding what comes out."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain

from urqa.core.record import Record
from urqa.core.split import Skip, Split
from urqa.edit.chooser import Picker, SentenceChooser, SentenceKind
from urqa.edit.padding import pad
from urqa.formats.annotations import FOUND_SUPPORT
from urqa.formats.frames import HOLE, JSON_HOLE, Columns, Frame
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
    """One job's output for one batch: a frame, and what fills its holes.

    Blocks share their frames and columns, so a worker sends far fewer bytes than are written.
    """

    frame: Frame
    counts: Counter[str]
    skips: list[tuple[str, Skip]] = field(default_factory=list)
    columns: Columns = ()

    @property
    def size(self) -> int:
        return sum(map(len, chain(self.frame.pieces, *self.columns)))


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
    return Block(Frame([encode(made)]), _counted(made), skips)


def _counted(records: Sequence[Record]) -> Counter[str]:
    return Counter(
        records=len(records),
        unverified=sum(record.verified is False for record in records),
        model_written=sum(record.model_written is True for record in records),
        model_labelled=sum(FOUND_SUPPORT in record.extra for record in records),
    )


class _Splicer:
    """Gives the bytes that a `Prefix` split would, without encoding the same paragraphs for every set and seed.

    The batch is padded with placeholders and encoded once; each set and seed then only fills the holes.
    """

    def __init__(self, batch: Sequence[Record], encoding: Encoding) -> None:
        self._counts = _counted(batch)
        self._batch = batch
        self._encoding = encoding
        self._paragraphs = sum(len(record.paragraphs) for record in batch)
        self._frames: dict[int, Frame] = {}
        self._pickers: dict[tuple[SentenceChooser, SentenceKind], list[Picker | Skip]] = {}
        self._sentences: dict[tuple[SentenceChooser, SentenceKind, int], list[bytes]] = {}

    def block(self, prefix: Prefix, seed: int) -> Block | None:
        """None if a record is skipped or holds the placeholder; the latter shows in the number of holes."""
        width = len(prefix.kinds)
        frame = self._frame(width)
        columns = [self._column(prefix.chooser, kind, seed) for kind in prefix.kinds]
        if (
            not self._paragraphs
            or len(frame.pieces) != width * self._paragraphs + 1
            or any(len(c) != self._paragraphs for c in columns)
        ):
            return None
        return Block(frame, self._counts, columns=columns)

    def _frame(self, width: int) -> Frame:
        if width not in self._frames:
            holes = [(HOLE,) * width]
            padded = [pad(record, holes * len(record.paragraphs)) for record in self._batch]
            self._frames[width] = Frame(self._encoding.block(padded).split(JSON_HOLE))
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
            self._sentences[chooser, kind, seed] = self._encoding.column(sentences)
        return self._sentences[chooser, kind, seed]
