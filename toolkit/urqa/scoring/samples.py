"""A run under a budget, in which each question has one seed, so that a family's seeds are the parts of one sample."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from urqa.results import SplitResult
from urqa.scoring.sheet import Column, Sheet, joined


class SeedPart(NamedTuple):
    result: SplitResult
    sheet: Sheet
    uncut: tuple[Column, Column] | None


@dataclass
class Sample:
    # The keys of original questions that are there only to pair with a split.
    pair_only: set[str]
    # By family.
    parts: dict[str, list[SeedPart]] = field(default_factory=dict)


def together(parts: Sequence[SeedPart]) -> tuple[Sheet, tuple[Column, Column] | None]:
    sheet, cuts = joined([part.sheet for part in parts]), [part.uncut for part in parts if part.uncut]
    if not cuts:
        return sheet, None
    return sheet, (np.concatenate([whole for whole, _ in cuts]), np.concatenate([dropped for _, dropped in cuts]))
