"""The plot of drops with their intervals, laid out for the page: one panel for each score, on one scale."""

from collections.abc import Sequence
from math import ceil, floor
from typing import NamedTuple

from urqa.reporting.findings import is_clear
from urqa.reporting.systems import HEADLINE_SCORES, System
from urqa.results import Drop


class Bar(NamedTuple):
    system: int
    drop: Drop
    clear: bool
    marks: list[str]


class Row(NamedTuple):
    split: str
    when: str | None
    fall_is_good: bool
    bars: list[Bar]


class DropPlot(NamedTuple):
    panels: dict[str, list[Row]]
    ticks: range

    def place(self, points: float) -> float:
        """How far along the axis a value lies, in percent."""
        return round(100 * (points - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 2)


def drop_plot(systems: Sequence[System]) -> DropPlot:
    panels: dict[str, list[Row]] = {}
    values = [0.0]
    for metric in HEADLINE_SCORES:
        rows: dict[str, Row] = {}
        for number, system in enumerate(systems):
            for family in system.results.families:
                if drop := family.drops.get(metric):
                    row = rows.setdefault(family.name, Row(family.name, family.when, family.drop_is == "good", []))
                    row.bars.append(Bar(number, drop, is_clear(drop), system.marks(family)))
                    values += [drop.points, *(drop.points_interval or ())]
        if rows:
            panels[metric] = list(rows.values())
    step = next(step for step in (1, 2, 5, 10, 20, 25, 50) if max(values) - min(values) <= 5 * step)
    low, high = floor(min(values) / step), max(1, ceil(max(values) / step))
    return DropPlot(panels, range(low * step, high * step + 1, step))
