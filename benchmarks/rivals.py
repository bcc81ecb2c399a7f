"""The figures of docs/rivals.md and docs/counterfactual.md, on records that no rule was tuned on.

python -m benchmarks.rivals yields|marks|shortcuts|readers|speed
"""

import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import typer

import urqa
from benchmarks.heldout import UNSEEN, unseen
from benchmarks.inputs import write_inputs
from benchmarks.timing import baseline, installed, timed
from urqa import Record, Skip
from urqa.cli.audit_bias import print_audit
from urqa.cli.shell import print_results
from urqa.core.record import Paragraph
from urqa.splits.registry import all_splits

app = typer.Typer()

# How a detector that knows the invented words, and never sees the question, could score a paragraph.
DETECTORS: dict[str, Callable[[Paragraph, set[str]], float]] = {
    "most invented words": lambda each, new: sum(word in new for word in _words(f"{each.title} {each.text}")),
    "most different ones": lambda each, new: len(new.intersection(_words(f"{each.title} {each.text}"))),
    "their share of the text": lambda each, new: fmean(word in new for word in _words(f"{each.title} {each.text}")),
    "an invented title": lambda each, new: not new.isdisjoint(_words(each.title)),
    "(length alone, without the words)": lambda each, _: len(each.text),
    "any invented word": lambda each, new: not new.isdisjoint(_words(f"{each.title} {each.text}")),
}


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text) or [""]


def made(split: str, records: list[Record]) -> list[tuple[Record, Record | Skip]]:
    results = ((record, all_splits()[split].make(record, 1)) for record in records)
    return [(record, result if isinstance(result, Skip) else result[0]) for record, result in results]


@app.command()
def yields() -> None:
    """The share kept, of the questions that have a bridge for `rivals` and of all for `counterfactual`."""
    for split in ("rivals", "counterfactual"):
        for dataset in UNSEEN:
            records = [record for record in unseen(dataset) if split != "rivals" or record.type != "comparison"]
            skips = Counter(new.reason for _, new in made(split, records) if isinstance(new, Skip))
            print(f"{split}, {dataset}: {100 - 100 * skips.total() / len(records):.1f}% of {len(records)}")
            print("".join(f"  {count:5}  {reason}\n" for reason, count in skips.most_common(6)), end="")


@app.command()
def marks() -> None:
    """How often invented words lead to a gold paragraph of a bridge question's counterfactual."""
    for dataset in UNSEEN:
        bridges = [record for record in unseen(dataset) if not record.is_comparison]
        hits: dict[str, list[float]] = {name: [] for name in ("chance", *DETECTORS)}
        for source, new in made("counterfactual", bridges):
            if isinstance(new, Record):
                before, after = (set(_words(repr(each.paragraphs))) for each in (source, new))
                invented = {word for word in after - before if word.istitle() and len(word) > 4}
                for name, found in hits.items():
                    scores = [DETECTORS[name](each, invented) if name in DETECTORS else 0 for each in new.paragraphs]
                    found.append(fmean(at in new.gold for at, score in enumerate(scores) if score == max(scores)))
        print(
            f"{dataset}, {len(hits['chance'])} records:", {name: round(100 * fmean(of), 1) for name, of in hits.items()}
        )


@app.command()
def shortcuts() -> None:
    for dataset in UNSEEN:
        with TemporaryDirectory() as suite:
            urqa.debias(unseen(dataset), suite, sets=["rivals"])
            print_audit(*(split for split in urqa.audit_bias(suite).splits if split.derived))


@app.command()
def readers(model: str = "stepwise", dataset: str = "2wiki", rivals: int = 3) -> None:
    """A bundled reader on `rivals`, `rivals-cut` and `drop-hop`."""
    from urqa_model import evaluate
    from urqa_model.evaluation.systems import load_reader

    records = [record for record, new in made("rivals", unseen(dataset)) if isinstance(new, Record)]
    with TemporaryDirectory() as suite:
        urqa.debias(records, suite, sets=["rivals"], seeds=[1], rivals=rivals)
        if model != "stepwise":
            urqa.probe(records, suite, sets=["rivals-cut", "drop-hop"], seeds=[1], rivals=rivals)
        print_results(evaluate(suite, load_reader(model)))


@app.command()
def speed(size: int = 12_576, seeds: int = 5) -> None:
    with TemporaryDirectory() as name:
        write_inputs(folder := Path(name), size)
        options = ["--set", "rivals", *(f"--seed={seed + 1}" for seed in range(seeds))]
        ours = timed(installed("urqa-data", "debias", "dev.json", "--out", "out", *options), folder).seconds
        plain = timed(baseline("round_trip", *sorted(folder.glob("out/*[!t].json"))), folder).seconds
        print(f"{ours:.1f} s, against {plain:.1f} s to load and dump its output: {ours / plain:.1f} times")


if __name__ == "__main__":
    app()
