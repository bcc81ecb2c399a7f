from pathlib import Path
from typing import Annotated

import typer

from urqa.cli.llm_options import Metric
from urqa.cli.shell import say
from urqa.runtime.logs import log


def command(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="The --out folders of score or evaluate.")],
    out: Annotated[Path, typer.Option(metavar="FILE.html", help="The page to write.")],
    tables: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also write the tables here as Markdown, CSV and LaTeX.")
    ] = None,
    name: Annotated[
        list[str] | None, typer.Option("--name", metavar="NAME", help="A name for each run's system, in order.")
    ] = None,
    metric: Metric = None,
) -> None:
    """Write one HTML page of findings, drops, comparisons and flipped questions, and print its path."""
    from urqa.reporting.writing import report

    written = report(*runs, out=out, tables=tables, names=name, metric=metric)
    for path in written.tables:
        log.info("Wrote %s", path)
    say(written.path)
