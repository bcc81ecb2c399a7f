"""The figures in docs/model.md and the model card, on records that were not used for tuning.

python -m benchmarks.model_quality COMMAND

    selection [--split NAME]... paragraphs kept, and the lengths that the splits reach
    mentions [--ner SPEC]...    the gold triples that each finder makes reachable
    scores [--dataset NAME]...  scores on the unseen questions, and on 2Wiki's inverted ones
    drops [--limit N]           scores on each --split of 2Wiki (by default all), or with --dataset HotpotQA
    agreement [--limit N]       the answers and scores of the default precision, against fp32's
"""

from statistics import mean
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

import urqa
from benchmarks.heldout import UNSEEN, unseen
from urqa.cli.shell import print_results, print_tables
from urqa.core.table import Table
from urqa.edit.rearrange import with_paragraphs
from urqa.suites.manifest import find_splits
from urqa_model import evaluate
from urqa_model.readers.multitask.labels import find_labels
from urqa_model.readers.multitask.reader import MultiTaskReader

DEV = {"2Wiki": "2wiki", "HotpotQA": "hotpotqa"}
SHOWN = ("em", "f1", "sp_em", "sp_f1", "evi_em", "evi_f1")

app = typer.Typer()


def build_suite(name: str, folder: str) -> None:
    records = unseen(name)
    urqa.build(records, folder, seeds=[1])
    urqa.probe(records, folder, seeds=[1])


@app.command()
def selection(split: Annotated[list[str] | None, typer.Option()] = None, checkpoint: str | None = None) -> None:
    reader = MultiTaskReader(checkpoint)
    for dataset, name in DEV.items():
        rows = []
        with TemporaryDirectory() as suite:
            build_suite(name, suite)
            sources = find_splits(suite)
            for label in split or sources:
                records = urqa.read_records(sources[label])
                chosen = [(record, reader.ranker.select(record.blind())) for record in records]
                kept = 100 * mean(set(record.gold) <= set(positions) for record, positions in chosen)
                lengths = [len(each.ids) for each in reader.featurise([with_paragraphs(*each) for each in chosen])]
                figures = kept, mean(len(positions) for _, positions in chosen), mean(lengths)
                rows.append([label, str(len(records)), *(f"{figure:.1f}" for figure in figures), str(max(lengths))])
        title = f"{dataset} (trained on inputs of up to {reader.description.longest_input} tokens)"
        print_tables([Table(title, ["split", "n", "all gold kept", "paragraphs", "tokens", "longest"], rows)])


@app.command()
def mentions(ner: Annotated[list[str] | None, typer.Option()] = None, checkpoint: str | None = None) -> None:
    records = [with_paragraphs(record, record.gold) for record in unseen(DEV["2Wiki"])]
    triples = sum(len(record.evidences) for record in records)
    rows = []
    for taggers in ([], *([spec] for spec in ner or ())):
        features = MultiTaskReader(checkpoint, ner=taggers).featurise(records)
        reachable = sum(find_labels(*each, {}).reachable for each in zip(records, features, strict=True))
        entities = mean(len(each.entities) for each in features)
        rows.append([" + ".join(["rules", *taggers]), f"{100 * reachable / triples:.1f}", f"{entities:.0f}"])
    print_tables([Table(f"{triples} gold triples of 2Wiki", ["finder", "reachable", "mentions per record"], rows)])


@app.command()
def scores(dataset: Annotated[list[str] | None, typer.Option()] = None, checkpoint: str | None = None) -> None:
    reader = MultiTaskReader(checkpoint)
    for name in dataset or UNSEEN:
        with TemporaryDirectory() as suite:
            urqa.adversarial(unseen(name), suite)
            print_results(evaluate(suite, reader, splits=[] if name == "2wiki" else ["original"]))


@app.command()
def drops(
    dataset: str = "2Wiki",
    split: Annotated[list[str] | None, typer.Option()] = None,
    checkpoint: str | None = None,
    limit: int | None = None,
) -> None:
    with TemporaryDirectory() as suite:
        build_suite(DEV[dataset], suite)
        print_results(
            evaluate(suite, MultiTaskReader(checkpoint), splits=["original", *split] if split else [], limit=limit)
        )


@app.command()
def agreement(checkpoint: str | None = None, limit: int | None = None) -> None:
    exact, reduced = MultiTaskReader(checkpoint, precision="fp32"), MultiTaskReader(checkpoint)
    rows = []
    for dataset in UNSEEN:
        records = unseen(dataset)[:limit]
        said = [{records[at].key: each for at, each in reader.predict(records)} for reader in (exact, reduced)]
        same = 100 * mean(said[0][key].answer == each.answer for key, each in said[1].items())
        scored = [urqa.score(records, each).splits[0].scores for each in said]
        figures = {
            name: f"{scored[0][name]:.1f} / {value:.1f}" for name, value in scored[1].items() if name in SHOWN and value
        }
        rows.append([dataset, str(len(records)), f"{same:.1f}", *(figures.get(name, "") for name in SHOWN)])
    title = f"fp32 / {reduced.runtime.precision} on {reduced.runtime.device}"
    print_tables([Table(title, ["data", "n", "same answer", *SHOWN], rows)])


if __name__ == "__main__":
    app()
