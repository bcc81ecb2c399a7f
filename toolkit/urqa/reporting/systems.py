"""The runs of a report, each under the name of its system."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from urqa.core.errors import UrqaError
from urqa.reporting.marks import marks
from urqa.results import FamilyResult, Group, Questions, Results
from urqa.runtime.files import StrPath, storable
from urqa.scoring.names import ALL_GOLD, checked_metric, right_by
from urqa.scoring.runs import Run, read_run

_HEADLINE_SCORES = (
    "em",
    "f1",
    "lenient_em",
    "judge_em",
    "sp_em",
    "para_em",
    "evi_em",
    "joint_f1",
    "recall@5",
    ALL_GOLD,
)


@dataclass(eq=False)
class System:
    name: str
    run: Run
    # The score that was chosen for the findings, if any.
    metric: str | None = None
    _questions: dict[str, Questions] = field(default_factory=dict)

    @property
    def results(self) -> Results:
        return self.run.results

    @property
    def scores(self) -> list[str]:
        """Those that the page plots and tests. The tables hold the others."""
        return list(dict.fromkeys(filter(None, (self.metric, *_HEADLINE_SCORES))))

    def questions(self, split: str) -> Questions:
        if split not in self._questions:
            questions = self._questions[split] = self.run.questions(split)
            for columns in (questions.scores, questions.before, questions.after):
                for name in columns.keys() - {*self.scores, right_by(self.results.metric)}:
                    del columns[name]
        return self._questions[split]

    def marks(self, family: FamilyResult, group: Group | None = None) -> list[str]:
        return marks(self.results, family, group)


def read_systems(paths: Sequence[StrPath], names: Sequence[str] | None, metric: str | None) -> list[System]:
    if not paths:
        raise UrqaError("There is nothing to report. Give a run: the --out folder of `score` or `evaluate`.")
    runs = [read_run(path) for path in paths]
    if names and (len(names) != len(runs) or len(set(names)) != len(runs)):
        raise UrqaError(f"The names {list(names)} do not fit {len(runs)} run(s). Give each run a name of its own.")
    metric = _shared_metric(runs, checked_metric(metric))
    return [System(storable(name), run, metric) for name, run in zip(names or _default_names(runs), runs, strict=True)]


def _shared_metric(runs: list[Run], metric: str | None) -> str | None:
    chosen = {metric} if metric else {run.results.metric for run in runs if run.results.metric}
    if len(chosen) > 1:
        raise UrqaError(f"The runs were scored by {' and '.join(sorted(chosen))}. Choose one with --metric.")
    metric = next(iter(chosen), None)
    for run in runs:
        if metric and run.results.splits and all(split.scores.get(metric) is None for split in run.results.splits):
            raise UrqaError(f"{run.path} has no {metric}. Score it again, or choose another --metric.")
    return metric


def _default_names(runs: list[Run]) -> list[str]:
    """The first of these that tells the runs apart: their models, their folders, and the folders above those."""
    folders = [run.path.resolve() for run in runs]
    for names in (
        [run.results.settings.get("model", "") for run in runs],
        [folder.name for folder in folders],
        [f"{folder.parent.name}/{folder.name}" for folder in folders],
    ):
        if all(names) and len(set(names)) == len(runs):
            return names
    return [f"{folder.name} ({number})" for number, folder in enumerate(folders, 1)]
