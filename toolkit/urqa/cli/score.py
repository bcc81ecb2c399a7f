from pathlib import Path
from typing import Annotated

import typer

from urqa.cli import llm_options as llm
from urqa.cli.columns import Columns, mapped
from urqa.cli.shell import JsonFlag, VerboseFlag, print_json, print_results
from urqa.core.errors import UrqaError


def command(
    gold: Annotated[str, typer.Argument(metavar="GOLD", help="A suite, or one labelled dataset in any layout.")],
    predictions: Annotated[
        Path,
        typer.Argument(
            metavar="PREDICTIONS",
            help="A file (the official dict, {id: answer}, JSON Lines, CSV or a TREC run), or for a suite a folder "
            "of them named after its splits.",
        ),
    ],
    aliases: Annotated[Path | None, typer.Option(metavar="FILE", help="2Wiki's id_aliases.json.")] = None,
    json: JsonFlag = False,
    out: Annotated[Path | None, typer.Option(metavar="RUN", help="Write a run folder, which `report` reads.")] = None,
    audit: Annotated[
        bool | None,
        typer.Option(
            "--audit/--no-audit",
            help="Break scores down by the questions that the audits flag. By default on for a suite, off for a file.",
            show_default=False,
        ),
    ] = None,
    answer_key: Annotated[
        str | None,
        typer.Option(metavar="KEY", help="The column of the system's answers, such as output.pred, or none."),
    ] = None,
    dataset: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="The scorer: hotpotqa, 2wiki, musique, drop or generic. Default: the gold's."
        ),
    ] = None,
    subset: Annotated[bool, typer.Option("--subset", help="Score only the questions that have a prediction.")] = False,
    corpus: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The corpora that the system searched, from `corpus`.")
    ] = None,
    metric: llm.Metric = None,
    verbose: VerboseFlag = False,
    judge: llm.JudgeName = None,
    judge_endpoint: llm.JudgeEndpoint = None,
    judge_batch: llm.JudgeBatch = None,
    judge_key_variable: llm.JudgeKey = None,
    judge_param: llm.JudgeParam = None,
    concurrency: llm.Concurrency = 8,
    retries: llm.Retries = 4,
    timeout: llm.Timeout = 300,
    cache: llm.Cache = None,
    yes: llm.Yes = False,
    column: Columns = None,
) -> None:
    """Score predictions as the official scorers do, with each split's drop against the original."""
    from urqa.scoring.from_files import score

    results = score(
        mapped(gold, column),
        predictions,
        aliases=aliases,
        out=out,
        audit=audit,
        answer_key=answer_key,
        dataset=dataset,
        subset=subset,
        corpus=corpus,
        metric=metric,
        judge=llm.judge_of(
            judge,
            endpoint=judge_endpoint,
            batch=judge_batch,
            key_variable=judge_key_variable,
            params=judge_param,
            concurrency=concurrency,
            retries=retries,
            timeout=timeout,
            cache=cache,
            yes=yes,
        ),
    )
    if json:
        print_json(results)
    else:
        print_results(results, verbose=verbose)
    if not results.complete:
        raise UrqaError("The scores are incomplete, because some requests failed. The notes say which.")
