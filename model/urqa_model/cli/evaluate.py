"""`urqa-model evaluate`."""

import logging
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

from urqa.cli import JsonFlag, print_json, print_results
from urqa.cli import llm_options as llm
from urqa.core import UrqaError
from urqa.runtime import log
from urqa_model.cli.options import DeviceOption, PrecisionOption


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
    seed: Annotated[int, Option(help="The seed that draws the questions of --limit.")] = 0,
    split: Annotated[list[str] | None, Option(help="Run only this split beside the original. Repeatable.")] = None,
    aliases: Annotated[Path | None, Option(help="2Wiki's id_aliases.json.")] = None,
    keep_trained: Annotated[bool, Option("--keep-trained", help="Also score questions seen in training.")] = False,
    corpus: Annotated[
        Path | None, Option(metavar="DIR", help="The system searches these corpora, from `urqa-data corpus`.")
    ] = None,
    retriever: Annotated[
        Literal["bm25", "bm25-hops"] | None, Option(help="Give the system ten passages that this finds in the corpus.")
    ] = None,
    json: JsonFlag = False,
    device: DeviceOption = None,
    precision: PrecisionOption = None,
    steps: Annotated[Path | None, Option(help="Step-wise reader: follow the steps in a BREAK or MuSiQue file.")] = None,
    endpoint: llm.Endpoint = None,
    key_variable: llm.KeyVariable = None,
    prompt: Annotated[Path | None, Option(help="LLM: a Jinja template in place of the bundled prompt.")] = None,
    param: llm.Param = None,
    concurrency: llm.Concurrency = 8,
    retries: llm.Retries = 4,
    timeout: llm.Timeout = 300,
    cache: llm.Cache = None,
    yes: llm.Yes = False,
) -> None:
    """Run a model or an LLM endpoint on every split, and score it."""
    from urqa.llm import parse_params
    from urqa_model.evaluation import evaluate
    from urqa_model.evaluation.processes import Processes
    from urqa_model.evaluation.systems import load_reader
    from urqa_model.readers.base import Reader
    from urqa_model.readers.llm import EndpointReader

    processes = Processes()
    if not processes.is_main:
        log.setLevel(logging.ERROR)
    reader: Reader | str | None = model
    if endpoint is not None:
        _refuse("is for local models, so it cannot go with --endpoint", device=device, precision=precision, steps=steps)
        if model is None:
            raise UrqaError("--endpoint needs --model NAME: the name under which the server offers the model.")
        reader = EndpointReader(
            endpoint,
            model,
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
            cache=cache,
            key_variable=key_variable,
        )
        if device or precision or steps:
            reader = load_reader(model, device=device, precision=precision, steps=steps)
    results = evaluate(
        source,
        reader,
        out=out,
        limit=limit,
        seed=seed,
        splits=split or (),
        aliases=aliases,
        keep_trained=keep_trained,
        corpus=corpus,
        retriever=retriever,
    )
    if not processes.is_main:
        return
    (print_json if json else print_results)(results)
    if results.unscored and out is None:
        log.warning("Predictions for %s were not kept. Give --out RUN to write them.", ", ".join(results.unscored))
    if not results.complete:
        raise UrqaError(
            "The run is incomplete: failed questions are not scored. "
            "Follow the advice beside each failure, if it has any, and run the command again to retry them."
        )


def _refuse(reason: str, **options: object) -> None:
    for name, value in options.items():
        if value:
            raise UrqaError(f"--{name.replace('_', '-')} {reason}.")
