"""Upper limits on an audit's figures, for a dataset's own CI."""

from collections.abc import Mapping
from math import isfinite
from operator import attrgetter

from msgspec import Struct

from urqa.audits.summary import SplitAudit
from urqa.core.errors import UrqaError

_COUNTED = (
    "position",
    "word_overlap",
    "retrieval",
    "entity_type.gold",
    "entity_type.context",
    "label_health.answer_missing",
    "label_health.dangling_fact",
    "label_health.gold_missing",
    "label_health.contradicted",
    "label_health.shared",
)
# Each is a path into the JSON of a split.
FIGURES = (
    "position.first_sentence_share",
    "position.position_only",
    "position.above_chance",
    "answer_priors.yes.majority",
    "answer_priors.first_option.majority",
    *(f"{check}.{figure}" for check in _COUNTED for figure in ("share", "flagged")),
)


class Breach(Struct, frozen=True):
    """A figure over its limit. One that could not be measured (None) counts too, so that no check passes unseen."""

    split: str
    figure: str
    value: float | None
    limit: float


def check_limits(limits: Mapping[str, float]) -> None:
    for figure, limit in limits.items():
        if figure not in FIGURES:
            raise UrqaError(f"{figure!r} is not a figure that can have a limit. Choose from: {', '.join(FIGURES)}.")
        if not isfinite(limit):
            raise UrqaError(f"The limit of {figure} is {limit}. Give a finite number.")


def breaches(audit: SplitAudit, limits: Mapping[str, float]) -> list[Breach]:
    values = {figure: attrgetter(figure)(audit) for figure in limits}
    return [
        Breach(audit.name, figure, value, limits[figure])
        for figure, value in values.items()
        if value is None or value > limits[figure]
    ]
