from pathlib import Path
from typing import Annotated

from typer import Option

from urqa.cli import llm_options as llm
from urqa.cli.columns import Columns, mapped
from urqa.cli.shell import Input, JsonFlag, print_json, print_tables
from urqa.core.errors import UrqaError
from urqa.core.table import Table
from urqa.runtime.logs import log


def command(
    source: Input,
    out: Annotated[Path, Option(metavar="FILE", help="The file of annotations to write, or to add to.")],
    model: Annotated[str, Option(metavar="NAME", help="The LLM that writes each question's chain down.")],
    endpoint: llm.Endpoint = None,
    batch: llm.BatchDir = None,
    verifier: Annotated[
        str | None, Option(metavar="NAME", help="The LLM that answers each new question blind. Default: --model.")
    ] = None,
    prompt: Annotated[Path | None, Option(metavar="FILE", help="A Jinja template in place of annotate.jinja.")] = None,
    verifier_prompt: Annotated[
        Path | None, Option(metavar="FILE", help="A Jinja template in place of verify.jinja.")
    ] = None,
    limit: Annotated[int | None, Option(min=1, help="Take this many questions, as `evaluate --limit` does.")] = None,
    json: JsonFlag = False,
    key_variable: llm.KeyVariable = None,
    param: llm.Param = None,
    concurrency: llm.Concurrency = 8,
    retries: llm.Retries = 4,
    timeout: llm.Timeout = 300,
    cache: llm.Cache = None,
    yes: llm.Yes = False,
    column: Columns = None,
) -> None:
    """Have an LLM write down and verify each question's hops, for the splits' --annotations."""
    from urqa.annotating import annotate
    from urqa.llm.params import parse_params

    done = annotate(
        mapped(source, column),
        out,
        model=model,
        verifier=verifier,
        prompt=prompt,
        verifier_prompt=verifier_prompt,
        limit=limit,
        yes=yes,
        endpoint=endpoint,
        batch=batch,
        params=parse_params(param or ()),
        key_variable=key_variable,
        concurrency=concurrency,
        retries=retries,
        timeout=timeout,
        cache=cache,
    )
    if json:
        print_json(done)
    else:
        header = ["questions", "requests", "verified chains", "verified hops", "verified inversions"]
        counts = [f"{count:,}" for count in (done.questions, done.requests, done.chains, done.hops, done.inversions)]
        skips = [[what, why, f"{count:,}"] for what, of in done.skipped.items() for why, count in of.items()]
        tables = [
            Table(f"Annotations {done.path}", header, [counts], 0),
            Table("Left out", ["what", "reason", "n"], skips, 2),
        ]
        print_tables(table for table in tables if table.rows)
    for reason, count in list(done.failures.items())[:5]:
        log.warning("%s requests failed: %s.", f"{count:,}", reason)
    if done.failures and endpoint:
        raise UrqaError("The annotations are incomplete. Run the command again to retry the requests that failed.")
