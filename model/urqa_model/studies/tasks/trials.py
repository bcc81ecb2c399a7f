"""Training and testing each setting, one after another or several at a time."""

import math
import multiprocessing
import os
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
from dataclasses import dataclass

import msgspec

from urqa.core.errors import UrqaError, needs_extra
from urqa.core.record import Record
from urqa.core.seeded import shuffled
from urqa.core.split import Skip
from urqa.formats.records import read_records
from urqa.runtime.files import StrPath
from urqa.runtime.logs import log
from urqa.runtime.parallel import end_with_parent
from urqa.splits.balanced import balanced_split
from urqa.suites.manifest import find_splits
from urqa.text.tokens import words
from urqa_model.evaluation import evaluate
from urqa_model.evaluation.systems import load_reader
from urqa_model.readers.multitask.settings import Settings
from urqa_model.studies.tasks.design import DEBIASED, FIFTH, LABELS, TASKS, Design


@dataclass(frozen=True, kw_only=True)
class Trials:
    """A trial is one training and its evaluation. Both resume by themselves, so the study keeps no state of its own."""

    design: Design
    settings: Settings
    limit: int | None
    aliases: StrPath | None
    device: str | None
    precision: str | None
    workers: int

    def finish(self, jobs: int) -> None:
        trials = [(setting, run) for run in range(self.design.runs) for setting in TASKS]
        if jobs > 1:
            self._in_parallel(trials, jobs)
            return
        for number, (setting, run) in enumerate(trials, 1):
            log.info("Training %d of %d: %s, run %d.", number, len(trials), LABELS[setting], run + 1)
            self.finish_one(setting, run)

    def finish_one(self, setting: str, run: int) -> None:
        with needs_extra("model"):
            from urqa_model.readers.multitask.training import train

        design, seed = self.design, self.settings.seed + run
        files = find_splits(design.training_suite)
        sources, epochs = {"original": read_records(files["original"])}, self.settings.epochs
        if setting == FIFTH:
            rewritten = read_records(files["adversarial"]) if "adversarial" in files else []
            sources, epochs = mixture(sources["original"], self._not_in_dev(rewritten), epochs=epochs, seed=seed)
        changes = msgspec.to_builtins(self.settings) | {"tasks": TASKS[setting], "epochs": epochs, "seed": seed}
        checkpoint = design.checkpoint(setting, run)
        train(sources, checkpoint, device=self.device, precision=self.precision, workers=self.workers, **changes)
        evaluate(
            design.suite,
            load_reader(checkpoint, device=self.device, precision=self.precision),
            out=design.run_folder(setting, run),
            limit=self.limit,
            splits=[split for family in (*DEBIASED, *design.rewritten) for split in design.splits(family, run)],
            aliases=self.aliases,
        )

    def _not_in_dev(self, rewritten: list[Record]) -> list[Record]:
        """A rewrite can be a dev question although its source is not: two about one film prune to the same."""
        files = find_splits(self.design.suite)
        dev = (record for name in ("original", *self.design.rewritten) for record in read_records(files[name]))
        asked = {tuple(words(record.question)) for record in dev}
        return [record for record in rewritten if tuple(words(record.question)) not in asked]

    def _in_parallel(self, trials: list[tuple[str, int]], jobs: int) -> None:
        # CUDA does not survive a fork.
        context = multiprocessing.get_context("spawn")
        pool = ProcessPoolExecutor(jobs, context, initializer=_start_worker, initargs=(jobs,))
        log.info("Running %d trainings, %d at a time.", len(trials), jobs)
        try:
            futures = {pool.submit(self.finish_one, *trial): trial for trial in trials}
            for number, future in enumerate(as_completed(futures), 1):
                future.result()
                setting, run = futures[future]
                log.info("Finished %d of %d: %s, run %d.", number, len(trials), LABELS[setting], run + 1)
        except BrokenExecutor as error:
            raise UrqaError("A training process died, perhaps for lack of memory. Resume with fewer --jobs.") from error
        finally:
            pool.shutdown(cancel_futures=True)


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


def _start_worker(jobs: int) -> None:
    os.environ.setdefault("OMP_NUM_THREADS", str(max(1, (os.cpu_count() or 1) // jobs)))
    # A worker that outlived a killed study would go on writing where the resumed one does.
    end_with_parent()
