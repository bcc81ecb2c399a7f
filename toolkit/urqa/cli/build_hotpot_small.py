from pathlib import Path
from typing import Annotated

import typer

from urqa.cli.shell import JsonFlag, print_json, print_tables, say
from urqa.core.table import Table


def command(
    hotpot: Annotated[
        list[str], typer.Option(metavar="FILE", help="HotpotQA's training or distractor dev set. Repeatable.")
    ],
    r4c: Annotated[list[Path], typer.Option("--r4c", metavar="FILE", help="An R4C file. Repeatable: give both.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write.")],
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="Decides the annotations and the split.")] = 1,
    all_paragraphs: Annotated[
        bool, typer.Option("--all-paragraphs", help="Keep all ten paragraphs, not only the gold ones.")
    ] = False,
    json: JsonFlag = False,
) -> None:
    """Join HotpotQA with R4C's triples and split it 80/20."""
    from urqa.building.hotpot_small import GROUPS, build_hotpot_small

    built = build_hotpot_small(hotpot, r4c, out, seed=seed, all_paragraphs=all_paragraphs)
    if json:
        print_json(built)
        return
    rows = [
        [part.file, f"{part.records + part.missing:,}", f"{part.records:,}", f"{part.missing:,}"]
        for part in built.splits.values()
    ]
    print_tables([Table(f"HotpotQA-small in {out}", ["file", "in R4C", "written", "missing"], rows)])
    say(f"Relations: {built.relations_before:,} before grouping, {built.relations_after:,} after ({GROUPS}).")
