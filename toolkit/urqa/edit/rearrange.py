"""Keeping, dropping and reordering a record's paragraphs, with the labels following."""

from collections.abc import Sequence

from msgspec.structs import replace

from urqa.chains.sources import lacks_support
from urqa.core.record import Fact, Record
from urqa.core.split import NO_ANSWER, UNANSWERABLE, Skip


def with_paragraphs(record: Record, positions: Sequence[int]) -> Record:
    """The record with just these paragraphs, in this order. Facts in the others go; triples stay, being still true."""
    moved: dict[int | None, int] = {old: new for new, old in enumerate(positions)}
    paragraphs = [record.paragraphs[position] for position in positions]
    titles, annotation = {paragraph.title for paragraph in paragraphs}, record.annotation
    return replace(
        record,
        paragraphs=paragraphs,
        facts=record.facts
        and [Fact(f.title, f.sentence, moved[f.paragraph]) for f in record.facts if f.paragraph in moved],
        derivation=record.derivation and [step for step in record.derivation if step.title in titles],
        hops=record.hops and [replace(hop, paragraph=moved.get(hop.paragraph)) for hop in record.hops],
        annotation=annotation
        and replace(annotation, hops=[replace(hop, paragraph=moved.get(hop.paragraph)) for hop in annotation.hops]),
    )


def gold_copies(record: Record) -> list[list[int]] | Skip:
    """For each gold paragraph, in context order, its position and those of its exact copies.

    A Skip where the gold paragraphs are not known for sure.
    """
    if record.answerable is False:
        return Skip(UNANSWERABLE)
    if skip := lacks_support(record):
        return skip
    if not record.labelled:
        return Skip(NO_ANSWER)
    groups: list[list[int]] = []
    titles = [paragraph.title for paragraph in record.paragraphs]
    for position in sorted(record.gold):
        gold = record.paragraphs[position]
        if titles.count(gold.title) == 1:
            groups.append([position])
            continue
        namesakes = [at for at, title in enumerate(titles) if title == gold.title]
        copies = [at for at in namesakes if record.paragraphs[at].sentences == gold.sentences]
        if record.by_title and copies != namesakes:
            return Skip("different paragraphs share a gold title", gold.title)
        if copies not in groups:
            groups.append(copies)
    return groups
