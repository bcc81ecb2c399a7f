"""Training and testing each setting."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import msgspec

from urqa.core import Record, Skip, needs_extra, shuffled
from urqa.formats import read_records
from urqa.runtime import StrPath
from urqa.splits import balanced_split
from urqa.suites import find_splits
from urqa.text import words
from urqa_model.evaluation import evaluate
from urqa_model.evaluation.systems import load_reader
from urqa_model.nn.checkpoint import WEIGHTS
from urqa_model.readers.multitask.settings import Settings
from urqa_model.studies.tasks.design import DEBIASED, FIFTH, TASKS, Design
from urqa_model.studies.trials import run_trials


@dataclass(frozen=True, kw_only=True)
class TaskTrials:
    """A trial is one training and its evaluation. Both resume by themselves, so the study keeps no state of its own."""

    design: Design
    settings: Settings
    start: StrPath | None
    limit: int | None
    aliases: StrPath | None
    device: str | None
    precision: str | None
    workers: int

    def finish(self, jobs: int) -> None:
        trials = {
            f"{setting}.{run + 1}": partial(self.finish_one, setting, run)
            for run in range(self.design.runs)
            for setting in TASKS
        }
        run_trials(trials, self.design.folder / ".locks", jobs=jobs)

    def finish_one(self, setting: str, run: int) -> None:
        with needs_extra("model"):
            from urqa_model.readers.multitask.described import DescribedReader
            from urqa_model.readers.multitask.training import train

        design, seed = self.design, self.settings.seed + run
        files = find_splits(design.training_suite)
        sources, epochs = {"original": read_records(files["original"])}, self.settings.epochs
        if setting == FIFTH:
            rewritten = read_records(files["adversarial"]) if "adversarial" in files else []
            sources, epochs = mixture(sources["original"], self._not_in_dev(rewritten), epochs=epochs, seed=seed)
        changes = msgspec.to_builtins(self.settings) | {"tasks": TASKS[setting], "epochs": epochs, "seed": seed}
        checkpoint = design.checkpoint(setting, run)
        train(
            sources,
            checkpoint,
            start=self.start,
            device=self.device,
            precision=self.precision,
            workers=self.workers,
            **changes,
        )
        families = *DEBIASED, *design.rewritten
        # The weights of a finished trial may have been deleted, to save space.
        reader = load_reader if (checkpoint / WEIGHTS).exists() else DescribedReader
        evaluate(
            design.suite,
            reader(checkpoint, device=self.device, precision=self.precision),
            out=design.run_folder(setting, run),
            limit=self.limit,
            splits=["original", *(name for family in families for name in design.splits(family, run))],
            aliases=self.aliases,
        )

    def _not_in_dev(self, rewritten: list[Record]) -> list[Record]:
        """A rewrite can be a dev question although its source is not: two about one film prune to the same."""
        files = find_splits(self.design.suite)
        dev = (record for name in ("original", *self.design.rewritten) for record in read_records(files[name]))
        asked = {tuple(words(record.question)) for record in dev}
        return [record for record in rewritten if tuple(words(record.question)) not in asked]


def mixture(
    original: Sequence[Record], rewritten: Sequence[Record], *, epochs: int, seed: int
) -> tuple[dict[str, list[Record]], int]:
    """The fifth setting's splits and epochs, which come to as many examples as `epochs` passes over `original`.

    Each kind of question comes both plain and balanced. Otherwise the added sentences would tell the model which kind
    it is being asked.
    """
    examples, pool = epochs * len(original), 2 * (len(original) + len(rewritten))
    passes = math.ceil(examples / pool)
    splits: dict[str, list[Record]] = {}
    for plain, balanced, records in (
        ("original", "balanced", original),
        ("adversarial", "balanced-adversarial", rewritten),
    ):
        order = shuffled(records, seed, plain)
        kept = round(len(order) * examples / (passes * pool))
        # From opposite ends, so that as few questions as possible are left out of both.
        splits |= {plain: order[:kept], balanced: _balanced(order[::-1][:kept], seed)}
    return {name: records for name, records in splits.items() if records}, passes


def _balanced(records: Sequence[Record], seed: int) -> list[Record]:
    make = balanced_split().make
    return [new for record in records if not isinstance(made := make(record, seed), Skip) for new in made]
