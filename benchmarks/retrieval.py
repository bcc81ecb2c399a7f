"""The figures of docs/guides/test-a-rag-system.md.

python -m benchmarks.retrieval retrievers   both retrievers on unseen records
python -m benchmarks.retrieval speed        writing corpora against a plain script, and scoring against ir-measures
python -m benchmarks.retrieval memory       the peak with a background of a million passages
"""

import json
import random
import shutil
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import typer

import urqa
from benchmarks.heldout import unseen
from benchmarks.inputs import tiled
from benchmarks.timing import baseline, installed, python, timed
from urqa.chains.depths import hop_depths
from urqa.formats.passages import passage_of
from urqa.scoring.tables import result_tables
from urqa.text.tokens import has_words
from urqa_model import evaluate
from urqa_model.readers.retrieval import RETRIEVERS

app = typer.Typer()


@app.command()
def retrievers() -> None:
    for dataset in ("2wiki", "hotpotqa"):
        with TemporaryDirectory() as name:
            records, suite = unseen(dataset), Path(name)
            urqa.debias(records, suite / "suite", sets=["rivals"])
            urqa.probe(records, suite / "suite", sets=["counterfactual"])
            print(dataset, urqa.audit_bias(records).splits[0].retrieval.share)
            for retriever in RETRIEVERS:
                results = evaluate(suite / "suite", "none", retriever=retriever, out=suite / retriever)
                for table in result_tables(results):
                    print(dataset, retriever, table.header, *table.rows, sep="\n  ")
                print(
                    "  the last paragraph in the top 5, true and copy: {:.1f} {:.1f} of {}".format(
                        *_among_copies(suite, retriever)
                    )
                )


def _among_copies(folder: Path, retriever: str) -> tuple[float, float, int]:
    """Over bridge questions in which each copy's answer stands in one paragraph, which is then its last."""
    run, true, copies = urqa.read_run(folder / retriever), [], []
    for split in run.results.family("rivals").splits:
        said = run.predictions(split)
        for record in urqa.read_records(folder / "suite" / f"{split}.json"):
            answers = [record.answer, *record.rival_answers]
            holders = [[at for at, each in enumerate(record.paragraphs) if has_words(a, each.text)] for a in answers]
            if (
                record.key in said
                and all(len(each) == 1 for each in holders)
                and hop_depths(record).get(holders[0][0]) == 2
            ):
                found = [passage_of(record.paragraphs[at]).id in said[record.key].retrieved[:5] for (at,) in holders]
                true.append(found[0])
                copies += found[1:]
    return 100 * fmean(true), 100 * fmean(copies), len(true)


@app.command()
def speed(size: int = 12_576, keep: Path | None = None) -> None:
    with TemporaryDirectory() as name:
        folder = keep or Path(name)
        if not (folder / "suite").exists():
            urqa.build(tiled(size), folder / "suite", seeds=[1])

        def compare(job: str, command: list[str], function: str, plain: list[str]) -> None:
            ways = installed("urqa-data", *command), python(f"import urqa; urqa.{function}"), baseline(*plain)
            seconds = []
            for way in ways:
                shutil.rmtree(folder / "out", ignore_errors=True)
                seconds.append(timed(way, folder).seconds)
            print(f"{job}: command {seconds[0]:.2f} s, function {seconds[1]:.2f} s, baseline {seconds[2]:.2f} s")

        compare("corpus", ["corpus", "suite", "--out", "out"], "corpus('suite', 'out')", ["pool", "suite", "out"])
        urqa.corpus(folder / "suite", folder / "corpora")
        for depth in (10, 100):
            _write_runs(folder, depth)
            for option, argument in ((["--corpus", "corpora"], "'corpora'"), ([], None)):
                command = ["score", "suite", "runs", "--no-audit", *option]
                function = f"score('suite', 'runs', audit=False, corpus={argument})"
                compare(f"score, top {depth} {option}", command, function, ["recall", "corpora", "runs"])


def _write_runs(folder: Path, depth: int) -> None:
    (folder / "runs").mkdir(exist_ok=True)
    draw = random.Random(0)
    for name, corpus in urqa.read_corpora(folder / "corpora").items():
        ids, gold = [passage.id for passage in corpus], {}
        for line in (corpus.path.parent / "qrels" / "test.tsv").read_text().splitlines()[1:]:
            gold.setdefault(line.split("\t")[0], []).append(line.split("\t")[1])
        with (folder / "runs" / f"{name}.trec").open("w") as file:
            for query, own in gold.items():
                found = list(dict.fromkeys([*own, *draw.sample(ids, depth)]))[:depth]
                draw.shuffle(found)
                file.writelines(f"{query} Q0 {id} {rank} {1 / rank:.4f} run\n" for rank, id in enumerate(found, 1))


@app.command()
def memory(passages: int = 1_000_000) -> None:
    with TemporaryDirectory() as name:
        folder, records = Path(name), tiled(12_576)
        urqa.debias(records, folder / "suite", sets=["rivals"], seeds=[1])
        texts = [paragraph.text for record in records[:500] for paragraph in record.paragraphs]
        with (folder / "background.jsonl").open("w") as file:
            for number in range(passages):
                file.write(
                    json.dumps({"id": number, "contents": f'"Page {number}"\n{texts[number % len(texts)]}'}) + "\n"
                )
        del records
        print(
            timed(installed("urqa-data", "corpus", "suite", "--out", "out", "--background", "background.jsonl"), folder)
        )


if __name__ == "__main__":
    app()
