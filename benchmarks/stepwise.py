"""The step-wise reader's figures in docs/stepwise.md, on unseen records.

python -m benchmarks.stepwise 2wiki|free-form [--adapter CHECKPOINT] [--limit N] [--seeds N]
"""

from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

import urqa
from benchmarks.heldout import UNSEEN, data_path, held_out, unseen
from urqa.cli.shell import print_tables
from urqa.core.table import Table
from urqa.formats.official import official_row
from urqa.results import SplitResult, Summary
from urqa.runtime.files import write_json
from urqa_model import evaluate
from urqa_model.readers.stepwise.reader import StepwiseReader
from urqa_model.steps.given import read_qdmr

SCORES = ("em", "f1", "sp_em", "evi_em", "joint_em")
FLAGS = ("fallback", "no-link", "given-steps")


class Part(StrEnum):
    WIKI = "2wiki"
    FREE_FORM = "free-form"


def figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.1f}"


def scores(name: str, summary: Summary) -> list[str]:
    return [name, str(summary.n), *(figure(summary.scores[key]) for key in SCORES)]


def run(records: list[urqa.Record], reader: StepwiseReader, limit: int | None) -> SplitResult:
    with TemporaryDirectory() as folder:
        path = Path(folder, "original.json")
        write_json(path, list(map(official_row, records)))
        return evaluate(path, reader, limit=limit).splits[0]


def print_runs(title: str, runs: dict[str, SplitResult]) -> None:
    rows = [[*scores(name, run), *(str(run.flags.get(flag, 0)) for flag in FLAGS)] for name, run in runs.items()]
    print_tables([Table(title, ["data", "n", *SCORES, *FLAGS], rows)])


def wiki(adapter: Path | None, limit: int | None, seeds: int) -> None:
    with TemporaryDirectory() as suite:
        urqa.build(held_out("2wiki/dev.json"), suite, seeds=range(1, seeds + 1))
        results = evaluate(suite, StepwiseReader(adapter), limit=limit)
    original = results.split("original")
    print_runs("2Wiki", {split.name: split for split in results.splits})
    print_tables(
        [Table("By type", ["type", "n", *SCORES], [scores(g.name, g) for g in original.groups if g.by == "type"])]
    )
    rows = []
    for family in results.families:
        for summary in [family, *(group for group in family.groups if group.by == "rule")]:
            if drop := summary.drops.get("em"):
                figures = map(figure, (drop.original, drop.score, summary.scores.get("alias_em"), drop.relative))
                rows.append([summary.name, str(summary.n), *figures, " to ".join(map(figure, drop.interval or ()))])
    print_tables(
        [Table("Drops", ["split", "n", "original em", "em", "alias_em", "relative drop", "95% interval"], rows)]
    )


def free_form(adapter: Path | None, limit: int | None) -> None:
    qdmr, musique = data_path("break/high_level_dev.csv"), UNSEEN["musique"]
    reader, hotpot = StepwiseReader(adapter), unseen("hotpotqa")
    in_break = {row.source_id for row in read_qdmr(qdmr)}
    decomposed = [record for record in held_out("hotpotqa/dev_distractor.json") if record.id in in_break]
    runs = {
        "HotpotQA": run(hotpot, reader, limit),
        "HotpotQA in BREAK": run(decomposed, reader, limit),
        "HotpotQA in BREAK, given steps": run(decomposed, StepwiseReader(adapter, steps=qdmr), limit),
        "MuSiQue": run(unseen("musique"), reader, limit),
        "MuSiQue, given steps": run(unseen("musique"), StepwiseReader(adapter, steps=data_path(musique)), limit),
    }
    print_runs("Free-form questions", runs)


def main(part: Part, adapter: Path | None = None, limit: int | None = None, seeds: int = 1) -> None:
    if part is Part.WIKI:
        wiki(adapter, limit, seeds)
    else:
        free_form(adapter, limit)


if __name__ == "__main__":
    typer.run(main)
