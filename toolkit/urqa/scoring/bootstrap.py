"""The paired bootstrap, over source questions.

It is the Poisson bootstrap: in each resample a question counts a Poisson(1) number of times. Those counts come from a
hash of its id, so an interval depends on no file order or random-number library, and every split and system is
resampled alike, which is what pairs them.
"""

import math
from collections.abc import Sequence
from hashlib import shake_128
from itertools import accumulate

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from urqa.results import Questions

RESAMPLES = 1000

Array = NDArray[np.float64]

_CUMULATIVE = list(accumulate(math.exp(-1) / math.factorial(count) for count in range(8)))
# The count for each value of a uniform byte.
_POISSON = bytes(sum((byte + 0.5) / 256 > share for share in _CUMULATIVE) for byte in range(256))
_BLOCK = 256


class PairedTest(Struct):
    """A difference in points between two systems on `n` shared questions, its 95% interval and a two-sided p-value."""

    n: int
    difference: float
    interval: tuple[float, float]
    p: float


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


def percent_of(part: Array, whole: Array) -> Array:
    """NaN where a resample holds nothing to divide by."""
    return 100 * part / np.where(whole == 0, np.nan, whole)


def interval(resampled: Array) -> tuple[float, float] | None:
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


def rounded(value: float) -> float:
    """Six decimals are more than any table shows, and hide the order in which a machine happens to add."""
    return round(float(value), 6) + 0.0


def paired_test(a: Questions, b: Questions, metric: str) -> PairedTest | None:
    """Compare two systems on one split: `a` minus `b`. None if they share no question that has this score."""
    theirs = dict(zip(b.keys, b.scores.get(metric, ()), strict=False))
    pairs = [
        (source, ours - other)
        for key, source, ours in zip(a.keys, a.source_keys, a.scores.get(metric, ()), strict=False)
        if ours is not None and (other := theirs.get(key)) is not None
    ]
    if not pairs:
        return None
    keys, sources = np.unique([source for source, _ in pairs], return_inverse=True)
    gaps = np.array([gap for _, gap in pairs])
    total, count = Resampler(keys.tolist()).sums(sources, np.array([gaps, np.ones_like(gaps)]))
    resampled = percent_of(total, count)[count > 0].round(9)
    # With k sources that differ, even all of them pointing one way happens by chance 2 times in 2**k.
    differing = np.count_nonzero(np.bincount(sources, gaps).round(9))
    p = min(1.0, max(p_value(resampled), 2 * 0.5**differing))
    difference = rounded(100 * gaps.mean())
    return PairedTest(len(pairs), difference, interval(resampled) or (difference, difference), rounded(p))
