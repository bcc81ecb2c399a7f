"""The plot of drops with their intervals, laid out for the page: one panel for each score."""

from collections.abc import Sequence
from math import ceil, floor
from typing import NamedTuple

from urqa.reporting.findings import is_clear
from urqa.reporting.systems import System
from urqa.results import Drop
from urqa.scoring.tables import rule_name


class Bar(NamedTuple):
    system: int
    drop: Drop
    clear: bool
    marks: list[str]


class DropRow(NamedTuple):
    split: str
    when: str | None
    fall_is_good: bool
    bars: list[Bar]


class Panel(NamedTuple):
    rows: list[DropRow]
    ticks: range

    def place(self, points: float) -> float:
        """How far along the axis a value lies, in percent."""
        return round(100 * (points - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 2)


def drop_panels(systems: Sequence[System]) -> dict[str, Panel]:
    rows = {metric: _rows(systems, metric) for metric in systems[0].scores}
    return {metric: Panel(found, _ticks(found)) for metric, found in rows.items() if found}


def _rows(systems: Sequence[System], metric: str) -> list[DropRow]:
    rows: dict[str, DropRow] = {}
    for number, system in enumerate(systems):
        for family in system.results.families:
            for rule in (None, *family.rules):
                if drop := (rule or family).drops.get(metric):
                    name, when = (rule_name(family, rule), None) if rule else (family.name, family.when)
                    row = rows.setdefault(name, DropRow(name, when, family.drop_is == "good", []))
                    row.bars.append(Bar(number, drop, is_clear(drop), system.marks(family, rule)))
    return list(rows.values())


def _ticks(rows: list[DropRow]) -> range:
    drops = [bar.drop for row in rows for bar in row.bars]
    values = [0.0, *(value for drop in drops for value in (drop.points, *(drop.points_interval or ())))]
    step = next((step for step in (1, 2, 5, 10, 20) if max(values) - min(values) <= 7 * step), 50)
    return range(floor(min(values) / step) * step, max(1, ceil(max(values) / step)) * step + 1, step)
