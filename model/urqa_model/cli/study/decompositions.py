"""`urqa-model study decompositions`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from urqa.cli.shell import JsonFlag, print_json, print_table

if TYPE_CHECKING:
    from urqa_model.studies.decompositions.results import Experiment, Row, Score


def command(
    qdmr: Annotated[list[str], Option(metavar="FILE", help="A high-level CSV of BREAK, or 'sample'. Repeatable.")],
    out: Annotated[Path, Option(metavar="DIR", help="Write the study here, or resume the one there.")],
    hotpot: Annotated[list[str] | None, Option(metavar="INPUT", help="HotpotQA, or 'sample'. Repeatable.")] = None,
    drop: Annotated[list[str] | None, Option(metavar="FILE", help="DROP. Repeatable.")] = None,
    preset: Annotated[str, Option(help="small (t5-small) or paper (its three models and settings).")] = "small",
    model: Annotated[list[str] | None, Option(help="A seq2seq model in place of the preset's. Repeatable.")] = None,
    strategy: Annotated[list[str] | None, Option(help="Default: all eight. Repeatable.")] = None,
    seed: Annotated[list[int] | None, Option(help="Default: 1, 2 and 3. Repeatable.")] = None,
    size: Annotated[list[int] | None, Option(min=1, help="A point of the training-size curve. Repeatable.")] = None,
    zero_shot: Annotated[bool, Option("--zero-shot", help="Train nothing.")] = False,
    limit: Annotated[int | None, Option(min=1, help="At most this many training and test questions.")] = None,
    epochs: Annotated[int | None, Option(help="Default: the preset's.")] = None,
    learning_rate: Annotated[float | None, Option(help="Default: the preset's.")] = None,
    batch_size: Annotated[int | None, Option(help="Default: 16.")] = None,
    with_question: Annotated[bool, Option("--with-question", help="Show explicit steps the whole question.")] = False,
    device: Annotated[str | None, Option(help="cpu, cuda or mps. Default: the best one present.")] = None,
    precision: Annotated[str | None, Option(help="fp32 or bf16. Default: bf16 where it is native.")] = None,
    json: JsonFlag = False,
) -> None:
    """When do question decompositions help a reader? (Wei et al., 2023)"""
    from urqa_model.studies.decompositions import SEEDS, SIZES, STRATEGIES, study_decompositions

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
    for experiment in study.experiments:
        _print_experiment(experiment)
    typer.echo("± is the deviation over seeds. [ ] is a 95% bootstrap interval over the test passages.")
    if study.tests:
        typer.echo(f"p is from Welch's t-test over seeds, with the Bonferroni correction for {study.tests} tests.")
    typer.echo(f"Cut inputs: test questions that lost text past {study.settings.max_input_tokens} tokens.")
    typer.echo(f"The plots are in {out}, and each step's answer is in {out / 'trials'}.")


def _print_experiment(experiment: "Experiment") -> None:
    name = f"{experiment.dataset}, {experiment.model}, {experiment.test:,} test questions"
    header = ["Strategy", "EM", "F1", "EM minus no decomposition", "p", "Cut inputs"]
    for title, rows in (
        ("zero-shot", experiment.zero_shot),
        (f"trained on {experiment.train:,}", experiment.fine_tuned),
    ):
        if rows:
            print_table(f"{name}: {title}", header, map(_cells, rows))
    if experiment.curve:
        points = ([f"{row.size:,}", _score(row.em), _score(row.f1)] for row in experiment.curve)
        print_table(f"{name}: no decomposition by training size", ["Questions", "EM", "F1"], points, left=0)
        typer.echo(f"No decomposition {_catching_up(experiment)}.\n")


def _cells(row: "Row") -> list[str]:
    test = row.against_baseline
    difference = f"{test.difference:+.1f} [{test.interval[0]:+.1f}, {test.interval[1]:+.1f}]" if test else ""
    p = f"{test.p_bonferroni:.3f}" if test and test.p_bonferroni is not None else ""
    return [row.strategy, _score(row.em), _score(row.f1), difference, p, f"{row.truncated:,}"]


def _score(score: "Score") -> str:
    deviation = "" if score.deviation is None else f" ± {score.deviation:.1f}"
    return f"{score.mean:.1f}{deviation} [{score.interval[0]:.1f}, {score.interval[1]:.1f}]"


def _catching_up(experiment: "Experiment") -> str:
    crossing, rival = experiment.crossing, "zero-shot explicit decomposition"
    if crossing is None:
        return f"stays behind {rival} at every size"
    if crossing.behind is None:
        return f"is at least as good as {rival} without any training"
    between = f"between {crossing.behind:,} and {crossing.reached:,}"
    return f"catches up with {rival} at about {crossing.size:,.0f} questions ({between})"
