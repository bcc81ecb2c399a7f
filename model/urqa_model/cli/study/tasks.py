"""`urqa-model study tasks`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from urqa.cli.shell import JsonFlag, print_json, print_table, say


def command(
    train: Annotated[str, Option(metavar="FILE", help="The training set of 2Wiki or of HotpotQA-small.")],
    dev: Annotated[str, Option(metavar="FILE", help="Its dev set.")],
    out: Annotated[Path, Option(metavar="DIR", help="Write the study here, or resume the one there.")],
    bpb: Annotated[list[Path] | None, Option(metavar="FILE", help="A BPB set, for table 5. Repeatable.")] = None,
    sentences: Annotated[Path | None, Option(metavar="FILE", help="Unrelated sentences, one per line.")] = None,
    aliases: Annotated[Path | None, Option(metavar="FILE", help="2Wiki's id_aliases.json.")] = None,
    seed: Annotated[list[int] | None, Option(help="Of the debiased sets. Default: 1 to 5. Repeatable.")] = None,
    runs: Annotated[int, Option(min=1, help="Trainings of each setting. The intervals take in how they differ.")] = 1,
    train_limit: Annotated[int | None, Option(min=1, help="Train on this many questions.")] = None,
    limit: Annotated[int | None, Option(min=1, help="Test on this many questions.")] = None,
    preset: Annotated[str, Option(help="paper, or cpu for LoRA on a small encoder. As for train.")] = "paper",
    encoder: Annotated[str | None, Option(help="A BigBird or RoBERTa checkpoint. Default: the preset's.")] = None,
    ner: Annotated[list[str] | None, Option(help="As for train: spacy:NAME or flair:NAME. Repeatable.")] = None,
    lora_rank: Annotated[int | None, Option(help="Default: the preset's. 0 trains every weight.")] = None,
    epochs: Annotated[int | None, Option(help="Default: the preset's.")] = None,
    learning_rate: Annotated[float | None, Option(help="Default: the preset's.")] = None,
    batch_size: Annotated[int | None, Option(help="Default: the preset's.")] = None,
    micro_batch_size: Annotated[int | None, Option(help="Default: the preset's. Lower it to save memory.")] = None,
    jobs: Annotated[int, Option(min=1, help="Trainings that run at a time, on the same device.")] = 1,
    device: Annotated[str | None, Option(help="cpu, cuda or mps. Default: the best one present.")] = None,
    precision: Annotated[str | None, Option(help="fp32, bf16 or fp16. Default: the fastest native one.")] = None,
    workers: Annotated[int, Option(min=0, help="Processes that prepare batches for each training.")] = 0,
    json: JsonFlag = False,
) -> None:
    """Do the underlying reasoning tasks help multi-hop QA? (Ho et al., 2023)"""
    from urqa.suites.writing import DEFAULT_SEEDS
    from urqa_model.studies.tasks import study_tasks
    from urqa_model.studies.tasks.tables import paper_table, verdict_table

    study = study_tasks(
        train,
        dev,
        out,
        preset=preset,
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
    for table in (*(paper_table(study, number) for number in (2, 3, 4, 5)), verdict_table(study)):
        print_table(table.title, table.header, table.rows, left=table.left)
    for note in study.notes:
        say(note)
    say(f"All tables are in {out / 'tables.md'}, beside the figures.")
