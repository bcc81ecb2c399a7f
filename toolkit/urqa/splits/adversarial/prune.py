"""Pruning: a bridge question is cut back to its first hop."""

from msgspec.structs import replace

from urqa.chains.sources import askable_chain
from urqa.chains.verify import verified
from urqa.core.record import Record
from urqa.core.split import Skip
from urqa.edit.hops import asking


def prune(record: Record) -> Record | Skip:
    """The first hop of a bridge question, under the source's id. It may be unverified, and then says why."""
    if record.is_comparison:
        return Skip("not a bridge question")
    chain = askable_chain(record)
    if isinstance(chain, Skip):
        return chain
    if len(chain.links) < 2:
        return Skip("only one hop")
    link = verified(record, chain, 0)
    if isinstance(link, Skip):
        return link
    return replace(asking(record, chain, link), rule="prune", verified=not link.doubt, unverified_reason=link.doubt)
