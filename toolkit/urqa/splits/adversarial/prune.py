"""Pruning: a bridge question is cut back to its first hop."""

from msgspec.structs import replace

from urqa.chains.annotated import best_chain, checked
from urqa.core.chain import Chain, Link
from urqa.core.record import Record
from urqa.core.split import Skip
from urqa.edit.hops import asking


def prune(record: Record) -> Record | Skip:
    """The first hop of a bridge question, under the source's id. It may be unverified, and then says why."""
    chain = best_chain(record)
    if isinstance(chain, Skip):
        return chain
    if len(chain.links) < 2:
        return Skip("only one hop")
    link = _first_hop(record, chain)
    if isinstance(link, Skip):
        return link
    return replace(asking(record, chain, link), rule="prune", verified=not link.doubt, unverified_reason=link.doubt)


def _first_hop(record: Record, chain: Chain) -> Link | Skip:
    """Without an annotation, the very first. With one, the first that is verified and has another answer.

    Where the first hop finds the answer and the next only confirms it, that is the second: 'Who starred in Vel and was
    born in 1950?' gives 'When was Ada Lorn born?'.
    """
    if record.annotation is None or not record.annotation.hops:
        return checked(record, chain, 0)
    finding = {link.index for link in chain.links if record.answer in (link.value, *link.aliases)}
    others = [link for link in chain.links if link.index not in finding and finding.issuperset(link.after)]
    hops = [
        checked(record, chain, link.index)
        for link in (others if chain.source == "annotation" else [chain.links[0], *others])
    ]
    sound = (hop for hop in hops if isinstance(hop, Link) and not hop.doubt)
    return next(sound, hops[0] if hops else Skip("every hop has the question's own answer"))
