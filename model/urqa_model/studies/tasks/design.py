"""What the study trains and tests, and where in its folder each part lies."""

from dataclasses import dataclass
from pathlib import Path

from urqa.splits import seeded_name

ANSWER_ONLY, ALL_TASKS, FIFTH = "ans", "ans-sent-ent", "balanced-adversarial"

# Each setting's tasks. The first four are the paper's.
TASKS = {
    ANSWER_ONLY: ("ans",),
    "ans-sent": ("ans", "sent"),
    "ans-ent": ("ans", "ent"),
    ALL_TASKS: ("ans", "sent", "ent"),
    FIFTH: ("ans", "sent", "ent"),
}
LABELS = {
    ANSWER_ONLY: "(1) Ans",
    "ans-sent": "(2) Ans + Sent",
    "ans-ent": "(3) Ans + Ent",
    ALL_TASKS: "(4) Ans + Sent + Ent",
    FIFTH: "(5) All, balanced + adversarial",
}
DEBIASED = ("add-unrelated", "add-related", "add2", "add2-swap")


@dataclass(frozen=True)
class Design:
    """Each setting is trained `runs` times, and the debiased sets are built once for each of `seeds`."""

    folder: Path
    runs: int
    seeds: tuple[int, ...]
    # The dev splits with rewritten questions: urqa's own, if it has any question, and those of BPB.
    rewritten: tuple[str, ...] = ()

    @property
    def training_suite(self) -> Path:
        return self.folder / "training-suite"

    @property
    def suite(self) -> Path:
        return self.folder / "suite"

    def checkpoint(self, setting: str, run: int) -> Path:
        return self.folder / "checkpoints" / f"{setting}.{run + 1}"

    def run_folder(self, setting: str, run: int) -> Path:
        return self.folder / "runs" / f"{setting}.{run + 1}"

    def splits(self, family: str, run: int) -> list[str]:
        """The seeds are dealt out among the runs, so that a further run costs a training and little testing."""
        if family not in DEBIASED:
            return [family]
        return [seeded_name(family, seed) for seed in self.seeds[run :: self.runs]]
