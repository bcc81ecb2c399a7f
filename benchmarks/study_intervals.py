"""How often the task study's 95% intervals hold the true value, when trainings differ as well as questions.

python -m benchmarks.study_intervals [TRIALS]
"""

import sys
from itertools import product
from pathlib import Path

import numpy as np

from urqa import Record
from urqa_model.studies.tasks.design import ALL_TASKS, ANSWER_ONLY, Design
from urqa_model.studies.tasks.estimates import METRICS, Estimates, QuestionScores, figure

ACCURACY = 0.6
# The share of its right answers that each setting loses on the split, and the same where hardly any answer flips.
LOSSES = ({ANSWER_ONLY: 0.3, ALL_TASKS: 0.2}, {ANSWER_ONLY: 0.02, ALL_TASKS: 0.0})
FIGURES = ("score", "drop", "difference of scores", "difference of drops")


def trial(
    questions: int, runs: int, spread: float, loss: dict[str, float], generator: np.random.Generator
) -> list[bool]:
    """Whether each figure's interval holds the truth. Trainings differ in accuracy by a deviation of `spread`."""
    keys = [f"{generator.integers(1 << 60)}" for _ in range(questions)]
    hardness, frailty = generator.random((2, questions))
    tables = {}
    for setting, run in product(loss, range(runs)):
        # A training has its own luck on a third of the questions.
        luck = generator.random((2, questions))
        own = np.where(generator.random((2, questions)) < 1 / 3, luck, [hardness, frailty])
        right = own[0] < ACCURACY + spread * generator.normal()
        lost = own[1] < loss[setting] * (1 + 5 * spread * generator.normal())
        tables[setting, run] = {"original": right, "adversarial": right & ~lost}

    def read(setting: str, run: int, split: str) -> QuestionScores:
        scores = tables.get((setting, run), tables[ANSWER_ONLY, run])[split]
        return QuestionScores(keys, np.tile(scores.astype(float), (len(METRICS), 1)))

    records = [Record(id=key, question="", paragraphs=[]) for key in keys]
    ours = Estimates(Design(Path(), runs, tuple(range(runs))), records, read)
    scores, drops = (
        [of(setting, split, "em") for setting in loss]
        for of, split in ((ours.score, "original"), (ours.drop, "adversarial"))
    )
    first, second = (100 * share for share in loss.values())
    found = (
        (scores[0], 100 * ACCURACY),
        (drops[0], first),
        (scores[0] - scores[1], 0),
        (drops[0] - drops[1], first - second),
    )
    return [(interval := figure(estimate).interval)[0] <= truth <= interval[1] for estimate, truth in found]


def main(trials: int = 400) -> None:
    print("| Questions | Trainings | Their deviation | Flips | " + " | ".join(FIGURES) + " |\n" + "|--:" * 8 + "|")
    generator = np.random.default_rng(0)
    for questions, (runs, spread), loss in product((100, 600), ((1, 0), (3, 0), (3, 0.02), (3, 0.05)), LOSSES):
        covered = 100 * np.mean([trial(questions, runs, spread, loss, generator) for _ in range(trials)], axis=0)
        cells = " | ".join(f"{share:.1f}" for share in covered)
        print(f"| {questions} | {runs} | {100 * spread:.0f} | {loss[ANSWER_ONLY]:.0%} | {cells} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
