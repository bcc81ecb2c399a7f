"""`urqa-model study tasks`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from urqa.cli import JsonFlag, print_json, print_tables, say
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
    StudyOut,
    WorkersOption,
)


def command(
    train: Annotated[str, Option(metavar="FILE", help="The training set of 2Wiki or of HotpotQA-small.")],
    dev: Annotated[str, Option(metavar="FILE", help="Its dev set.")],
    out: StudyOut,
    bpb: Annotated[list[Path] | None, Option(metavar="FILE", help="A BPB set, for table 5. Repeatable.")] = None,
    sentences: Annotated[Path | None, Option(metavar="FILE", help="Unrelated sentences, one per line.")] = None,
    aliases: Annotated[Path | None, Option(metavar="FILE", help="2Wiki's id_aliases.json.")] = None,
    seed: Annotated[list[int] | None, Option(help="Of the debiased sets. Default: 1 to 5. Repeatable.")] = None,
    runs: Annotated[int, Option(min=1, help="Trainings of each setting. The intervals take in how they differ.")] = 1,
    train_limit: Annotated[int | None, Option(min=1, help="Train on this many questions.")] = None,
    limit: Annotated[int | None, Option(min=1, help="Test on this many questions.")] = None,
    preset: PresetOption = "paper",
    start: StartOption = None,
    encoder: EncoderOption = None,
    ner: NerOption = None,
    lora_rank: LoraRankOption = None,
    epochs: EpochsOption = None,
    learning_rate: LearningRateOption = None,
    batch_size: BatchSizeOption = None,
    micro_batch_size: MicroBatchSizeOption = None,
    jobs: Annotated[int, Option(min=1, help="Trainings that run at a time, on the same device.")] = 1,
    device: DeviceOption = None,
    precision: PrecisionOption = None,
    workers: WorkersOption = 0,
    json: JsonFlag = False,
) -> None:
    """Do the underlying reasoning tasks help multi-hop QA? (Ho et al., 2023)"""
    from urqa.suites import DEFAULT_SEEDS
    from urqa_model.studies.tasks import study_tasks
    from urqa_model.studies.tasks.tables import paper_table, verdict_table

    study = study_tasks(
        train,
        dev,
        out,
        preset=preset,
        start=start,
        runs=runs,
        seeds=seed or DEFAULT_SEEDS,
        bpb=bpb or (),
        sentences=sentences,
        aliases=aliases,
        train_limit=train_limit,
        limit=limit,
        jobs=jobs,
        device=device,
        precision=precision,
        workers=workers,
        encoder=encoder,
        ner=ner or None,
        lora_rank=lora_rank,
        epochs=epochs,
        learning_rate=learning_rate,
        batch_size=batch_size,
        micro_batch_size=micro_batch_size,
    )
    if json:
        print_json(study)
        return
    print_tables([*(paper_table(study, number) for number in (2, 3, 4, 5)), verdict_table(study)], study.notes)
    say(f"All tables are in {out / 'tables.md'}, beside the figures.")
