"""The figures of docs/annotate.md, from the annotations in benchmarks/annotations/.

python -m benchmarks.annotate yields [NAME]...   the share of questions that each split keeps, with and without them
python -m benchmarks.annotate humans             the hops beside Patel et al.'s (2022) human decompositions
python -m benchmarks.annotate make NAME MODEL [--verifier NAME] (--endpoint URL | --batch DIR)    annotate a set again
"""

import json
from collections import Counter
from pathlib import Path
from statistics import fmean
from typing import Annotated

import typer

import urqa
from benchmarks.heldout import data_path
from urqa import Paragraph, Record, Skip
from urqa.annotating.answers import same_answer
from urqa.core.seeded import drawn
from urqa.formats.annotations import Annotations
from urqa.splits.registry import all_splits

STORED = Path(__file__).with_name("annotations")
# name: (file, questions)
SETS = {
    "hotpotqa": ("hotpotqa/dev_fresh.json", 150),
    "musique": ("musique/dev_fresh.jsonl", 100),
    "hotpotqa-small-model": ("hotpotqa/dev_fresh.json", 25),
    "hotpotqa-small-verifier": ("hotpotqa/dev_fresh.json", 20),
    "musique-small-model": ("musique/dev_fresh.jsonl", 12),
}
HUMANS = "other/hotpotqa_decompositions.json"

app = typer.Typer()


def sources(name: str) -> list[Record]:
    if name == "humans":
        return [
            Record(
                id=str(number),
                question=row["question"],
                answer=row["answer"],
                paragraphs=[Paragraph("", [row["context"]])],
                dataset="generic",
                segmented=False,
                extra={"steps": row["decompositions"]},
            )
            for number, row in enumerate(json.loads(data_path(HUMANS).read_text(encoding="utf-8")), 1)
        ]
    file, count = SETS[name]
    records = {record.id: record for record in urqa.read_records(data_path(file))}
    return [records[id] for id in drawn(records, 0)[:count]]


def annotated(name: str) -> list[Record]:
    return list(Annotations(STORED / f"{name}.jsonl").attached(sources(name)))


@app.command()
def make(
    name: str, model: str, verifier: str | None = None, endpoint: str | None = None, batch: Path | None = None
) -> None:
    access = {"endpoint": endpoint, "batch": batch, "concurrency": 1}
    try:
        print(urqa.annotate(sources(name), STORED / f"{name}.jsonl", model=model, verifier=verifier, **access))
    except urqa.RepliesAwaited as awaited:
        print(awaited)


@app.command()
def yields(names: Annotated[list[str] | None, typer.Argument()] = None) -> None:
    for name in names or SETS:
        for split in ("adversarial", "sub-questions", "rivals", "counterfactual"):
            before, after = (_outcomes(split, records) for records in (sources(name), annotated(name)))
            shares = " to ".join(f"{100 * each['kept'] / each.total():.1f}%" for each in (before, after))
            print(f"{name}, {split}: from {shares} of {after.total()}")
            print("".join(f"  {count:5}  {reason}\n" for reason, count in after.most_common(7)), end="")


def _outcomes(split: str, records: list[Record]) -> Counter[str]:
    made = (all_splits()[split].make(record, 1) for record in records if split != "rivals" or not record.is_comparison)
    return Counter(
        new.reason if isinstance(new, Skip) else "kept" if new[0].hop_count in (None, len(new)) else "a hop is missing"
        for new in made
    )


@app.command()
def humans() -> None:
    """A human step counts if it needs the context. The others only combine earlier answers."""
    ours, theirs, same = [], [], []
    records = [record for record in annotated("humans") if record.annotation and record.annotation.verified]
    for record in records:
        hops = [[hop.answer, *hop.aliases] for hop in record.annotation.hops]
        read = (str(step["answer"]) for step in record.extra["steps"] if step.get("needs_context") != "False")
        steps = [answer for answer in read if answer.lower() not in ("yes", "no")]
        ours += [any(same_answer(one, step) for one in hop for step in steps) for hop in hops]
        theirs += [any(same_answer(one, step) for hop in hops for one in hop) for step in steps]
        same.append(len(hops) == len(steps))
    print(f"{len(records)} of {len(sources('humans'))} have a verified chain, {sum(same)} with as many hops as steps.")
    print(f"{100 * fmean(ours):.0f}% of {len(ours)} hops have a step's answer.")
    print(f"{100 * fmean(theirs):.0f}% of {len(theirs)} steps have a hop's answer.")


if __name__ == "__main__":
    app()
