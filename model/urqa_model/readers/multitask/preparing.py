"""From records to what the network reads. This runs on the CPU, in other processes while a GPU is busy."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from multiprocessing import current_process
from typing import NamedTuple

import msgspec
from torch.utils.data import Dataset

from urqa.core import Record
from urqa.edit import with_paragraphs
from urqa.runtime import Digest
from urqa_model.nn.batching import can_fork, made_ahead
from urqa_model.readers.multitask.features import Features, Featuriser
from urqa_model.readers.multitask.selection import Ranker

# Records are prepared, and then sorted by length, this many at a time.
_CHUNK = 128
_MOST_WORKERS = 4


class Prepared(NamedTuple):
    position: int
    selection: list[int]
    # Of the text that the network reads.
    digest: str
    features: Features


@dataclass
class Chunks(Dataset[list[Prepared]]):
    records: Sequence[Record]
    ranker: Ranker
    featurise: Featuriser

    def __getitem__(self, first: int) -> list[Prepared]:
        chunk = [record.blind() for record in self.records[first : first + _CHUNK]]
        selections = [self.ranker.select(record) for record in chunk]
        selected = [with_paragraphs(*each) for each in zip(chunk, selections, strict=True)]
        digests = [
            str(Digest(msgspec.json.encode([each.question, each.paragraphs, each.segmented]))) for each in selected
        ]
        parts = zip(selections, digests, self.featurise(selected), strict=True)
        return [Prepared(position, *each) for position, each in enumerate(parts, first)]

    def each(self, *, ahead: bool) -> Iterator[list[Prepared]]:
        """Workers are only ever forked. Spawned ones would run the caller's script again."""
        firsts = range(0, len(self.records), _CHUNK)
        if ahead and len(firsts) > 1 and can_fork() and not current_process().daemon:
            return made_ahead(self, firsts, min(_MOST_WORKERS, len(firsts), len(os.sched_getaffinity(0)) - 1))
        return map(self.__getitem__, firsts)
