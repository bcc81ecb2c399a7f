from .intervals import (
    IMAGINED_FOR_DIFFERENCE,
    Array,
    Interval,
    difference_interval,
    rounded,
    share_interval,
    small_sample_factor,
)
from .locations import portable_settings
from .runs import read_run
from .scorer import NO_LABELS, Scorer, Usage

__all__ = [
    "IMAGINED_FOR_DIFFERENCE",
    "NO_LABELS",
    "Array",
    "Interval",
    "Scorer",
    "Usage",
    "difference_interval",
    "portable_settings",
    "read_run",
    "rounded",
    "share_interval",
    "small_sample_factor",
]
