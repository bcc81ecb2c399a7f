"""How often the 95% intervals hold the true value, and how wide they are beside a percentile bootstrap's.

python -m benchmarks.intervals [TRIALS]
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from urqa.scoring.intervals import Array, Interval, difference_interval, relative_interval, share_interval

SIZES = (30, 50, 100, 300, 1000)
DESIGNS = ("one record", "five seeds", "five like seeds", "uneven records", "F1")
ACCURACIES = (0.3, 0.6, 0.9)
# The chance that a right answer is lost, and that a wrong one is gained.
CHANGES = (
    (0, 0),
    (0.005, 0),
    (0.02, 0),
    (0.05, 0),
    (0.1, 0),
    (0.05, 0.05),
    (0.2, 0.05),
    (0.3, 0.3),
    (0.5, 0.1),
    (0.95, 0),
)
FIGURES = ("points", "relative", "share")
RESAMPLES = 1000


class Case(NamedTuple):
    questions: int
    design: str
    accuracy: float
    lost: float
    gained: float

    def truth(self) -> dict[str, float]:
        # In F1, a wrong answer earns 0.2 on average.
        wrong = 0.2 if self.design == "F1" else 0
        before = wrong + (1 - wrong) * self.accuracy
        fall = (1 - wrong) * (self.accuracy * self.lost - (1 - self.accuracy) * self.gained)
        return {"points": 100 * fall, "relative": 100 * fall / before, "share": 100 * (before - fall)}

    def draw(self, generator: np.random.Generator) -> tuple[Array, Array, Array]:
        """For each source question, the sums of its score before and after, and its number of records."""
        n = self.questions
        count = np.full(n, 5 if "seeds" in self.design else 1)
        if self.design == "uneven records":
            count = np.minimum(generator.geometric(0.4, n), 8)
        right = generator.random(n) < self.accuracy
        change = np.where(right, self.lost, self.gained)
        # Records that all flip together are the hardest case, since they add no evidence.
        flips = (
            generator.binomial(count, change) if self.design == "five seeds" else count * generator.binomial(1, change)
        )
        before, after = count * right, np.where(right, count - flips, flips)
        if self.design == "F1":
            partial = generator.random(n) * (generator.random(n) < 0.4)
            before, after = np.maximum(before, partial), np.maximum(after, partial)
        return before.astype(float), after.astype(float), count.astype(float)


def adjusted(before: Array, after: Array, count: Array) -> dict[str, Interval | None]:
    return {
        "points": difference_interval(before - after, count),
        "relative": relative_interval(before - after, before, count),
        "share": share_interval(after, count),
    }


def bootstrapped(before: Array, after: Array, count: Array, weights: Array) -> dict[str, Interval | None]:
    """The percentile intervals of a Poisson bootstrap, as urqa 0.1.0 gave them."""
    old, new, size = np.array([before, after, count]) @ weights
    intervals: dict[str, Interval | None] = {}
    for figure, part, whole in (("points", old - new, size), ("relative", old - new, old), ("share", new, size)):
        values = np.sort(100 * part[whole > 0] / whole[whole > 0])
        intervals[figure] = (values[len(values) // 40], values[-1 - len(values) // 40]) if len(values) else None
    return intervals


def summary(case: Case, trials: list[dict[str, Interval | None]]) -> dict[str, tuple[float, float]]:
    """Each figure's coverage in percent and median width, among the trials that give an interval."""
    found = {}
    for figure, truth in case.truth().items():
        low, high = np.array([trial[figure] for trial in trials if trial[figure]]).T
        found[figure] = 100 * np.mean((low - 1e-6 <= truth) & (truth <= high + 1e-6)), np.median(high - low)
    return found


def cases(questions: int) -> Iterator[Case]:
    return (
        Case(questions, design, accuracy, *change) for design, accuracy, change in product(DESIGNS, ACCURACIES, CHANGES)
    )


def main(trials: int = 4000) -> None:
    """Coverage is the lowest over the cases. The ratio of widths is the median where the bootstrap covers 90%."""
    print("| Questions | Figure | Lowest coverage | Bootstrap's | Mean width | Bootstrap's | Width ratio |")
    print("|---:|---|---:|---:|---:|---:|---:|")
    for questions in SIZES:
        generator = np.random.default_rng(questions)
        weights = generator.poisson(1, (questions, RESAMPLES)).astype(float)
        rows = defaultdict(list)
        for case in cases(questions):
            samples = [case.draw(generator) for _ in range(trials)]
            ours = summary(case, [adjusted(*sample) for sample in samples])
            # The bootstrap is slow, and its faults are large enough to show in fewer trials.
            theirs = summary(case, [bootstrapped(*sample, weights) for sample in samples[: trials // 20]])
            for figure in FIGURES:
                rows[figure].append((*ours[figure], *theirs[figure]))
        for figure, figures in rows.items():
            covered, width, old_covered, old_width = np.array(figures).T
            sound = (old_covered >= 90) & (old_width > 0)
            cells = (covered.min(), old_covered.min(), width.mean(), old_width.mean())
            shown = " | ".join(f"{cell:.1f}" for cell in cells)
            ratio = np.median(width[sound] / old_width[sound])
            print(f"| {questions:,} | {figure} | {shown} | {ratio:.2f} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
