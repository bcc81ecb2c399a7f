"""The one table that a terminal or a paper shows: each split's score, and its drop in points."""

from collections.abc import Iterator, Mapping

from urqa.core.table import Table
from urqa.reporting.marks import marks
from urqa.results import FamilyResult, Group, Results, Summary
from urqa.scoring.names import ALL_GOLD, SCORE_NAMES
from urqa.scoring.tables import figure, heading, rule_name, span

_USUAL = ("em", "f1", "sp_em", "para_em", "recall@5", "joint_f1", "evi_em", ALL_GOLD)
_SIGNS = "†‡§¶"


def leading_scores(results: Results, metric: str | None = None) -> list[str]:
    """The scores that a run has, with the one behind its findings first."""
    names = dict.fromkeys(filter(None, (metric or results.metric, *_USUAL)))
    return [name for name in names if any(family.scores.get(name) is not None for family in results.families)]


def terminal_table(results: Results) -> Table:
    first, *others = names = leading_scores(results)[:3] or ["em"]
    rows = []
    for name, _, part in _parts(results):
        drop = part.drops.get(first)
        change = [figure(drop.original), figure(drop.points), span(drop.points_interval)] if drop else [""] * 3
        rows.append([name, f"{part.n:,}", *(figure(part.scores.get(score)) for score in [*others, first]), *change])
    title = f"Scores (%). Drops are in points of {SCORE_NAMES[first]}, from the same questions in the original."
    header = ["Split", "n", *map(heading, [*names[1:], first]), "Original", "Drop", "95% interval"]
    if not any(row[-1] for row in rows):
        return Table("Scores (%)", header[:-3], [row[:-3] for row in rows])
    return Table(title, header, rows)


def paper_table(systems: Mapping[str, Results], metric: str) -> Table:
    """A row for each split, and three columns for each system."""
    cells: dict[str, dict[str, list[str]]] = {}
    signs: dict[str, str] = {}
    for system, results in systems.items():
        for name, family, part in _parts(results):
            own = marks(results, family, part if isinstance(part, Group) else None)
            for mark in own:
                signs.setdefault(mark, _SIGNS[len(signs) % len(_SIGNS)] * (1 + len(signs) // len(_SIGNS)))
            drop = part.drops.get(metric)
            cells.setdefault(name, {})[system] = [
                f"{part.n:,}",
                figure(part.scores.get(metric)) + "".join(signs[mark] for mark in own),
                f"{figure(drop.points)} {span(drop.points_interval)}" if drop else "",
            ]
    header = ["Split", *(column for system in systems for column in ("n", system, "Drop"))]
    rows = [[name, *(cell for system in systems for cell in own.get(system, [""] * 3))] for name, own in cells.items()]
    title = (
        f"Each system's {SCORE_NAMES[metric]} (%), and its drop in points from the same questions in the original, "
        "with a 95% interval."
    )
    return Table(title + "".join(f" {sign} {mark}." for mark, sign in signs.items()), header, rows)


def _parts(results: Results) -> Iterator[tuple[str, FamilyResult, Summary]]:
    for family in results.families:
        yield family.name, family, family
        yield from ((rule_name(family, rule), family, rule) for rule in family.rules)
