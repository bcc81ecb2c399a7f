"""Options and output that the commands which write a suite share."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from urqa.cli.shell import print_tables
from urqa.core.table import Table

if TYPE_CHECKING:
    from urqa.suites.manifest import SplitEntry
    from urqa.suites.writing import Built

Out = Annotated[Path, typer.Option("--out", metavar="DIR", help="The suite to create or add to.")]
Seeds = Annotated[list[int] | None, typer.Option("--seed", metavar="N", min=0, help="Repeatable. Default: 1 to 5.")]
Rivals = Annotated[
    int | None, typer.Option(metavar="N", help="Copies of a chain beside the true one. 0 only renames. Default: 3.")
]
AnnotationsFile = Annotated[
    Path | None, typer.Option("--annotations", metavar="FILE", help="Also use the chains that `annotate` wrote here.")
]
Format = Annotated[
    Literal["official", "jsonl", "parquet"] | None,
    typer.Option(help="jsonl and parquet come with a card for `datasets`. Default: the suite's own, or official."),
]


def print_built(built: "Built") -> None:
    """A row for each family of splits, with its seeds together, then why questions were skipped."""
    from urqa.splits.registry import split_family
    from urqa.suites.writing import show_size

    families: dict[str, list[SplitEntry]] = {}
    for name, entry in built.splits.items():
        families.setdefault(split_family(name)[0], []).append(entry)
    by_model = any(entry.model_written for entry in built.splits.values())
    rows = [
        [
            family,
            str(len(entries)),
            _span([entry.records for entry in entries]),
            _span([entry.skipped for entry in entries]),
            _span([entry.unverified for entry in entries]),
            *[_span([entry.model_written for entry in entries])] * by_model,
            show_size(sum(entry.bytes for entry in entries)),
        ]
        for family, entries in families.items()
    ]
    header = ["split", "files", "records", "skipped", "unverified", *["model-written"] * by_model, "size"]
    print_tables([Table(f"Suite {built.folder}", header, rows)])
    reasons = [
        [family, reason, _span([entry.skip_reasons.get(reason, 0) for entry in entries])]
        for family, entries in families.items()
        for reason, _ in sum((Counter(entry.skip_reasons) for entry in entries), Counter[str]()).most_common()
    ]
    if reasons:
        print_tables(
            [Table("Skipped questions (each is in skipped.jsonl)", ["split", "reason", "questions"], reasons, left=2)]
        )


def _span(counts: list[int]) -> str:
    low, high = min(counts), max(counts)
    return f"{low:,}" if low == high else f"{low:,}-{high:,}"
