"""How long and how fast to train, and changing such settings."""

from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from urqa.core import UrqaError
from urqa.runtime import explained

S = TypeVar("S", bound=Struct)
Count = Annotated[int, Meta(ge=1)]


class Schedule(Struct, frozen=True, kw_only=True):
    """AdamW with a linear warm-up and a linear decay."""

    epochs: Count
    learning_rate: Annotated[float, Meta(gt=0)]
    # Examples per update, over all processes.
    batch_size: Count = 32
    # Examples per forward pass. Gradients accumulate until the batch is complete.
    micro_batch_size: Count = 4
    weight_decay: float = 0.01
    warmup_share: float = 0.1
    seed: int = 42

    def rate(self, done: float) -> float:
        """The learning rate when this share of the training is done."""
        if done < self.warmup_share:
            return self.learning_rate * done / self.warmup_share
        return self.learning_rate * (1 - done) / (1 - self.warmup_share)


def changed(settings: S, changes: Mapping[str, Any]) -> S:
    """`settings` with `changes`, checked. A change of None is no change."""
    given = {name: value for name, value in changes.items() if value is not None}
    try:
        return msgspec.convert(msgspec.to_builtins(settings) | given, type(settings))
    except msgspec.ValidationError as error:
        raise UrqaError(f"Bad training setting: {explained(error)}.") from error
