"""Counterfactual records: the context is changed so that the answer which Wikipedia gives is wrong."""

from urqa.chains.comparisons.verdict import check_comparison
from urqa.chains.sources import unfit_to_rewrite
from urqa.core.record import Record
from urqa.core.split import NO_FACTS, NO_GOLD_PARAGRAPH, Skip
from urqa.edit.draft import Unsafe
from urqa.splits.counterfactual.bridges import rename
from urqa.splits.counterfactual.comparisons import flip


def counterfactual(record: Record, seed: int) -> Record | Skip:
    """The record with invented values, under the source's id."""
    if skip := unfit_to_rewrite(record):
        return skip
    if not record.facts:
        return Skip(NO_FACTS)
    if record.lacks_gold:
        return Skip(NO_GOLD_PARAGRAPH)
    try:
        compares = record.is_comparison or (record.type is None and check_comparison(record))
        return (flip if compares else rename)(record, seed)
    except Unsafe as unsafe:
        return Skip(*unsafe.args)
