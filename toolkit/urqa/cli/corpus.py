from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Option

from urqa.cli.columns import Columns, mapped
from urqa.cli.shell import JsonFlag, print_json, print_tables
from urqa.core.table import Table

if TYPE_CHECKING:
    from urqa.corpora.stored import Corpora


def command(
    source: Annotated[str, typer.Argument(metavar="SUITE", help="A suite, or one dataset in any layout.")],
    out: Annotated[Path, Option(metavar="DIR", help="Each split gets a folder in here.")],
    background: Annotated[
        Path | None, Option(metavar="FILE", help="Further passages for every corpus, with 'title' and 'text'.")
    ] = None,
    layout: Annotated[Literal["beir", "flashrag", "hipporag"], Option(help="Whose files to write.")] = "beir",
    split: Annotated[list[str] | None, Option(help="Write only this split beside the original. Repeatable.")] = None,
    json: JsonFlag = False,
    column: Columns = None,
) -> None:
    """Pool each split's paragraphs into a corpus, with queries and relevance labels, for systems that retrieve."""
    from urqa.corpora.writing import corpus

    written = corpus(mapped(source, column), out, background=background, layout=layout, splits=split or ())
    if json:
        print_json(written)
    else:
        _print(written, out)


def _print(written: "Corpora", out: Path) -> None:
    header = ["split", "questions", "left out", "passages", "added", "removed"]
    rows, reasons = [], Counter[str]()
    for name, each in written.splits.items():
        counts = each.queries, sum(each.left_out.values()), each.passages + written.background, each.added, each.removed
        rows.append([name, *(f"{count:,}" for count in counts)])
        reasons.update(each.left_out)
    notes = [f"{count:,} questions are left out, because {reason}." for reason, count in reasons.most_common()]
    for reason in dict.fromkeys(written.left_out.values()):
        names = ", ".join(name for name, own in written.left_out.items() if own == reason)
        notes.append(f"{names}: no corpus, because {reason}.")
    if written.background or written.background_dropped:
        notes.append(
            f"Each corpus has {written.background:,} passages of the background. {written.background_dropped:,} others "
            "are repeats, or belong to a page that the suite has."
        )
    notes.append(
        f"{out / '<split>' / 'changes.json'} lists the added passages, which are all that needs embedding anew."
    )
    print_tables([Table("Corpora, with the passages that differ from the original's", header, rows)], notes)
