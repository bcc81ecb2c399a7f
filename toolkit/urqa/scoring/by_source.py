"""Sums by source question, from which intervals come. A question's records and seeds are one piece of evidence."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from urqa.results import Summary
from urqa.scoring.intervals import Array, Interval, difference_interval, relative_interval, share_interval

# By name, an array whose rows are terms. The last term is a count.
Terms = Mapping[str, Array]


@dataclass
class SourceSums:
    """The terms of one `Summary`: a drop's score before, fall and count, and a share's hits and count."""

    drops: Terms = field(default_factory=dict)
    shares: Terms = field(default_factory=dict)

    @classmethod
    def of_records(cls, drops: Terms, shares: Terms, sources: NDArray[np.intp], chosen: Array) -> Self:
        """Sum the `chosen` columns, each of which belongs to the source question with the number in `sources`."""

        def summed(terms: Terms) -> Terms:
            sums = {name: np.array([np.bincount(sources, row * chosen) for row in of]) for name, of in terms.items()}
            # Seeds then weigh the same when they are added, as they do in their mean.
            return {name: rows / count for name, rows in sums.items() if (count := rows[-1].sum())}

        return cls(summed(drops), summed(shares))

    def add(self, seed: Self) -> None:
        self.drops, self.shares = _added(self.drops, seed.drops), _added(self.shares, seed.shares)

    def give_intervals(self, summary: Summary) -> None:
        for name, (before, fall, count) in self.drops.items():
            drop = summary.drops[name]
            drop.points_interval = difference_interval(fall, count)
            drop.interval = _reaching(drop.relative, relative_interval(fall, before, count))
        for name, (hits, count) in self.shares.items():
            summary.shares[name].interval = share_interval(hits, count)


def _added(ours: Terms, theirs: Terms) -> Terms:
    added = {**ours, **theirs}
    for name in ours.keys() & theirs.keys():
        short, long = sorted((ours[name], theirs[name]), key=np.size)
        added[name] = long + np.pad(short, ((0, 0), (0, long.shape[1] - short.shape[1])))
    return added


def _reaching(value: float | None, interval: Interval | None) -> Interval | None:
    """A mean of the seeds' ratios can lie outside the interval of their pooled ratio, if they share few questions."""
    return None if value is None or interval is None else (min(interval[0], value), max(interval[1], value))
