from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from urqa.cli.shell import JsonFlag, print_json, print_table

if TYPE_CHECKING:
    from urqa.results import Results


def command(
    gold: Annotated[str, typer.Argument(metavar="GOLD", help="A suite, or one labelled dataset in any layout.")],
    predictions: Annotated[
        Path,
        typer.Argument(
            metavar="PREDICTIONS",
            help="A file (the official dict, {id: answer}, JSON Lines or CSV), or for a suite a folder of them "
            "named after its splits.",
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
) -> None:
    """Score predictions as the official scorers do, with each split's drop against the original."""
    from urqa.scoring import score

    results = score(gold, predictions, aliases=aliases, out=out, audit=audit)
    if json:
        print_json(results)
    else:
        print_results(results)


def print_results(results: "Results") -> None:
    from urqa.scoring.tables import result_notes, result_tables

    for table in result_tables(results):
        print_table(table.title, table.header, table.rows, left=table.left)
    for note in result_notes(results):
        typer.echo(note)
    typer.echo(f"Signature: {results.signature}")
