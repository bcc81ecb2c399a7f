"""Systems side by side. Only runs on the very same split, scored alike, get a paired test."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from urqa.core.table import Table
from urqa.reporting.systems import HEADLINE_SCORES, System
from urqa.results import FamilyResult, Questions
from urqa.scoring.names import SCORE_NAMES
from urqa.scoring.significance import PairedTest, paired_test

SIGNIFICANT = 0.05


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
    return [row for metric in HEADLINE_SCORES for runs in families.values() for row in _compare(runs, metric)]


def _compare(runs: list[tuple[System, FamilyResult]], metric: str) -> Iterator[SideBySide]:
    earlier: list[System] = []
    for system, family in runs:
        if (score := family.scores.get(metric)) is None:
            continue
        against, test, unpaired = None, None, None
        for other in earlier:
            splits = _same_splits(system, other, family)
            if not splits:
                unpaired = unpaired or "different data"
            elif system.results.settings.get("aliases") != other.results.settings.get("aliases"):
                unpaired = "scored with different aliases"
            elif test := paired_test(_pooled(system, splits, metric), _pooled(other, splits, metric), metric):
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
        )


def _same_splits(system: System, other: System, family: FamilyResult) -> list[str]:
    theirs = {split.name: split.data_hash for split in other.results.splits}
    return [name for name in family.splits if theirs.get(name) == system.results.split(name).data_hash]


def _pooled(system: System, splits: list[str], metric: str) -> Questions:
    """All seeds as one split. The test counts source questions, so the seeds do not count as new evidence."""
    parts = {name: questions for name in splits if metric in (questions := system.questions(name)).scores}
    return Questions(
        keys=[f"{name}/{key}" for name, part in parts.items() for key in part.keys],
        source_keys=[key for part in parts.values() for key in part.source_keys],
        scores={metric: [value for part in parts.values() for value in part.scores[metric]]},
    )


def p_value(p: float) -> str:
    """With its sign of equality, since the normal approximation cannot tell the smallest values apart."""
    return "≤ 0.001" if p <= 0.001 else f"= {p:.3f}"


def comparison_tables(comparisons: Sequence[SideBySide]) -> list[Table]:
    """One table for each score that at least two systems have."""
    header = ["Split", "System", "Score", "Difference", "95% interval", "p", "Pairs", "Against"]
    tables = []
    for metric in HEADLINE_SCORES:
        rows = [row for row in comparisons if row.metric == metric]
        if len({row.system for row in rows}) > 1:
            tables.append(Table(f"Side by side: {SCORE_NAMES[metric]}", header, [_cells(row) for row in rows], left=2))
    return tables


def _cells(row: SideBySide) -> list[str]:
    system = f"{row.system} ({', '.join(row.marks)})" if row.marks else row.system
    against = f"not paired: {row.unpaired}" if row.unpaired else row.against or ""
    figures = [""] * 4
    if test := row.test:
        low, high = test.interval
        figures = [
            f"{test.difference:+z.1f}",
            f"[{low:z.1f}, {high:z.1f}]",
            p_value(test.p).removeprefix("= "),
            f"{test.n:,}",
        ]
    return [row.split, system, f"{row.score:.1f}", *figures, against]
