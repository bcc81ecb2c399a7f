"""The study's plots, after figures 2 and 3 of Wei et al. (2023)."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import PurePath

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from urqa.audits import image_of
from urqa.datasets import DATASETS
from urqa_model.studies.decompositions.results import DecompositionStudy, Experiment
from urqa_model.studies.decompositions.strategies import EXPLICIT, STRATEGIES, Strategy

_BLUE, _RED, _GREEN, _PURPLE, _INK = "#2f5d9b", "#c4472f", "#3f8f6b", "#8561a8", "#1c2430"


def study_plots(study: DecompositionStudy) -> dict[str, bytes]:
    """PNG images by file name, with a column per dataset and a row per model."""
    plots = {"strategies.png": _panels(study.experiments, _strategies)}
    if any(experiment.curve for experiment in study.experiments):
        plots["training-size.png"] = _panels(study.experiments, _curve)
    return plots


def _panels(experiments: Sequence[Experiment], draw: Callable[[Axes, Experiment], None]) -> bytes:
    datasets = list(dict.fromkeys(experiment.dataset for experiment in experiments))
    models = list(dict.fromkeys(experiment.model for experiment in experiments))
    with rc_context({"font.size": 9, "text.parse_math": False}):
        figure = Figure(figsize=(5.2 * len(datasets), 3.3 * len(models)), layout="constrained")
        grid = figure.subplots(len(models), len(datasets), squeeze=False)
        for experiment in experiments:
            axes = grid[models.index(experiment.model), datasets.index(experiment.dataset)]
            name = f"{DATASETS[experiment.dataset].title}, {PurePath(experiment.model).name}"
            axes.set_title(f"{name} ({experiment.test:,} test questions)")
            axes.spines[["top", "right"]].set_visible(False)
            draw(axes, experiment)
        return image_of(figure, "png", dpi=130)


def _strategies(axes: Axes, experiment: Experiment) -> None:
    rows = experiment.fine_tuned or experiment.zero_shot
    bars = axes.barh(
        [row.strategy for row in rows],
        [row.em.mean for row in rows],
        xerr=[row.em.deviation or 0 for row in rows],
        color=[_colour(STRATEGIES[row.strategy]) for row in rows],
        error_kw={"ecolor": _INK, "capsize": 2, "linewidth": 1},
    )
    axes.bar_label(bars, fmt="%.1f", padding=3)
    axes.invert_yaxis()
    axes.margins(x=0.12)
    axes.set_xlim(left=0)
    trained = f"after training on {experiment.train:,} questions (mean ± deviation)"
    axes.set_xlabel(f"EM {trained if experiment.fine_tuned else 'zero-shot'}")


def _curve(axes: Axes, experiment: Experiment) -> None:
    sizes = [row.size for row in experiment.curve]
    means, deviations = zip(*((row.em.mean, row.em.deviation or 0) for row in experiment.curve), strict=True)
    level = next(row.em.mean for row in experiment.zero_shot if row.strategy == EXPLICIT)
    axes.errorbar(sizes, means, deviations, color=_BLUE, marker="o", capsize=2, label="no decomposition")
    axes.axhline(level, color=_RED, label="explicit decomposition, zero-shot")
    if experiment.crossing and experiment.crossing.behind is not None:
        axes.axvspan(experiment.crossing.behind, experiment.crossing.reached, color=_INK, alpha=0.08, label="crossing")
    axes.set_xscale("symlog", linthresh=sizes[1], linscale=0.4)
    # The whole training set may be next to a round size, and their labels would overlap.
    ticks = [size for size, following in pairwise(sizes) if following > 1.3 * size] + sizes[-1:]
    axes.set_xticks(ticks, [f"{size:,}" for size in ticks])
    axes.minorticks_off()
    axes.set(xlabel="Training questions", ylabel="EM (mean ± deviation)", xlim=(-0.2 * sizes[1], 1.2 * sizes[-1]))
    axes.set_ylim(bottom=0)
    axes.legend(frameon=False)


def _colour(strategy: Strategy) -> str:
    if strategy.explicit:
        return _PURPLE if strategy.operators else _RED
    return _GREEN if strategy.operators else _BLUE
