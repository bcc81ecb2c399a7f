"""The size of a report on a suite as large as 2Wiki's dev set: python -m benchmarks.report_size

Two made-up systems are each right at random on half of the questions, which makes as many flips as there can be.
It needs 3 GB of temporary space.
"""

from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.inputs import tiled
from urqa import Prediction, Record, build, read_records, report
from urqa.core.seeded import choose
from urqa.scoring.scorer import Scorer
from urqa.suites.manifest import find_splits

RECORDS = 12_576


def predict(record: Record, system: int, split: str) -> Prediction:
    right = choose((True, False), system, f"{split}/{record.key}")
    return Prediction(
        answer=record.answer if right else "no idea",
        facts=[(fact.title, (fact.sentence or 0) + (not right)) for fact in record.facts or ()],
        evidence=record.evidences,
        trace=[" ".join(triple) for triple in record.evidences or ()],
    )


def main(folder: Path) -> None:
    suite = build(tiled(RECORDS), folder / "suite").folder
    runs = [folder / "first", folder / "second"]
    with ExitStack() as stack:
        scorers = [stack.enter_context(Scorer(suite, out=run)) for run in runs]
        for split, source in find_splits(suite).items():
            records = read_records(source)
            for system, scorer in enumerate(scorers):
                scorer.add(split, records, {r.key: predict(r, system, split) for r in records}, source=source)
        for scorer in scorers:
            scorer.finish()
    written = report(*runs, out=folder / "report.html")
    print(f"{written.path.stat().st_size / 1e6:.2f} MB, with {written.flips_shown:,} of {written.flips:,} flips")


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(Path(temporary))
