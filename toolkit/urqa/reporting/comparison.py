"""Systems side by side. Only runs on the very same split, scored alike, get a paired test."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from urqa.core.table import Table
from urqa.reporting.phrases import p_value
from urqa.reporting.systems import System
from urqa.results import FamilyResult, Results
from urqa.scoring.names import JUDGE_SETTINGS, SCORE_NAMES
from urqa.scoring.significance import PairedTest, Values, holm, paired_test

SIGNIFICANT = 0.05
# After a p-value below that.
STAR = " *"
TESTS = (
    "Differences are in points, by a two-sided paired test. A star marks p below 0.05. For the scores, p is not "
    "corrected. For the difference in drops, it has Holm's correction for the number of splits."
)


class SideBySide(Struct, frozen=True, kw_only=True):
    """A system's score on one split, and its difference from the first system that it can be paired with."""

    split: str
    metric: str
    system: str
    score: float
    marks: list[str]
    against: str | None = None
    test: PairedTest | None = None
    # Why there is no test, unless this is the split's first system.
    unpaired: str | None = None
    # The system's drop minus the other's, and its p-value after Holm's correction for the number of splits.
    drop_test: PairedTest | None = None
    drop_p: float | None = None

    @property
    def drops_differ(self) -> bool:
        return self.drop_p is not None and self.drop_p < SIGNIFICANT

    @property
    def significant(self) -> bool:
        return self.test is not None and self.test.p < SIGNIFICANT


def compare_systems(systems: Sequence[System]) -> list[SideBySide]:
    if len(systems) < 2:
        return []
    families: dict[str, list[tuple[System, FamilyResult]]] = {}
    for system in systems:
        for family in system.results.families:
            families.setdefault(family.name, []).append((system, family))
    rows = [row for metric in systems[0].scores for runs in families.values() for row in _compare(runs, metric)]
    tested: dict[tuple[str, str, str | None], dict[int, float]] = {}
    for at, row in enumerate(rows):
        if row.drop_test:
            tested.setdefault((row.metric, row.system, row.against), {})[at] = row.drop_test.p
    for ps in tested.values():
        for at, p in zip(ps, holm(list(ps.values())), strict=True):
            rows[at] = replace(rows[at], drop_p=p)
    return rows


def _compare(runs: list[tuple[System, FamilyResult]], metric: str) -> Iterator[SideBySide]:
    earlier: list[System] = []
    for system, family in runs:
        if (score := family.scores.get(metric)) is None:
            continue
        against, test, drop_test, unpaired = None, None, None, None
        for other in earlier:
            splits = _same_splits(system, other, family)
            if not splits:
                unpaired = unpaired or "different data"
            elif differing := _scored_differently(system.results, other.results, splits, metric):
                unpaired = f"scored with different {differing}"
            elif test := paired_test(_scores(system, splits, metric), _scores(other, splits, metric)):
                if metric in family.drops:
                    drop_test = paired_test(_drops(system, splits, metric), _drops(other, splits, metric))
                against, unpaired = other.name, None
                break
            else:
                unpaired = "no question in common"
        earlier.append(system)
        yield SideBySide(
            split=family.name,
            metric=metric,
            system=system.name,
            score=score,
            marks=system.marks(family),
            against=against,
            test=test,
            unpaired=unpaired,
            drop_test=drop_test,
        )


def _scored_differently(own: Results, other: Results, splits: list[str], metric: str) -> str | None:
    if own.settings.get("aliases") != other.settings.get("aliases"):
        return "aliases"
    if any(own.split(name).dataset != other.split(name).dataset for name in splits):
        return "scorers"
    if metric == "judge_em" and any(own.settings.get(name) != other.settings.get(name) for name in JUDGE_SETTINGS):
        return "judges"
    return None


def _same_splits(system: System, other: System, family: FamilyResult) -> list[str]:
    theirs = {split.name: split.data_hash for split in other.results.splits}
    return [name for name in family.splits if theirs.get(name) == system.results.split(name).data_hash]


def _scores(system: System, splits: list[str], metric: str) -> Values:
    """All seeds as one split. The test counts source questions, so the seeds do not count as new evidence."""
    values = {}
    for name in splits:
        own = system.questions(name)
        pair_only = set(own.pair_only)
        for key, source, value in zip(own.keys, own.source_keys, own.scores.get(metric, ()), strict=False):
            if value is not None and key not in pair_only:
                values[f"{name}/{key}"] = source, value
    return values


def _drops(system: System, splits: list[str], metric: str) -> Values:
    if not any(split.name == "original" for split in system.results.splits):
        return {}
    original, values = system.questions("original"), {}
    of_source = dict(zip(original.keys, original.scores.get(metric, ()), strict=False))
    for name in splits:
        own = system.questions(name)
        sides = own.before.get(metric) or map(of_source.get, own.source_keys), (own.after or own.scores).get(metric, ())
        for key, source, before, after in zip(own.keys, own.source_keys, *sides, strict=False):
            if before is not None and after is not None:
                values[f"{name}/{key}"] = source, before - after
    return values


def comparison_tables(comparisons: Sequence[SideBySide]) -> list[Table]:
    """For each score that at least two systems have, a table of the scores and one of the drops."""
    tables = []
    for metric in dict.fromkeys(row.metric for row in comparisons):
        rows = [row for row in comparisons if row.metric == metric]
        if len({row.system for row in rows}) > 1:
            header = ["Split", "System", "Score", "Difference", "95% interval", "p", "Pairs", "Against"]
            cells = [
                [*_names(r), f"{r.score:.1f}", *_figures(r.test, r.test.p if r.test else None), _against(r)]
                for r in rows
            ]
            tables.append(Table(f"Side by side: {SCORE_NAMES[metric]}", header, cells, left=2))
            header = ["Split", "System", "Extra drop", "95% interval", "Holm's p", "Pairs", "Against"]
            cells = [[*_names(r), *_figures(r.drop_test, r.drop_p), _against(r)] for r in rows if r.drop_test]
            tables += [Table(f"Difference in drops: {SCORE_NAMES[metric]}", header, cells, left=2)] * bool(cells)
    return tables


def _names(row: SideBySide) -> list[str]:
    return [row.split, f"{row.system} ({', '.join(row.marks)})" if row.marks else row.system]


def _against(row: SideBySide) -> str:
    return f"not paired: {row.unpaired}" if row.unpaired else row.against or ""


def _figures(test: PairedTest | None, p: float | None) -> list[str]:
    if test is None or p is None:
        return [""] * 4
    low, high = test.interval
    shown = p_value(p).removeprefix("= ") + STAR * (p < SIGNIFICANT)
    return [f"{test.difference:+z.1f}", f"[{low:z.1f}, {high:z.1f}]", shown, f"{test.n:,}"]
