"""Counterfactual records: the context is changed so that the answer which Wikipedia gives is wrong."""

from urqa.chains.comparisons.questions import compares
from urqa.chains.sources import lacks_support, unfit_to_rewrite
from urqa.core.record import Record
from urqa.core.split import Skip, Unsafe
from urqa.splits.counterfactual.bridges import rename
from urqa.splits.counterfactual.comparisons import flip


def counterfactual(record: Record, seed: int) -> Record | Skip:
    """The record with invented values, under the source's id."""
    if skip := unfit_to_rewrite(record) or lacks_support(record):
        return skip
    try:
        return (flip if compares(record) else rename)(record, seed)
    except Unsafe as unsafe:
        return unsafe.skip
