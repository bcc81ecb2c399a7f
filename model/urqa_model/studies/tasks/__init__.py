"""Do the underlying reasoning tasks help multi-hop QA? The study of Ho et al. (2023), and a fifth setting."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from urqa import adversarial, debias
from urqa.core import Record, UrqaError, shuffled
from urqa.formats import Source, read_records
from urqa.runtime import StrPath, updating
from urqa.suites import DEFAULT_SEEDS
from urqa_model.nn.checkpoint import read_checkpoint
from urqa_model.readers.multitask.description import KIND, Description
from urqa_model.readers.multitask.settings import choose_settings
from urqa_model.studies.tasks.design import DEBIASED, Design
from urqa_model.studies.tasks.results import TaskStudy
from urqa_model.studies.tasks.summary import FILES, summarize
from urqa_model.studies.tasks.trials import TaskTrials

__all__ = ["TaskStudy", "study_tasks"]


def study_tasks(
    train: Source,
    dev: Source,
    out: StrPath,
    *,
    preset: str = "paper",
    start: StrPath | None = None,
    runs: int = 1,
    seeds: Sequence[int] = DEFAULT_SEEDS,
    bpb: StrPath | Iterable[StrPath] = (),
    sentences: StrPath | None = None,
    aliases: StrPath | None = None,
    train_limit: int | None = None,
    limit: int | None = None,
    jobs: int = 1,
    device: str | None = None,
    precision: str | None = None,
    workers: int = 0,
    **changes: Any,
) -> TaskStudy:
    """Train the five settings on `train`, test them on the splits of `dev`, and write the tables and plots to `out`.

    The data is 2Wiki or HotpotQA-small. `preset`, `start` and `changes` are those of `train`; no setting uses
    augmentation. Each setting is trained `runs` times, and the debiased sets are built for each of `seeds`.
    `train_limit` and `limit` cap the training and the dev questions. `jobs` trainings run at a time, in new processes,
    so a script that sets it needs `if __name__ == "__main__"`. Calling again resumes the study.
    """
    if fixed := sorted(changes.keys() & {"tasks", "augment", "repeats"}):
        raise UrqaError(f"The study sets {fixed[0]} itself. For other values, use train and evaluate.")
    settings = choose_settings(preset, changes | {"tasks": "ans,sent,ent", "augment": "none", "repeats": 1})
    if start:
        _check_start(start)
    design = Design(Path(out), runs, tuple(dict.fromkeys(seeds)))
    if not 1 <= runs <= len(design.seeds):
        raise UrqaError(f"--runs is {runs}, and each run needs a --seed of its own. Give 1 to {len(design.seeds)}.")
    if any(count is not None and count < 1 for count in (train_limit, limit, jobs)):
        raise UrqaError("--train-limit, --limit and --jobs must be 1 or more.")
    training, development = _read(train, "training"), _read(dev, "dev")
    if train_limit:
        training = shuffled(sorted(training, key=lambda record: record.key), 0, "train-limit")[:train_limit]
    _check_pair(training, development)
    with updating(out) as folder:
        for name in FILES:
            folder.check(name)
        built = adversarial(development, design.suite, bpb=bpb).splits
        design = replace(design, rewritten=tuple(name for name in built if name != "original" and built[name].records))
        debias(development, design.suite, seeds=design.seeds, sentences=sentences)
        adversarial(training, design.training_suite)
        TaskTrials(
            design=design,
            settings=settings,
            start=start,
            limit=limit,
            aliases=aliases,
            device=device,
            precision=precision,
            workers=workers,
        ).finish(jobs)
        study, contents = summarize(design, development)
        for name, content in contents.items():
            folder.write(name, content)
    return study


def _check_start(folder: StrPath) -> None:
    """A model that already knows what the settings differ in would hide their differences."""
    model = read_checkpoint(folder, KIND, Description).model
    tasks = [f"the task {task!r}" for stage in model.stages() for task in stage.settings.tasks if task != "ans"]
    if known := [*tasks, *filter(None, map(model.resembles, ("adversarial", *DEBIASED)))]:
        raise UrqaError(
            f"{folder} was trained with {known[0]}, which the study tests. Train one with --preset warm-up."
        )


def _read(source: Source, role: str) -> list[Record]:
    records = read_records(source)
    if not any(record.labelled and record.facts and record.evidences and record.segmented for record in records):
        raise UrqaError(
            f"The {role} data lacks answers, supporting sentences or evidence triples, and the study needs all three. "
            "Give 2Wiki, or the files of `urqa-data build-hotpot-small`."
        )
    return records


def _check_pair(training: list[Record], dev: list[Record]) -> None:
    """Refuse now what would otherwise fail, or mislead, only after the first training."""
    if training[0].dataset != dev[0].dataset:
        raise UrqaError(
            f"The training data is {training[0].dataset} and the dev data {dev[0].dataset}. Give one dataset."
        )
    if {record.question for record in dev} <= {record.question for record in training}:
        raise UrqaError("Every dev question is also in the training data. Give --dev a file of other questions.")
