"""The paired test between two systems on one split, and the correction for several splits."""

from collections.abc import Mapping, Sequence

import numpy as np
from msgspec import Struct

from urqa.scoring.intervals import Interval, difference_interval, difference_p, rounded


class PairedTest(Struct):
    """A difference in points between two systems on `n` shared questions, its 95% interval and a two-sided p-value."""

    n: int
    difference: float
    interval: Interval
    p: float


# For each record, by a key that two runs share: its source question, and its score or its drop.
Values = Mapping[str, tuple[str, float]]


def paired_test(a: Values, b: Values) -> PairedTest | None:
    """`a` minus `b`. None if they share no record."""
    pairs = [(source, ours - b[key][1]) for key, (source, ours) in a.items() if key in b]
    if not pairs:
        return None
    _, sources = np.unique([source for source, _ in pairs], return_inverse=True)
    gaps, count = np.bincount(sources, [gap for _, gap in pairs]).astype(float), np.bincount(sources).astype(float)
    difference = rounded(100 * gaps.sum() / len(pairs))
    # Two drops can lie up to 200 points apart.
    scale = 2 if any(abs(gap) > 1 for _, gap in pairs) else 1
    low, high = difference_interval(gaps / scale, count)
    return PairedTest(len(pairs), difference, (scale * low, scale * high), rounded(difference_p(gaps / scale, count)))


def holm(ps: Sequence[float]) -> list[float]:
    """Holm's correction, after which the chance of any false finding among the tests is at most the level."""
    corrected, highest = list(ps), 0.0
    for rank, at in enumerate(sorted(range(len(ps)), key=ps.__getitem__)):
        corrected[at] = highest = max(highest, min(1, rounded((len(ps) - rank) * ps[at])))
    return corrected
