"""From the finished runs to the study's results and files."""

import math
from collections.abc import Iterator, Sequence
from typing import Literal

from urqa.core import Record
from urqa.datasets import DATASETS
from urqa.formats import read_records
from urqa.suites import find_splits
from urqa_model.nn.checkpoint import read_checkpoint
from urqa_model.readers.multitask.description import KIND, Description, Stage
from urqa_model.studies.files import result_files
from urqa_model.studies.tasks.design import ALL_TASKS, TASKS, Design
from urqa_model.studies.tasks.estimates import Estimates, stored_scores
from urqa_model.studies.tasks.findings import Assessor
from urqa_model.studies.tasks.plots import study_plots
from urqa_model.studies.tasks.published import Published
from urqa_model.studies.tasks.results import TaskStudy, Training
from urqa_model.studies.tasks.rows import table_rows
from urqa_model.studies.tasks.tables import study_tables

FILES = ("tables.md", "tables.tex", "figure-2.png", "figure-5.png", "drops.png", "results.json")


def summarize(design: Design, dev: Sequence[Record]) -> tuple[TaskStudy, dict[str, bytes]]:
    """The study, and the content of its `FILES`."""
    dataset: Literal["2wiki", "hotpotqa-small"] = (
        "2wiki" if DATASETS[dev[0].dataset].chains_triples else "hotpotqa-small"
    )
    bpb = _bpb_splits(design)
    ours, paper = Estimates(design, dev, stored_scores(design)), Published(dataset, bpb)
    judge = Assessor(ours, paper, design.rewritten)
    trained = {
        (setting, run): read_checkpoint(design.checkpoint(setting, run), KIND, Description).model
        for setting in TASKS
        for run in range(design.runs)
    }
    rows = table_rows(design, ours, paper, training_records=trained[ALL_TASKS, 0].coverage.records)
    unavailable = {
        table: "No dev question has a verified rewrite." for table in (4, 6) if not ours.questions("adversarial")
    }
    if not bpb:
        unavailable[5] = "It needs BPB's contrast sets for HotpotQA. Give them with --bpb."
    study = TaskStudy(
        dataset=dataset,
        settings=trained[ALL_TASKS, 0].settings,
        seeds=list(design.seeds),
        trainings=[_training(setting, description) for (setting, _), description in trained.items()],
        # The paper tests HotpotQA-small's robustness on BPB's sets.
        findings=judge.findings(next(iter(bpb.values()), "adversarial")),
        tests=judge.tests(),
        rows=[row for row in rows if row.table not in unavailable],
        unavailable=dict(sorted(unavailable.items())),
        notes=list(_notes(design, len(ours.records), len(dev), trained[ALL_TASKS, 0].earlier)),
    )
    files = result_files(f"The task study on {dataset}", study, study_tables(study), study.notes)
    return study, study_plots(study, ours.records) | files


def _bpb_splits(design: Design) -> dict[str, str]:
    """The suite's names for the paper's "bpb" and "bpb-validated", in that order."""
    files, names = find_splits(design.suite), {}
    for split in design.rewritten:
        if split != "adversarial":
            names["bpb-validated" if read_records(files[split])[0].verified else "bpb"] = split
    return dict(sorted(names.items()))


def _training(setting: str, description: Description) -> Training:
    settings = description.settings
    return Training(
        setting=setting,
        seed=settings.seed,
        records={source.name: source.records for source in description.inputs},
        epochs=settings.epochs,
        steps=settings.epochs * math.ceil(description.coverage.records / settings.batch_size),
        device=description.device,
        precision=description.precision,
    )


def _notes(design: Design, scored: int, dev: int, earlier: Sequence[Stage]) -> Iterator[str]:
    if design.runs == 1:
        yield (
            "Brackets hold 95% bootstrap intervals over questions. Each setting was trained once, so intervals and "
            "verdicts leave out how much trainings differ. --runs 3 takes that in."
        )
    else:
        yield (
            f"Figures are means of {design.runs} trainings. Brackets hold 95% bootstrap intervals over questions and "
            "trainings. In table 8 each time is one training."
        )
    yield "A drop is a percentage of the same source questions' score in the original. p is not corrected."
    if earlier:
        augment = ", ".join(dict.fromkeys(name for stage in earlier for name in stage.settings.augment)) or "none"
        yield f"Every training went on from one checkpoint, trained on answers alone. Its augmentations: {augment}."
    if scored < dev:
        yield f"{scored:,} of {dev:,} dev questions are scored. --limit left out the others, or they were trained on."
