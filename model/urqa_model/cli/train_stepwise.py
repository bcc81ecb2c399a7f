"""`urqa-model train-stepwise`."""

from pathlib import Path
from typing import Annotated

import typer

from urqa.cli import say
from urqa_model.cli.options import DeviceOption, PrecisionOption
from urqa_model.readers.stepwise.adapter import Adapter

_DEFAULT = Adapter()


def command(
    inputs: Annotated[list[str], typer.Argument(metavar="INPUT...", help="Training records with evidence triples.")],
    out: Annotated[Path, typer.Option(metavar="CHECKPOINT", help="The folder for the adapter.")],
    base: Annotated[str, typer.Option(metavar="NAME", help="An extractive QA model to adapt.")] = _DEFAULT.base,
    rank: Annotated[int, typer.Option(min=1, help="The LoRA rank.")] = _DEFAULT.rank,
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the hops.")] = _DEFAULT.epochs,
    learning_rate: Annotated[float, typer.Option(min=0, help="The peak learning rate.")] = _DEFAULT.learning_rate,
    seed: Annotated[int, typer.Option(help="Decides the first weights and the order.")] = _DEFAULT.seed,
    device: DeviceOption = None,
    precision: PrecisionOption = None,
) -> None:
    """Train the step-wise reader's adapter on single hops from evidence triples."""
    from urqa_model.readers.stepwise.training import train_stepwise

    adapter = Adapter(base=base, rank=rank, epochs=epochs, learning_rate=learning_rate, seed=seed)
    say(train_stepwise(inputs, out, adapter=adapter, device=device, precision=precision))
