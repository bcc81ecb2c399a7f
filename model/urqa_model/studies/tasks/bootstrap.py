"""The paired bootstrap over source questions. The study resamples, since it also draws trainings and contrasts ratios.

It is the Poisson bootstrap: in each resample a question counts a Poisson(1) number of times. Those counts come from a
hash of its id, so an interval depends on no file order or random-number library, and every split and system is
resampled alike, which is what pairs them.
"""

import math
from collections.abc import Sequence
from functools import cache
from hashlib import shake_128
from itertools import accumulate
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from urqa.core import shuffled
from urqa.scoring import IMAGINED_FOR_DIFFERENCE, Array, Interval, rounded

RESAMPLES = 1000

_CUMULATIVE = list(accumulate(math.exp(-1) / math.factorial(count) for count in range(8)))
# The count for each value of a uniform byte.
_POISSON = bytes(sum((byte + 0.5) / 256 > share for share in _CUMULATIVE) for byte in range(256))
_BLOCK = 256


class Resampler:
    def __init__(self, keys: Sequence[str]) -> None:
        counts = bytearray()
        for key in keys:
            counts += shake_128(f"bootstrap/{key}".encode()).digest(RESAMPLES).translate(_POISSON)
        self._counts = np.frombuffer(counts, np.uint8).reshape(len(keys), RESAMPLES)

    def sums(self, sources: NDArray[np.intp], values: Array) -> Array:
        """The sum of each row of `values` in each resample. Column i of `values` belongs to `keys[sources[i]]`."""
        by_source = np.array([np.bincount(sources, row, len(self._counts)) for row in values])
        sums = np.zeros((len(values), RESAMPLES))
        for start in range(0, len(self._counts), _BLOCK):
            sums += by_source[:, start : start + _BLOCK] @ self._counts[start : start + _BLOCK].astype(float)
        return sums


@cache
def imagined_flips(name: str) -> Array:
    """Zero, and then for each resample a net number of flipped answers to add to the count of that `name`.

    Resampling cannot draw a flip that the sample lacks. These have the spread of the scorer's imaginary questions.
    """
    spread = NormalDist(0, math.sqrt(2 * IMAGINED_FOR_DIFFERENCE))
    return np.array([0, *shuffled([spread.inv_cdf((at + 0.5) / RESAMPLES) for at in range(RESAMPLES)], 0, name)])


def percent_of(part: Array, whole: Array) -> Array:
    """NaN where a resample holds nothing to divide by."""
    return 100 * part / np.where(whole == 0, np.nan, whole)


def interval(resampled: Array) -> Interval | None:
    """The middle 95%."""
    ordered = np.sort(resampled[~np.isnan(resampled)])
    if not len(ordered):
        return None
    tail = len(ordered) // 40
    return rounded(ordered[tail]), rounded(ordered[-1 - tail])


def p_value(resampled: Array) -> float:
    """Two-sided: twice the share of resampled differences on the rarer side of zero."""
    known = resampled[~np.isnan(resampled)].round(9)
    beyond_zero = min((known <= 0).sum(), (known >= 0).sum())
    return min(1.0, 2 * (beyond_zero + 1) / (len(known) + 1))
