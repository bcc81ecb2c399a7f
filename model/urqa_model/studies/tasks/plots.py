"""The paper's figures 2 and 5, and a plot of every setting's drops."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from urqa.audits import audit_position, image_of, position_plots
from urqa.core import Record
from urqa_model.studies.tasks.design import LABELS
from urqa_model.studies.tasks.results import TableRow, TaskStudy


def study_plots(study: TaskStudy, dev: Sequence[Record]) -> dict[str, bytes]:
    name = f"{study.dataset} dev"
    positions = position_plots({name: audit_position(dev)}, "png", by_type=[name])
    figures = {"figure-2.png": "position", "figure-5.png": "position-by-type"}
    return {file: positions[plot] for file, plot in figures.items() if plot in positions} | {"drops.png": _drops(study)}


def _drops(study: TaskStudy) -> bytes:
    panels: dict[str, list[TableRow]] = {}
    for row in study.rows:
        if row.table in (3, 4, 5) and "em_drop" in row.figures:
            panels.setdefault(row.split, []).append(row)
    figure = Figure(figsize=(2.6 + 1.9 * len(panels), 2.9), layout="constrained")
    all_axes = figure.subplots(1, max(1, len(panels)), sharey=True, squeeze=False)[0]
    marks = {}
    for axes, (split, rows) in zip(all_axes, panels.items(), strict=False):
        axes.axvline(0, color="0.8", linewidth=1)
        for row in rows:
            drop, place = row.figures["em_drop"], list(LABELS).index(row.setting)
            if drop.value is not None and drop.interval:
                axes.plot(drop.interval, [place, place], color="C0")
                (marks["ours, with its 95% interval"],) = axes.plot(drop.value, place, "o", color="C0")
            if drop.published is not None:
                (marks["the paper"],) = axes.plot(drop.published, place + 0.22, "D", color="C1", markersize=4)
        axes.set_title(split, fontsize=10, parse_math=False)
        axes.spines[["top", "right"]].set_visible(False)
    all_axes[0].set(yticks=range(len(LABELS)), yticklabels=LABELS.values(), ylim=(len(LABELS) - 0.5, -0.5))
    figure.supxlabel("Drop in answer EM (% of the original score)", fontsize=10)
    figure.legend(marks.values(), marks.keys(), loc="outside upper right", ncols=2, frameon=False)
    return image_of(figure, "png", dpi=120)
