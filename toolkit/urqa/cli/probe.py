from typing import Annotated

import typer

from urqa.cli.columns import Columns, mapped
from urqa.cli.shell import Input
from urqa.cli.suite_options import AnnotationsFile, Format, Out, Rivals, Seeds, print_built

_SETS = (
    "closed-book, gold-only, drop-hop, gold-first, gold-middle, gold-last, gold-apart, counterfactual, "
    "rivals-cut or sub-questions. Repeatable. Default: all."
)


def command(
    source: Input,
    out: Out,
    seed: Seeds = None,
    sets: Annotated[list[str] | None, typer.Option("--set", metavar="NAME", help=_SETS)] = None,
    rivals: Rivals = None,
    annotations: AnnotationsFile = None,
    format: Format = None,
    column: Columns = None,
) -> None:
    """Write probes for memory, skipped hops and paragraph order."""
    from urqa.building import probe

    print_built(
        probe(mapped(source, column), out, seeds=seed, sets=sets, rivals=rivals, annotations=annotations, format=format)
    )
