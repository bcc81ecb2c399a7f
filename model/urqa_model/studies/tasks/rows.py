"""The rows of the paper's tables 1 to 9, with our figures beside the published ones."""

from collections.abc import Iterator
from itertools import product

from urqa.scoring import Array
from urqa_model.studies.tasks.bootstrap import percent_of
from urqa_model.studies.tasks.design import ALL_TASKS, DEBIASED, FIFTH, TASKS, Design
from urqa_model.studies.tasks.estimates import Estimates, figure
from urqa_model.studies.tasks.published import Key, Published
from urqa_model.studies.tasks.results import Figure, TableRow

_PREFIXES = {"answer": "", "sentences": "sp_", "entities": "evi_", "joint": "joint_"}
_HEADS = {"answer": "ans", "sentences": "sent", "entities": "ent"}
_METRICS = ("em", "f1")

_Ours = Iterator[tuple[Key, dict[str, Array]]]


def table_rows(design: Design, ours: Estimates, paper: Published, *, training_records: int) -> list[TableRow]:
    rows = list(_sizes(design, ours, paper, training_records))
    for table in (_ablation, _shortcuts, _robustness, _right_triples, _each_seed, _by_type):
        for key, estimates in table(design, ours):
            published = paper.rows.get(key, {})
            figures = {measure: figure(estimate, published.get(measure)) for measure, estimate in estimates.items()}
            if any(each != Figure() for each in figures.values()):
                rows.append(TableRow(*key, figures))
    # Table 7 also lists other systems, and other data: 2Wiki's test set and the whole of HotpotQA.
    rows += [
        TableRow(*key, {measure: Figure(published=value) for measure, value in figures.items()})
        for key, figures in paper.rows.items()
        if key[0] == 7 and key[1] != "original"
    ]
    return sorted(rows, key=lambda row: row.table)


def _sizes(design: Design, ours: Estimates, paper: Published, training_records: int) -> Iterator[TableRow]:
    counts = {split: len(ours.questions(split)) for split in ("original", *DEBIASED, *design.rewritten)}
    counts = {"train": training_records} | counts
    published = {split: figures["records"] for (table, split, _, _), figures in paper.rows.items() if table == 1}
    for split in counts | published:
        yield TableRow(1, split, "", "", {"records": Figure(counts.get(split), published=published.get(split))})


def _ablation(design: Design, ours: Estimates) -> _Ours:
    for (task, prefix), setting in product(_PREFIXES.items(), TASKS):
        scores = {metric: ours.score(setting, "original", prefix + metric) for metric in _METRICS}
        if _HEADS.get(task) in TASKS[setting]:
            yield (2, "original", task, setting), scores
        if setting in (ALL_TASKS, FIFTH):
            yield (7, "original", task, setting), scores


def _shortcuts(design: Design, ours: Estimates) -> _Ours:
    for split, setting in product(DEBIASED, TASKS):
        metrics = (*_METRICS, "sp_em") if "sent" in TASKS[setting] else _METRICS
        yield (3, split, "", setting), {f"{metric}_drop": ours.drop(setting, split, metric) for metric in metrics}


def _robustness(design: Design, ours: Estimates) -> _Ours:
    bpb = [split for split in design.rewritten if split != "adversarial"]
    for split, setting in product([*design.rewritten, "original"] if bpb else design.rewritten, TASKS):
        yield (4 if split == "adversarial" else 5, split, "", setting), _answers(ours, setting, split)


def _right_triples(design: Design, ours: Estimates) -> _Ours:
    for setting, tasks in TASKS.items():
        if "ent" in tasks and "adversarial" in design.rewritten:
            metrics = {"answers": "em", "entities": "evi_em", "both": "both"}
            counts = {name: ours.total(setting, "adversarial", metric) for name, metric in metrics.items()}
            yield (
                (6, "adversarial", "", setting),
                counts | {"both_share": percent_of(counts["both"], counts["entities"])},
            )


def _each_seed(design: Design, ours: Estimates) -> _Ours:
    for split, setting, time in product(DEBIASED, TASKS, range(len(design.seeds))):
        drops = {f"{metric}_drop": ours.seed_drop(setting, split, metric, time) for metric in _METRICS}
        yield (8, split, str(time + 1), setting), drops


def _by_type(design: Design, ours: Estimates) -> _Ours:
    for group, split, setting in product(("comparison", "bridge"), ("original", *DEBIASED, *design.rewritten), TASKS):
        yield (9, split, group, setting), _answers(ours, setting, split, group)


def _answers(ours: Estimates, setting: str, split: str, group: str = "") -> dict[str, Array]:
    scores = {metric: ours.score(setting, split, metric, group) for metric in _METRICS}
    if split == "original":
        return scores
    return scores | {f"{metric}_drop": ours.drop(setting, split, metric, group) for metric in _METRICS}
