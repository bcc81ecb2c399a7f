"""How long and how fast to train."""

from typing import Annotated

from msgspec import Meta, Struct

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
