"""From scores by question to totals, drops against the original, breakdowns, and means over seeds."""

import statistics
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import nan
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from urqa.results import Drop, FamilyResult, Flip, Group, Scores, SplitResult, Summary
from urqa.scoring.bootstrap import Array, Resampler, interval, percent_of, rounded
from urqa.scoring.names import EXACT_SCORES, OFFICIAL_SCORES
from urqa.scoring.sheet import Columns, Sheet
from urqa.splits import declaration

# The ids that each audit flags in the original split.
Flagged = Mapping[str, Collection[str]]
# By score, its relative drop and its drop in points in each resample.
Resampled = dict[str, Array]

_SECOND_NAMES = ("answer_em", "answer_f1", "support_f1")


class Original:
    """The original split, which every other is compared with."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self._positions = {label.key: at for at, label in enumerate(sheet.labels)}

    def __contains__(self, key: str) -> bool:
        return key in self._positions

    @cached_property
    def resampler(self) -> Resampler:
        return Resampler(list(self._positions))

    def sources(self, sheet: Sheet) -> NDArray[np.intp]:
        """The position here of each record's source question, or -1."""
        return np.array([self._positions.get(label.source_key, -1) for label in sheet.labels], np.intp)


@dataclass(frozen=True)
class Pairing:
    """A split's records, each beside its source question."""

    sheet: Sheet
    original: Original
    sources: NDArray[np.intp]

    @cached_property
    def before(self) -> Columns:
        """The source question's EM and F1 scores, for records where both sides have them."""
        return {
            name: np.where((self.sources < 0) | np.isnan(self.sheet.scores[name]), nan, column[self.sources])
            for name, column in self.original.sheet.scores.items()
            if name in self.sheet.scores and name.endswith(("em", "f1")) and name not in _SECOND_NAMES
        }

    @cached_property
    def terms(self) -> Array:
        """For each score, three rows whose sums make a drop: the original's score, the fall from it, and a count."""
        rows = []
        for name, before in self.before.items():
            rows += [before, before - self.sheet.scores[name], ~np.isnan(before)]
        return np.nan_to_num(np.array(rows, float).reshape(-1, len(self.sources)), copy=False)

    def drops(self, chosen: Array) -> dict[str, Drop]:
        sums = (self.terms @ chosen).reshape(-1, 3).tolist()
        return {
            name: Drop(
                original=rounded(100 * before / count),
                score=rounded(100 * (before - fall) / count),
                points=rounded(100 * fall / count),
                relative=rounded(100 * fall / before) if before else None,
            )
            for name, (before, fall, count) in zip(self.before, sums, strict=True)
            if count
        }

    def resample(self) -> Resampled:
        if not self.before:
            return {}
        # Records without a source have zeros in every term, so it does not matter where they are counted.
        sums = self.original.resampler.sums(self.sources.clip(0), self.terms).reshape(len(self.before), 3, -1)
        return {
            name: np.array([percent_of(fall, before), percent_of(fall, count)])
            for name, (before, fall, count) in zip(self.before, sums, strict=True)
        }

    def flips(self) -> Iterator[Flip]:
        changes = {name: self.sheet.scores[name] - self.before[name] for name in EXACT_SCORES if name in self.before}
        for at in np.flatnonzero(np.any([abs(change) == 1 for change in changes.values()], axis=0)).tolist():
            label, source = self.sheet.labels[at], self.original.sheet.labels[self.sources[at]]
            yield Flip(
                key=label.key,
                source_key=source.key,
                lost=[name for name, change in changes.items() if change[at] == -1],
                gained=[name for name, change in changes.items() if change[at] == 1],
                type=label.type,
                rule=label.rule,
                question=label.question,
                answer=label.answer or "",
                original_question=source.question,
                original_answer=source.answer or "",
            )


class Tally:
    """Sums up any subset of a split's questions, given as a vector of ones and zeros."""

    def __init__(self, sheet: Sheet, measures: Columns, pairing: Pairing | None) -> None:
        self._sheet, self._measures, self._pairing = sheet, measures, pairing
        table = np.array([*sheet.scores.values(), *measures.values()]).reshape(-1, len(sheet.labels))
        self._applies = (~np.isnan(table)).astype(float)
        self._values = np.nan_to_num(table, copy=False)

    def figures(self, chosen: Array) -> dict[str, Any]:
        """The fields of a `Summary`, but for its name."""
        totals, counts = (self._values @ chosen).tolist(), (self._applies @ chosen).tolist()
        means = [rounded(100 * total / count) if count else None for total, count in zip(totals, counts, strict=True)]
        scores = self._sheet.scores
        return {
            "n": int(chosen.sum()),
            "scores": dict.fromkeys(OFFICIAL_SCORES) | dict(zip(scores, means, strict=False)),
            "measures": dict(zip(self._measures, means[len(scores) :], strict=True)),
            "drops": self._pairing.drops(chosen) if self._pairing else {},
        }

    def groups(self, flagged: Flagged) -> list[Group]:
        labels = self._sheet.labels
        groups = self._by("type", [label.type for label in labels]) + self._by("rule", [label.rule for label in labels])
        sources = [label.source_key for label in labels]
        for audit, keys in flagged.items():
            inside = np.fromiter(map(keys.__contains__, sources), bool, len(sources))
            if inside.any():
                sides = {"flagged": inside, "unflagged": ~inside}
                groups += [self._group("audit", f"{audit}: {side}", mask) for side, mask in sides.items() if mask.any()]
        return groups

    def _by(self, by: Literal["type", "rule"], values: list[str | None]) -> list[Group]:
        column = np.array(values, object)
        return [self._group(by, name, column == name) for name in sorted(filter(None, set(values)))]

    def _group(self, by: Literal["type", "rule", "audit"], name: str, mask: NDArray[np.bool_]) -> Group:
        return Group(by=by, name=name, **self.figures(mask.astype(float)))


def add_intervals(drops: dict[str, Drop], resampled: Sequence[Resampled]) -> None:
    """Give each drop the interval of its mean over `resampled`, which holds one split or all of its seeds."""
    for name, drop in drops.items():
        relative, points = np.mean([split[name] for split in resampled if name in split], axis=0)
        drop.interval, drop.points_interval = interval(relative), interval(points)


def fold_seeds(name: str, splits: Sequence[SplitResult], resampled: Sequence[Resampled]) -> FamilyResult:
    declared = declaration(name)
    groups = defaultdict(list)
    for group in (group for split in splits for group in split.groups):
        groups[group.by, group.name].append(group)
    relative: list[Scores] = [{score: drop.relative for score, drop in split.drops.items()} for split in splits]
    family = FamilyResult(
        name=name,
        splits=[split.name for split in splits],
        when=declared.when if declared else None,
        drop_is=declared.drop if declared else "bad",
        groups=[Group(by=by, name=name, **_mean_figures(seeds)) for (by, name), seeds in groups.items()],
        deviations=_deviations(split.scores for split in splits),
        drop_deviations=_deviations(relative),
        **_mean_figures(splits),
    )
    add_intervals(family.drops, resampled)
    return family


def _mean_figures(seeds: Sequence[Summary]) -> dict[str, Any]:
    drops = {}
    for name in dict.fromkeys(name for seed in seeds for name in seed.drops):
        each = [seed.drops[name] for seed in seeds if name in seed.drops]
        parts = ("original", "score", "points", "relative")
        means: dict[str, Any] = _means({part: getattr(drop, part) for part in parts} for drop in each)
        drops[name] = Drop(**means)
    return {
        "n": round(statistics.fmean(seed.n for seed in seeds)),
        "scores": _means(seed.scores for seed in seeds),
        "measures": _means(seed.measures for seed in seeds),
        "drops": drops,
    }


def _collect(seeds: Iterable[Scores]) -> dict[str, list[float]]:
    values: dict[str, list[float]] = defaultdict(list)
    for scores in seeds:
        for name, value in scores.items():
            values[name] += [] if value is None else [value]
    return values


def _means(seeds: Iterable[Scores]) -> Scores:
    return {name: rounded(statistics.fmean(values)) if values else None for name, values in _collect(seeds).items()}


def _deviations(seeds: Iterable[Scores]) -> Scores:
    return {name: rounded(statistics.stdev(values)) for name, values in _collect(seeds).items() if len(values) > 1}
