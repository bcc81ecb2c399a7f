"""`urqa-model evaluate`."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Option

from urqa.cli import Columns, JsonFlag, VerboseFlag, mapped, print_json, print_results, print_tables
from urqa.cli import llm_options as llm
from urqa.core import Table, UrqaError
from urqa.runtime import log
from urqa_model.cli.options import DeviceOption, PrecisionOption

if TYPE_CHECKING:
    from urqa_model.evaluation.planning import RunPlan


def command(
    source: Annotated[str, typer.Argument(metavar="SUITE|FILE", help="A suite, a file, hf:NAME:SPLIT or 'sample'.")],
    model: Annotated[
        str | None,
        Option(
            help="A checkpoint folder, 'stepwise', a model of --endpoint, a function as FILE.py:NAME, or 'none' to "
            "score only --retriever. Default: the bundled checkpoint."
        ),
    ] = None,
    out: Annotated[Path | None, Option(metavar="RUN", help="Write the run here, or resume the one there.")] = None,
    limit: Annotated[int | None, Option(min=1, help="Take this many questions, the same in every split.")] = None,
    budget: Annotated[
        int | None, Option(min=1, help="Share this many requests among the splits. A larger one extends the run.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Print the plan and its cost, and send nothing.")] = False,
    seed: Annotated[int, Option(help="The seed that draws the questions of --limit and --budget.")] = 0,
    split: Annotated[list[str] | None, Option(help="Run only this split and its originals. Repeatable.")] = None,
    aliases: Annotated[Path | None, Option(help="2Wiki's id_aliases.json.")] = None,
    keep_trained: Annotated[bool, Option("--keep-trained", help="Also score questions seen in training.")] = False,
    corpus: Annotated[
        Path | None, Option(metavar="DIR", help="The system searches these corpora, from `urqa-data corpus`.")
    ] = None,
    retriever: Annotated[
        Literal["bm25", "bm25-hops"] | None, Option(help="Give the system ten passages that this finds in the corpus.")
    ] = None,
    column: Columns = None,
    metric: llm.Metric = None,
    json: JsonFlag = False,
    verbose: VerboseFlag = False,
    device: DeviceOption = None,
    precision: PrecisionOption = None,
    steps: Annotated[Path | None, Option(help="Step-wise reader: follow the steps in a BREAK or MuSiQue file.")] = None,
    endpoint: llm.Endpoint = None,
    batch: llm.BatchDir = None,
    key_variable: llm.KeyVariable = None,
    prompt: Annotated[Path | None, Option(help="LLM: a Jinja template in place of the bundled prompt.")] = None,
    param: llm.Param = None,
    concurrency: llm.Concurrency = 8,
    retries: llm.Retries = 4,
    timeout: llm.Timeout = 300,
    cache: llm.Cache = None,
    yes: llm.Yes = False,
    judge: llm.JudgeName = None,
    judge_endpoint: llm.JudgeEndpoint = None,
    judge_batch: llm.JudgeBatch = None,
    judge_key_variable: llm.JudgeKey = None,
    judge_param: llm.JudgeParam = None,
) -> None:
    """Run a model or an LLM endpoint on every split, and score it."""
    from urqa.llm import parse_params
    from urqa.scoring import NO_LABELS
    from urqa_model.evaluation import evaluate
    from urqa_model.evaluation.planning import plan
    from urqa_model.evaluation.processes import Processes
    from urqa_model.evaluation.systems import load_reader
    from urqa_model.readers.base import Reader
    from urqa_model.readers.llm import EndpointReader

    processes = Processes()
    if not processes.is_main:
        log.setLevel(logging.ERROR)
    reader: Reader | str | None = model
    if endpoint is not None or batch is not None:
        _refuse("is for local models, so it cannot go with --endpoint", device=device, precision=precision, steps=steps)
        if model is None:
            raise UrqaError(
                f"{'--batch' if batch else '--endpoint'} needs --model NAME: the server's name for the model."
            )
        reader = EndpointReader(
            endpoint,
            model,
            batch=batch,
            key_variable=key_variable,
            prompt=prompt,
            params=parse_params(param or ()),
            concurrency=concurrency,
            retries=retries,
            timeout=timeout,
            cache=cache,
            yes=yes,
        )
    else:
        _refuse(
            "is for LLMs, so it needs --endpoint URL",
            prompt=prompt,
            param=param,
            cache=None if judge else cache,
            key_variable=key_variable,
        )
        if device or precision or steps:
            reader = load_reader(model, device=device, precision=precision, steps=steps)
    choices: dict[str, Any] = {"limit": limit, "budget": budget, "seed": seed, "splits": split or ()}
    choices |= {"out": out, "keep_trained": keep_trained, "corpus": corpus, "retriever": retriever}
    if judge and not judge_endpoint and not judge_batch:
        judge_endpoint, judge_batch, judge_key_variable = endpoint, batch, judge_key_variable or key_variable
    judging = llm.judge_of(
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
    )
    if dry_run:
        planned = plan(mapped(source, column), reader, **choices)
        print_json(planned) if json else _print_plan(planned, judged=judging is not None)
        return
    results = evaluate(mapped(source, column), reader, aliases=aliases, metric=metric, judge=judging, **choices)
    if not processes.is_main:
        return
    print_json(results) if json else print_results(results, verbose=verbose)
    if out is None and (unlabelled := [name for name, why in results.unscored.items() if why == NO_LABELS]):
        log.warning("Predictions for %s were not kept. Give --out RUN to write them.", ", ".join(unlabelled))
    if not results.complete:
        raise UrqaError(
            "The run is incomplete: failed questions are not scored. "
            "Follow the advice beside each failure, if it has any, and run the command again to retry them."
        )


def _print_plan(planned: "RunPlan", *, judged: bool) -> None:
    rows = [
        [
            each.name,
            f"{each.questions:,}",
            f"{each.requests:,}",
            f"{each.tokens:,}",
            "-" if each.smallest_drop is None else f"{each.smallest_drop:.1f}",
        ]
        for each in planned.splits
    ]
    rows.append(["all", "", f"{planned.requests:,}", f"{planned.tokens:,}", ""])
    notes = [
        "Tokens are an estimate, of the prompts alone.",
        "The smallest drop is in points of answer EM. Its 95% interval would just exclude zero, if 5% of",
        "the answers also flip each way by chance.",
        *[f"{planned.stored:,} further predictions are stored or repeat another, and cost nothing."]
        * bool(planned.stored),
        *["The judge adds a short request for each answer that is no exact match."] * judged,
    ]
    print_tables([Table("Plan", ["Split", "Questions", "Requests", "Tokens", "Smallest drop"], rows)], notes)


def _refuse(reason: str, **options: object) -> None:
    for name, value in options.items():
        if value:
            raise UrqaError(f"--{name.replace('_', '-')} {reason}.")
