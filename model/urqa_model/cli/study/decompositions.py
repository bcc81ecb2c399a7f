"""`urqa-model study decompositions`."""

from typing import Annotated

from typer import Option

from urqa.cli import JsonFlag, print_json, print_tables, say
from urqa_model.cli.options import BatchSizeOption, DeviceOption, EpochsOption, LearningRateOption, StudyOut


def command(
    qdmr: Annotated[list[str], Option(metavar="FILE", help="A high-level CSV of BREAK, or 'sample'. Repeatable.")],
    out: StudyOut,
    hotpot: Annotated[list[str] | None, Option(metavar="INPUT", help="HotpotQA, or 'sample'. Repeatable.")] = None,
    drop: Annotated[list[str] | None, Option(metavar="FILE", help="DROP. Repeatable.")] = None,
    preset: Annotated[str, Option(help="small (t5-small) or paper (its three models and settings).")] = "small",
    model: Annotated[list[str] | None, Option(help="A seq2seq model in place of the preset's. Repeatable.")] = None,
    strategy: Annotated[list[str] | None, Option(help="Default: all eight. Repeatable.")] = None,
    seed: Annotated[list[int] | None, Option(help="Default: 1, 2 and 3. Repeatable.")] = None,
    size: Annotated[list[int] | None, Option(min=1, help="A point of the training-size curve. Repeatable.")] = None,
    zero_shot: Annotated[bool, Option("--zero-shot", help="Train nothing.")] = False,
    limit: Annotated[int | None, Option(min=1, help="At most this many training and test questions.")] = None,
    epochs: EpochsOption = None,
    learning_rate: LearningRateOption = None,
    batch_size: BatchSizeOption = None,
    with_question: Annotated[bool, Option("--with-question", help="Show explicit steps the whole question.")] = False,
    device: DeviceOption = None,
    precision: Annotated[str | None, Option(help="fp32 or bf16. Default: bf16 where it is native.")] = None,
    json: JsonFlag = False,
) -> None:
    """When do question decompositions help a reader? (Wei et al., 2023)"""
    from urqa_model.studies.decompositions import SEEDS, SIZES, study_decompositions
    from urqa_model.studies.decompositions.strategies import STRATEGIES
    from urqa_model.studies.decompositions.tables import study_notes, study_tables

    study = study_decompositions(
        qdmr,
        out,
        hotpot=hotpot or (),
        drop=drop or (),
        preset=preset,
        models=model or (),
        strategies=strategy or list(STRATEGIES),
        seeds=seed or SEEDS,
        sizes=size or SIZES,
        zero_shot=zero_shot,
        limit=limit,
        epochs=epochs,
        learning_rate=learning_rate,
        batch_size=batch_size,
        with_question=with_question,
        device=device,
        precision=precision,
    )
    if json:
        print_json(study)
        return
    print_tables(study_tables(study), study_notes(study))
    say(f"The tables and plots are in {out}, and each step's answer is in {out / 'trials'}.")
