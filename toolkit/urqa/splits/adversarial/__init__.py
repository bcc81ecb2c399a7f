"""At most one rewritten question per source question: comparisons are inverted and bridge questions pruned."""

from functools import partial

from urqa.core.record import Record
from urqa.core.split import Skip, Split


def adversarial_split(*, unverified: bool = False) -> Split:
    """The split. `unverified` also keeps the rewrites that could not be verified, marked `verified: false`."""
    return Split(
        name="adversarial",
        kind="adversarial",
        when="comparisons are inverted and bridge questions are cut to their first hop",
        make=partial(_make, unverified=unverified),
        keeps=("context", "answerable"),
        settings=lambda: {"unverified": unverified},
    )


def _make(record: Record, seed: int, *, unverified: bool) -> list[Record] | Skip:
    result = _rewrite(record)
    if isinstance(result, Skip):
        return result
    if result.verified or unverified:
        return [result]
    return Skip(result.unverified_reason or "", result.unverified_detail or "")


def _rewrite(record: Record) -> Record | Skip:
    # Imported here because every command loads this module, and these compile many patterns.
    from urqa.chains.comparisons.questions import compares
    from urqa.chains.sources import unfit_to_rewrite
    from urqa.splits.adversarial.invert import NOT_A_COMPARISON, as_annotated, invert
    from urqa.splits.adversarial.prune import prune

    if skip := unfit_to_rewrite(record):
        return skip
    if compares(record):
        inverted = invert(record)
        return inverted if isinstance(inverted, Record) and inverted.verified else as_annotated(record, inverted)
    return as_annotated(record, NOT_A_COMPARISON) if record.annotation and record.annotation.compares else prune(record)


SPLITS = (adversarial_split(),)
