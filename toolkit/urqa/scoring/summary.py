"""From scores by question to totals, drops against the original, breakdowns, and means over seeds."""

import math
import statistics
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from urqa.core.split import Declaration
from urqa.formats.labels import Label
from urqa.results import Drop, FamilyResult, Group, Scores, Share, SplitResult, Summary
from urqa.scoring.by_source import SourceSums
from urqa.scoring.intervals import Array, rounded
from urqa.scoring.measures import measure
from urqa.scoring.names import OFFICIAL_SCORES
from urqa.scoring.pairing import Pairing
from urqa.scoring.sheet import Mask, Sheet

# The ids that each audit flags in the original split.
FlaggedKeys = Mapping[str, Collection[str]]
By = Literal["type", "rule", "audit"]
# A group's `by` and name, or None for the whole split.
Part = tuple[By, str] | None


class Tally:
    """Sums up any subset of a split's questions, given as a vector of ones and zeros.

    `sources` numbers each record's source question, alike in all splits.
    """

    def __init__(
        self,
        sheet: Sheet,
        pairing: Pairing | None,
        declared: Declaration | None,
        sources: NDArray[np.intp],
        uncut: tuple[Array, Array] | None = None,
    ) -> None:
        self._sheet, self._pairing, self._sources = sheet, pairing, sources
        self._measures, shares = measure(sheet, pairing, declared, uncut)
        table = np.array([*sheet.scores.values(), *self._measures.values()]).reshape(-1, len(sheet.labels))
        self._applies = (~np.isnan(table)).astype(float)
        self._values = np.nan_to_num(table, copy=False)
        self._shares = {
            name: np.where(np.isnan(hits), 0, [chance, hits, np.ones_like(hits)])
            for name, (hits, chance) in shares.items()
        }
        self._unverified = np.array([label.verified is False for label in sheet.labels])
        self._model_written = np.array([label.model_written for label in sheet.labels])
        # What the intervals so far came from, for folding seeds.
        self.sums: dict[Part, SourceSums] = {}

    def figures(self, chosen: Array) -> dict[str, Any]:
        """The fields of a `Summary`, but for its name and its intervals."""
        totals, counts = (self._values @ chosen).tolist(), (self._applies @ chosen).tolist()
        means = [rounded(100 * total / count) if count else None for total, count in zip(totals, counts, strict=True)]
        scores = self._sheet.scores
        shares = {name: (terms @ chosen).tolist() for name, terms in self._shares.items()}
        return {
            "n": int(chosen.sum()),
            "scores": dict.fromkeys(OFFICIAL_SCORES) | dict(zip(scores, means, strict=False)),
            "measures": dict(zip(self._measures, means[len(scores) :], strict=True)),
            "shares": {
                name: Share(value=rounded(100 * hits / n), chance=rounded(100 * chance / n), n=int(n))
                for name, (chance, hits, n) in shares.items()
                if n
            },
            "drops": self._pairing.drops(chosen) if self._pairing else {},
            "unverified": int(self._unverified @ chosen),
            "model_written": int(self._model_written @ chosen.astype(int)),
        }

    def give_intervals(self, summary: Summary, chosen: Array, part: Part = None) -> None:
        """Every share gets one, and the drops of the whole split and of each rule."""
        pairing = self._pairing if part is None or part[0] == "rule" else None
        drops = dict(zip(pairing.before, pairing.terms, strict=True)) if pairing else {}
        shares = {name: terms[1:] for name, terms in self._shares.items()}
        self.sums[part] = SourceSums.of_records(drops, shares, self._sources, chosen)
        self.sums[part].give_intervals(summary)

    def groups(self, flagged: FlaggedKeys, counted: Array) -> list[Group]:
        groups = []
        for by, name, mask in self._parts(flagged):
            if not (chosen := mask * counted).any():
                continue
            groups.append(Group(by=by, name=name, **self.figures(chosen)))
            self.give_intervals(groups[-1], chosen, (by, name))
        return groups

    def _parts(self, flagged: FlaggedKeys) -> Iterator[tuple[By, str, Mask]]:
        labels = self._sheet.labels
        yield from _parts_by("type", [label.type for label in labels])
        yield from _parts_by("rule", list(map(_rule, labels)))
        sources = [label.source_key for label in labels]
        # A split that stands alone is audited itself, so its flags go by its own keys.
        own = [] if self._pairing else [label.key for label in labels]
        for audit, keys in flagged.items():
            inside = np.fromiter(map(keys.__contains__, sources), bool, len(sources))
            if own:
                inside |= np.fromiter(map(keys.__contains__, own), bool, len(own))
            if inside.any():
                sides = {"flagged": inside, "unflagged": ~inside}
                yield from (("audit", f"{audit}: {side}", mask) for side, mask in sides.items() if mask.any())


def _rule(label: Label) -> str | None:
    mark = " (unverified)" if label.verified is False else " (model-written)" * label.model_written
    return label.rule and label.rule + mark


def _parts_by(by: By, values: list[str | None]) -> Iterator[tuple[By, str, Mask]]:
    column = np.array(values, object)
    return ((by, name, column == name) for name in sorted(filter(None, set(values))))


class Seeds:
    """Folds the seeds of one split together as they are scored."""

    def __init__(self, name: str, declared: Declaration | None) -> None:
        self._name, self._declared = name, declared
        self._splits: list[SplitResult] = []
        self._sums: dict[Part, SourceSums] = defaultdict(SourceSums)

    def add(self, split: SplitResult, sums: Mapping[Part, SourceSums]) -> None:
        self._splits.append(split)
        for part, of_part in sums.items():
            self._sums[part].add(of_part)

    def folded(self, names: list[str] | None = None) -> FamilyResult:
        """`names` are those of the seeds, where they were added as one split."""
        splits, declared = self._splits, self._declared
        groups = defaultdict(list)
        for group in (group for split in splits for group in split.groups):
            groups[group.by, group.name].append(group)
        relative: list[Scores] = [{score: drop.relative for score, drop in split.drops.items()} for split in splits]
        family = FamilyResult(
            name=self._name,
            splits=names or [split.name for split in splits],
            kind=declared.kind if declared else None,
            when=declared.when if declared else None,
            drop_is=declared.drop if declared else "bad",
            groups=[Group(by=by, name=name, **_mean_figures(seeds)) for (by, name), seeds in groups.items()],
            deviations=_deviations(split.scores for split in splits),
            drop_deviations=_deviations(relative),
            **_mean_figures(splits),
        )
        self._sums[None].give_intervals(family)
        for group in family.groups:
            self._sums[group.by, group.name].give_intervals(group)
        return family


def _mean_figures(seeds: Sequence[Summary]) -> dict[str, Any]:
    drops = _mean_fields([seed.drops for seed in seeds], ("original", "score", "points", "relative"))
    shares = _mean_fields([seed.shares for seed in seeds], ("value", "chance", "n"))
    return {
        "n": round(statistics.fmean(seed.n for seed in seeds)),
        "scores": _means(seed.scores for seed in seeds),
        "measures": _means(seed.measures for seed in seeds),
        "shares": {name: Share(**fields | {"n": round(fields["n"])}) for name, fields in shares.items()},
        "drops": {name: Drop(**fields) for name, fields in drops.items()},
        # Rounded up, so that one unverified record in one seed still marks the mean.
        "unverified": math.ceil(statistics.fmean(seed.unverified for seed in seeds)),
        "model_written": math.ceil(statistics.fmean(seed.model_written for seed in seeds)),
    }


def _mean_fields(seeds: Sequence[Mapping[str, Drop | Share]], fields: Sequence[str]) -> dict[str, dict[str, Any]]:
    return {
        name: _means({field: getattr(seed[name], field) for field in fields} for seed in seeds if name in seed)
        for name in dict.fromkeys(name for seed in seeds for name in seed)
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
