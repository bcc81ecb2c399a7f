"""Pruning: a bridge question is cut back to its first hop."""

from msgspec.structs import replace

from urqa.chains.sources import check_hop, count_hops, hop_record
from urqa.core.record import Record
from urqa.core.split import Skip


def prune(record: Record) -> Record | Skip:
    """The first hop of a bridge question, under the source's id.

    A hop that can be asked but not verified comes back with `verified` false and `extra["unverified_reason"]`.
    """
    if record.is_comparison:
        return Skip("not a bridge question")
    hops = count_hops(record)
    if isinstance(hops, Skip):
        return hops
    if hops < 2:
        return Skip("only one hop")
    hop = check_hop(record, 0)
    if isinstance(hop, Skip):
        return hop
    pruned = hop_record(record, hop)
    extra = pruned.extra | {"unverified_reason": hop.doubt} if hop.doubt else pruned.extra
    return replace(pruned, rule="prune", verified=not hop.doubt, extra=extra)
