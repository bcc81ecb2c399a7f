from pathlib import Path
from typing import Annotated

import typer

from urqa.cli.columns import Columns, mapped
from urqa.cli.shell import Input
from urqa.cli.suite_options import AnnotationsFile, Format, Out, print_built


def command(
    source: Input,
    out: Out,
    unverified: Annotated[
        bool, typer.Option("--all", help="Also write the rewrites that could not be verified, marked so.")
    ] = False,
    bpb: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="A BPB contrast set to import as a split. Repeatable.")
    ] = None,
    annotations: AnnotationsFile = None,
    format: Format = None,
    column: Columns = None,
) -> None:
    """Write inverted comparisons and pruned bridge questions."""
    from urqa.building import adversarial

    print_built(
        adversarial(
            mapped(source, column), out, unverified=unverified, bpb=bpb or (), annotations=annotations, format=format
        )
    )
