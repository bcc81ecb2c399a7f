"""`urqa-model train`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from urqa.cli import JsonFlag, print_json, say
from urqa.core import needs_extra
from urqa_model.cli.options import (
    BatchSizeOption,
    DeviceOption,
    EncoderOption,
    EpochsOption,
    LearningRateOption,
    LoraRankOption,
    MicroBatchSizeOption,
    NerOption,
    PrecisionOption,
    PresetOption,
    StartOption,
    WorkersOption,
)
from urqa_model.readers.multitask.settings import AUGMENTATIONS


def command(
    inputs: Annotated[
        list[str], typer.Argument(metavar="INPUT...", help="Labelled files, suites, Hugging Face datasets or 'sample'.")
    ],
    out: Annotated[Path, Option(metavar="CHECKPOINT", help="The folder to write.")],
    preset: PresetOption = "paper",
    start: StartOption = None,
    tasks: Annotated[str | None, Option(help="ans, ans,sent, ans,ent or ans,sent,ent.")] = None,
    encoder: EncoderOption = None,
    ner: NerOption = None,
    lora_rank: LoraRankOption = None,
    augment: Annotated[str | None, Option(help=f"Some of {', '.join(AUGMENTATIONS)}, or none.")] = None,
    triple_questions: Annotated[float | None, Option(help="How many an epoch has per training record.")] = None,
    link_questions: Annotated[float | None, Option(help="How many an epoch has per training record.")] = None,
    pair_questions: Annotated[float | None, Option(help="How many an epoch has per training record.")] = None,
    drills: Annotated[float | None, Option(help="How many an epoch has per training record.")] = None,
    epochs: EpochsOption = None,
    learning_rate: LearningRateOption = None,
    batch_size: BatchSizeOption = None,
    micro_batch_size: MicroBatchSizeOption = None,
    dropout: Annotated[float | None, Option(help="0 trains much faster on a CPU.")] = None,
    seed: Annotated[int | None, Option(help="Decides the initial weights, the order and the augmentations.")] = None,
    device: DeviceOption = None,
    precision: PrecisionOption = None,
    workers: WorkersOption = 0,
    save_seconds: Annotated[float, Option(min=0, help="How often to save the state that a resume starts from.")] = 60,
    json: JsonFlag = False,
) -> None:
    """Train the multi-task model. Run the same command again to resume after an interruption."""
    with needs_extra("model"):
        from accelerate import PartialState

        from urqa_model.readers.multitask.training import train

    description = train(
        inputs,
        out,
        preset=preset,
        start=start,
        device=device,
        precision=precision,
        workers=workers,
        save_seconds=save_seconds,
        tasks=tasks,
        encoder=encoder,
        ner=ner or None,
        lora_rank=lora_rank,
        augment=augment,
        triple_questions=triple_questions,
        link_questions=link_questions,
        pair_questions=pair_questions,
        drills=drills,
        epochs=epochs,
        learning_rate=learning_rate,
        batch_size=batch_size,
        micro_batch_size=micro_batch_size,
        dropout=dropout,
        seed=seed,
    )
    if not PartialState().is_main_process:
        return
    if json:
        print_json(description)
    else:
        say(f"{out}: {','.join(description.settings.tasks)} on {description.coverage.records:,} records")
