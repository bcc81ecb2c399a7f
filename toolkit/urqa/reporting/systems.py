"""The runs of a report, each under the name of its system."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from urqa.core.errors import UrqaError
from urqa.results import FamilyResult, Group, Questions, Results
from urqa.runtime.files import StrPath, storable
from urqa.scoring.names import ALL_GOLD
from urqa.scoring.runs import Run, read_run

# The scores that the page plots and tests. The tables hold the others.
HEADLINE_SCORES = ("em", "f1", "sp_em", "para_em", "evi_em", "joint_f1", "recall@5", ALL_GOLD)
UNVERIFIED = "unverified rewrites"
MODEL_WRITTEN = "model-written, model-verified"


@dataclass(eq=False)
class System:
    name: str
    run: Run
    _questions: dict[str, Questions] = field(default_factory=dict)

    @property
    def results(self) -> Results:
        return self.run.results

    def questions(self, split: str) -> Questions:
        if split not in self._questions:
            questions = self.run.questions(split)
            questions.scores = {name: values for name, values in questions.scores.items() if name in HEADLINE_SCORES}
            questions.before, questions.after = {}, {}
            self._questions[split] = questions
        return self._questions[split]

    def marks(self, family: FamilyResult, group: Group | None = None) -> list[str]:
        """What must stand beside any figure of this split, or of one group in it."""
        splits = [self.results.split(name) for name in family.splits]
        marks = {
            "incomplete": any(split.failed for split in splits),
            "seen in training": any(split.seen_in_training for split in splits),
            UNVERIFIED: (group or family).unverified > 0,
            MODEL_WRITTEN: (group or family).model_written > 0,
        }
        return [mark for mark, applies in marks.items() if applies]


def read_systems(paths: Sequence[StrPath], names: Sequence[str] | None) -> list[System]:
    if not paths:
        raise UrqaError("There is nothing to report. Give a run: the --out folder of `score` or `evaluate`.")
    runs = [read_run(path) for path in paths]
    if names and (len(names) != len(runs) or len(set(names)) != len(runs)):
        raise UrqaError(f"The names {list(names)} do not fit {len(runs)} run(s). Give each run a name of its own.")
    return [System(storable(name), run) for name, run in zip(names or _default_names(runs), runs, strict=True)]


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
