"""A model's hops where the rules have none. What the rules verify stands."""

from msgspec.structs import replace

from urqa.chains.sources import NO_CHAIN, askable_chain
from urqa.chains.verify import verified
from urqa.core.annotation import AnnotatedHop
from urqa.core.chain import Chain, Link
from urqa.core.record import Fact, Record
from urqa.core.split import Skip
from urqa.text.names import distinct


def best_chain(record: Record) -> Chain | Skip:
    """The chain of the record's own labels, or else that of its annotation."""
    chain, annotation = askable_chain(record), record.annotation
    if annotation is None or not isinstance(chain, Skip) or chain.reason != NO_CHAIN:
        return chain
    return annotated_chain(record) if annotation.hops else Skip(annotation.skipped or NO_CHAIN)


def annotated_chain(record: Record) -> Chain:
    hops = record.annotation.hops if record.annotation else []
    links = [Link(index=index, value=hop.answer, fact=None, after=hop.after) for index, hop in enumerate(hops)]
    return Chain("annotation", [_as_written(record, link, hop) for link, hop in zip(links, hops, strict=True)])


def checked(record: Record, chain: Chain, index: int) -> Link | Skip:
    """As `verified`, with the annotation's question for a hop that only the annotation verifies."""
    if chain.source == "annotation":
        return chain.links[index]
    hop, written = verified(record, chain, index), record.annotation.hops if record.annotation else []
    if (isinstance(hop, Skip) or hop.doubt) and len(written) == len(chain.links) and not written[index].doubt:
        return _as_written(record, chain.links[index], written[index])
    return hop


def _as_written(record: Record, link: Link, hop: AnnotatedHop) -> Link:
    at = hop.paragraph
    return replace(
        link,
        question=hop.question,
        spelt=hop.answer,
        aliases=distinct(hop.aliases, hop.answer),
        fact=None if at is None else Fact(record.paragraphs[at].title, hop.sentence, at),
        stated=not hop.doubt,
        doubt=hop.doubt,
        model_written=True,
    )
