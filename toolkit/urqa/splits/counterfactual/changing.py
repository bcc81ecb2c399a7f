"""Counterfactual records: the context is changed so that the answer which Wikipedia gives is wrong."""

from urqa.chains.comparisons.verdict import check_comparison
from urqa.core.record import LONGEST_QUESTION, Record
from urqa.core.split import LONG_QUESTION, NO_ANSWER, NO_FACTS, NO_GOLD_PARAGRAPH, UNANSWERABLE, Skip
from urqa.datasets.registry import DATASETS
from urqa.edit.draft import Unsafe
from urqa.splits.counterfactual.bridges import rename_chain, rename_triples
from urqa.splits.counterfactual.comparisons import flip


def counterfactual(record: Record, seed: int) -> Record | Skip:
    """The record with invented values, under the source's id. `extra` holds `old_answer` and `old_aliases`."""
    if not record.labelled:
        return Skip(NO_ANSWER)
    if len(record.question) > LONGEST_QUESTION:
        return Skip(LONG_QUESTION)
    if record.answerable is False:
        return Skip(UNANSWERABLE)
    if not record.facts:
        return Skip(NO_FACTS)
    if record.lacks_gold:
        return Skip(NO_GOLD_PARAGRAPH)
    try:
        if record.is_comparison or (record.type is None and check_comparison(record)):
            return flip(record, seed)
        return rename_triples(record, seed) if DATASETS[record.dataset].chains_triples else rename_chain(record, seed)
    except Unsafe as unsafe:
        return Skip(*unsafe.args)
