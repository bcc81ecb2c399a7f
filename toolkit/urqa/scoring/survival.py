"""What the score of `rivals-cut` is set beside: the same records uncut, and the originals without their first hop."""

from math import nan

import numpy as np

from urqa.core.split import Declaration
from urqa.scoring.sheet import Column, Sheet
from urqa.splits.registry import seeded_name, split_family


class Uncut:
    """The EM of the earlier splits that a cut is compared with."""

    def __init__(self) -> None:
        # By split, then by question, answer and number of rivals, which tell splits built with other options apart.
        self._whole: dict[str, dict[tuple[str, str | None, int | None], float]] = {}
        # By source question and the title that was dropped. NaN where two of its paragraphs have that title.
        self._dropped: dict[tuple[str, str | None], float] = {}

    def see(self, name: str, sheet: Sheet, declared: Declaration | None) -> None:
        measure = declared.measure if declared and sheet.right in sheet.scores else None
        scored = zip(sheet.labels, sheet.scores[sheet.right].tolist(), strict=True) if measure else ()
        if measure == "rival-answer":
            self._whole[name] = {(label.question, label.answer, label.rivals): em for label, em in scored}
        elif measure == "still-answered":
            for label, em in scored:
                key = label.source_key, label.dropped
                self._dropped[key] = nan if key in self._dropped else em

    def columns(self, name: str, sheet: Sheet, cut_from: str) -> tuple[Column, Column]:
        """For each record of the cut split `name`: its EM uncut, and its original's EM without the first hop."""
        whole = self._whole.get(seeded_name(cut_from, split_family(name)[1]), {})
        return (
            np.array([whole.get((label.question, label.answer, label.rivals), nan) for label in sheet.labels]),
            np.array([self._dropped.get((label.source_key, label.dropped), nan) for label in sheet.labels]),
        )
