"""What a run would cost, and what it could show, before anything is sent."""

from collections import Counter
from typing import Any

import numpy as np
from msgspec import Struct

from urqa.runtime import StrPath
from urqa.scoring import difference_interval
from urqa.splits import split_family
from urqa_model.evaluation.systems import System
from urqa_model.evaluation.work import Work, pending_inputs

# The share of answers that is assumed to flip each way by chance, beside those that a split costs.
NOISE = 0.05


class PlannedSplit(Struct, kw_only=True):
    """A split with its seeds together."""

    name: str
    questions: int
    # Still to be sent, and about how many tokens their prompts have.
    requests: int
    tokens: int
    # In points of answer EM. None for the original, and where no drop could be told from none.
    smallest_drop: float | None


class RunPlan(Struct, kw_only=True):
    splits: list[PlannedSplit]
    requests: int
    tokens: int
    # Predictions that the run or the cache holds already.
    stored: int


def plan(source: StrPath, model: System = None, *, out: StrPath | None = None, **choices: Any) -> RunPlan:
    """What `evaluate` would ask with the same arguments, such as `budget` and `splits`. Nothing is sent or written."""
    work = Work(source, model, **choices)
    journal = work.journal(out)
    stored, seen = set(journal.predictions), set[str]()
    questions: dict[str, set[str]] = {}
    requests, tokens = Counter[str](), Counter[str]()
    for split in work:
        family = split_family(split.name)[0]
        pending = pending_inputs([split], work.reader, journal, stored)
        bill = work.reader.bill(record for input, record in pending.items() if input not in seen)
        seen.update(split.inputs.values())
        questions.setdefault(family, set()).update(record.source_key for record in split.shown.values())
        requests[family] += bill.requests
        tokens[family] += bill.tokens
    splits = [
        PlannedSplit(
            name=name,
            questions=len(own),
            requests=requests[name],
            tokens=tokens[name],
            smallest_drop=smallest_drop(len(own)) if at else None,
        )
        for at, (name, own) in enumerate(questions.items())
    ]
    return RunPlan(splits=splits, requests=requests.total(), tokens=tokens.total(), stored=len(seen) - requests.total())


def smallest_drop(pairs: int) -> float | None:
    """The least fall, in points, whose 95% interval would exclude zero."""
    noise = round(NOISE * pairs)
    for lost in range(1, pairs - 2 * noise + 1):
        gaps = np.zeros(pairs)
        gaps[: noise + lost], gaps[pairs - noise :] = 1, -1
        if difference_interval(gaps, np.ones(pairs))[0] > 0:
            return 100 * lost / pairs
    return None
