"""What the study returns, and what its results.json holds. Scores and drops are percentages."""

from typing import Literal

from msgspec import Struct

from urqa.core import VERSION
from urqa_model.readers.multitask.settings import Settings

FORMAT_VERSION = 1

Ruling = Literal["holds", "does not hold", "inconclusive"]


class Figure(Struct, frozen=True):
    """Ours with its 95% interval, and the paper's. Either may be missing."""

    value: float | None = None
    interval: tuple[float, float] | None = None
    published: float | None = None


class TableRow(Struct, frozen=True):
    """A line of one of the paper's tables. `part` is a task, a question type, or the number of table 8's time."""

    table: int
    split: str
    part: str
    setting: str
    figures: dict[str, Figure]


class Contrast(Struct, frozen=True):
    """A paired test over `n` source questions. `p` is two-sided, and not corrected for the number of tests."""

    name: str
    n: int
    figure: Figure
    p: float | None


class Claim(Struct, frozen=True):
    """A claim, and the test that decides it. `rule` says how."""

    claim: str
    verdict: Ruling
    rule: str
    test: Contrast | None = None


class Training(Struct, frozen=True):
    setting: str
    seed: int
    # Records by training split.
    records: dict[str, int]
    epochs: int
    steps: int
    device: str
    precision: str


class TaskStudy(Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    urqa_version: str = VERSION
    # Whose published numbers stand beside ours.
    dataset: Literal["2wiki", "hotpotqa-small"]
    # Those of the fourth setting's first run.
    settings: Settings
    # The seeds of the debiased sets.
    seeds: list[int]
    trainings: list[Training]
    # The paper's three, then the three parts of the fifth setting's aim, then the aim as a whole.
    findings: list[Claim]
    tests: list[Contrast]
    rows: list[TableRow]
    # Tables that this study cannot fill, each with the reason.
    unavailable: dict[int, str]
    notes: list[str]

    def figure(self, table: int, split: str, setting: str, measure: str, *, part: str = "") -> Figure:
        """One cell, as in `figure(3, "add2", "ans", "em_drop")`."""
        rows = {(row.table, row.split, row.part, row.setting): row for row in self.rows}
        return rows[table, split, part, setting].figures[measure]
