"""The paper's own numbers."""

import csv
from math import nan

from urqa.runtime import RESOURCES, read_lines

# A row's table, split, part and setting.
Key = tuple[int, str, str, str]


class Published:
    """One dataset's rows. `score` and `drop` mirror those of `Estimates`, so that one formula serves for both."""

    def __init__(self, dataset: str, names: dict[str, str]) -> None:
        """`names` gives the suite's name for those of the paper's splits that have another one there."""
        self.rows: dict[Key, dict[str, float]] = {}
        for row in csv.DictReader(read_lines(RESOURCES / "published" / "tasks.csv")):
            table, split, part, setting = (row.pop(column) for column in ("table", "split", "part", "setting"))
            if row.pop("dataset") == dataset:
                figures = {measure: float(text) for measure, text in row.items() if text}
                self.rows[int(table), names.get(split, split), part, setting] = figures

    def score(self, setting: str, split: str, metric: str) -> float:
        return self._find(setting, split, metric)

    def drop(self, setting: str, split: str, metric: str) -> float:
        return self._find(setting, split, f"{metric}_drop")

    def _find(self, setting: str, split: str, measure: str) -> float:
        keys = [(2, split, "answer", setting), *((table, split, "", setting) for table in (3, 4, 5))]
        return next((self.rows[key][measure] for key in keys if measure in self.rows.get(key, ())), nan)
