from pathlib import Path
from typing import Annotated

import typer

from urqa.cli.columns import Columns, mapped
from urqa.cli.shell import Input
from urqa.cli.suite_options import AnnotationsFile, Format, Out, Rivals, Seeds, print_built

_SETS = "add-unrelated, add-related, add2, add2-swap, balanced or rivals. Repeatable. Default: the first four."


def command(
    source: Input,
    out: Out,
    seed: Seeds = None,
    sets: Annotated[list[str] | None, typer.Option("--set", metavar="NAME", help=_SETS)] = None,
    sentences: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own unrelated sentences, one per line.")
    ] = None,
    templates: Annotated[
        Path | None, typer.Option(metavar="DIR", help="TYPE.txt files that replace the bundled related templates.")
    ] = None,
    ner: Annotated[
        str | None, typer.Option(metavar="spacy:NAME|flair:NAME", help="Type paragraphs as the paper does.")
    ] = None,
    rivals: Rivals = None,
    annotations: AnnotationsFile = None,
    format: Format = None,
    column: Columns = None,
) -> None:
    """Write splits that add sentences to every paragraph, or rivals to the gold chain."""
    from urqa.building import debias

    print_built(
        debias(
            mapped(source, column),
            out,
            seeds=seed,
            sets=sets,
            sentences=sentences,
            templates=templates,
            ner=ner,
            rivals=rivals,
            annotations=annotations,
            format=format,
        )
    )
