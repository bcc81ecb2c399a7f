"""The paired test between two systems on one split."""

import numpy as np
from msgspec import Struct

from urqa.results import Questions
from urqa.scoring.intervals import Interval, difference_interval, difference_p, rounded


class PairedTest(Struct):
    """A difference in points between two systems on `n` shared questions, its 95% interval and a two-sided p-value."""

    n: int
    difference: float
    interval: Interval
    p: float


def paired_test(a: Questions, b: Questions, metric: str) -> PairedTest | None:
    """`a` minus `b`. None if they share no question that has this score."""
    theirs = dict(zip(b.keys, b.scores.get(metric, ()), strict=False))
    pairs = [
        (source, ours - other)
        for key, source, ours in zip(a.keys, a.source_keys, a.scores.get(metric, ()), strict=False)
        if ours is not None and (other := theirs.get(key)) is not None
    ]
    if not pairs:
        return None
    _, sources = np.unique([source for source, _ in pairs], return_inverse=True)
    gaps, count = np.bincount(sources, [gap for _, gap in pairs]).astype(float), np.bincount(sources).astype(float)
    difference = rounded(100 * gaps.sum() / len(pairs))
    return PairedTest(len(pairs), difference, difference_interval(gaps, count), rounded(difference_p(gaps, count)))
