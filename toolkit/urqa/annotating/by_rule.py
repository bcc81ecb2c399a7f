"""What the rules verify by themselves. No request is spent on that."""

from msgspec.structs import replace

from urqa.chains.casting import cast_of
from urqa.chains.comparisons.questions import compares
from urqa.chains.sources import chain_of, unfit_to_rewrite
from urqa.chains.verify import verified
from urqa.core.annotation import AnnotatedHop, Annotation
from urqa.core.chain import Link
from urqa.core.record import Record
from urqa.core.split import NO_GOLD_PARAGRAPH, Skip
from urqa.splits.adversarial import adversarial_split

ENOUGH = "the rules verify all of it"


def why_not_to_ask(record: Record) -> str | None:
    if skip := unfit_to_rewrite(record):
        return skip.reason
    if record.lacks_gold or not record.paragraphs:
        return NO_GOLD_PARAGRAPH
    hops = _hops(record)
    has_cast = bool(hops) and all(hops) and (compares(record) or not isinstance(cast_of(record), Skip))
    return ENOUGH if has_cast and _is_rewritten(record) else None


def with_rules(record: Record, annotation: Annotation) -> Annotation:
    """The rules' own hops in place of the model's, and no inversion where they have one."""
    ours, hops = _hops(record), annotation.hops
    if len(ours) == len(hops):
        hops = [own or hop for own, hop in zip(ours, hops, strict=True)]
    return replace(
        annotation,
        hops=hops,
        inversion=None if annotation.inversion and _is_rewritten(record) else annotation.inversion,
    )


def _is_rewritten(record: Record) -> bool:
    return not isinstance(adversarial_split().make(record, 0), Skip)


def _hops(record: Record) -> list[AnnotatedHop | None]:
    chain = chain_of(record)
    return [_hop(verified(record, chain, link.index)) for link in chain.links] if chain else []


def _hop(link: Link | Skip) -> AnnotatedHop | None:
    if isinstance(link, Skip) or link.doubt or not link.fact:
        return None
    return AnnotatedHop(
        question=link.question,
        answer=link.spelt,
        aliases=link.aliases,
        paragraph=link.fact.paragraph,
        sentence=link.fact.sentence,
        after=link.after,
        doubt=None,
    )
