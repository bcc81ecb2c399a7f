"""Sharing the records among the processes of `accelerate launch` or `torchrun`.

Predictions travel through Accelerate and only the main process writes, so machines need no shared disk.
"""

import os
from collections.abc import Iterator, Sequence
from typing import TypeVar

from urqa.core import Failure, Prediction, Record, needs_extra
from urqa_model.readers.base import Reader

T = TypeVar("T")

# Records per process between two exchanges: enough to batch by length, and little to lose to a kill.
_ROUND = 256


class Processes:
    """The launched group of processes. A lone process imports neither Accelerate nor torch."""

    def __init__(self) -> None:
        self.rank, self.count = 0, 1
        if "RANK" in os.environ and os.environ.get("WORLD_SIZE", "1") != "1":
            with needs_extra("model"):
                import accelerate
                import torch

            state = accelerate.PartialState(cpu=not torch.cuda.is_available())
            self.rank, self.count = state.process_index, state.num_processes

    @property
    def is_main(self) -> bool:
        return self.rank == 0

    def from_main(self, value: T) -> T:
        """The main process's `value`, on every process."""
        if self.count == 1:
            return value
        from accelerate.utils import broadcast_object_list

        return broadcast_object_list([value])[0]

    def predict(self, reader: Reader, records: Sequence[Record]) -> Iterator[tuple[int, Prediction | Failure]]:
        """Like `reader.predict`. Each process reads its share of the records, and gets the predictions of all."""
        if self.count == 1:
            yield from reader.predict(records) if records else ()
            return
        from accelerate.utils import gather_object

        for start in range(0, len(records), _ROUND * self.count):
            share = range(len(records))[start + self.rank : start + _ROUND * self.count : self.count]
            outcomes = reader.predict([records[position] for position in share]) if share else ()
            yield from gather_object([(share[index], outcome) for index, outcome in outcomes])
