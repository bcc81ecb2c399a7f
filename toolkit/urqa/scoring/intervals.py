"""95% intervals of shares, drops and differences, with the source question as the unit of evidence.

A sample in which few answers flip understates how many could have. So, as in the adjusted Wald intervals of Agresti and
Coull and of Bonett and Price, imaginary questions are added at both extremes before the normal interval is taken.
`benchmarks/intervals.py` measures the coverage.

Every argument holds one sum for each source question, over its records and seeds. `count` is how many were summed.
"""

import math
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

METHOD = "adjusted-wald"

Array = NDArray[np.float64]
Interval = tuple[float, float]

# Imaginary questions at each extreme. A difference needs fewer than a share, since its extremes lie twice as far apart.
IMAGINED_FOR_DIFFERENCE = 1.5
_IMAGINED_FOR_SHARE = 2.0
_Z = NormalDist().inv_cdf(0.975)


def share_interval(hits: Array, count: Array) -> Interval:
    """Of the mean of scores from 0 to 1, in percent."""
    (total,), size, covariance = _adjusted([hits], count, [(0, 1)], _IMAGINED_FOR_SHARE)
    margin = _Z * math.sqrt(covariance[0, 0])
    return _percent((total - margin) / size, (total + margin) / size, floor=0)


def difference_interval(gaps: Array, count: Array) -> Interval:
    """Of the mean of paired differences from -1 to 1, in points."""
    (total,), size, covariance = _adjusted([gaps], count, [(-1, 1)], IMAGINED_FOR_DIFFERENCE)
    margin = _Z * math.sqrt(covariance[0, 0])
    return _percent((total - margin) / size, (total + margin) / size, floor=-1)


def difference_p(gaps: Array, count: Array) -> float:
    """The two-sided p-value of no difference. It is under 0.05 just where `difference_interval` excludes zero."""
    (total,), _, covariance = _adjusted([gaps], count, [(-1, 1)], IMAGINED_FOR_DIFFERENCE)
    return math.erfc(abs(total) / math.sqrt(2 * covariance[0, 0]))


def relative_interval(falls: Array, before: Array, count: Array) -> Interval | None:
    """Of the fall as a percentage of the score before, by Fieller's method. It excludes zero where the points' does.

    None where so little was right before that the interval has no lower end.
    """
    (fall, base), _, covariance = _adjusted([falls, before], count, [(-1, 1), (0, 1)], IMAGINED_FOR_DIFFERENCE)
    # The ratios r at which (fall - r * base)^2 is within z^2 times its variance.
    a = base**2 - _Z**2 * covariance[1, 1]
    b = fall * base - _Z**2 * covariance[0, 1]
    c = fall**2 - _Z**2 * covariance[0, 0]
    if a <= 0 or not before.any():
        return None
    root = math.sqrt(b**2 - a * c)
    return _percent((b - root) / a, (b + root) / a, floor=-math.inf)


def small_sample_factor(size: float) -> float:
    """A variance is itself an estimate. This factor on it does what Student's t would, and fades with the size."""
    return (size + 3) / size


def rounded(value: float) -> float:
    """Six decimals are more than any table shows, and hide the order in which a machine happens to add."""
    return round(float(value), 6) + 0.0


def _adjusted(
    rows: list[Array], count: Array, extremes: list[tuple[int, int]], imagined: float
) -> tuple[Array, float, Array]:
    """With the imaginary questions: each row's total, the total count, and the covariance of the rows' totals."""
    # An imaginary question has as many records as the source of an average record has.
    weight = (count @ count) / count.sum()
    values, ends = np.array(rows), weight * np.array(extremes, float)
    size = count.sum() + 2 * imagined * weight
    totals = values.sum(axis=1) + imagined * ends.sum(axis=1)
    means = totals[:, None] / size
    real, added = values - means * count, ends - means * weight
    return totals, size, (real @ real.T + imagined * added @ added.T) * small_sample_factor(count.sum() / weight)


def _percent(low: float, high: float, *, floor: float) -> Interval:
    return rounded(100 * max(low, floor)), rounded(100 * min(high, 1))
