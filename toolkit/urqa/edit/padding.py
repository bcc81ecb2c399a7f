"""Adding sentences to paragraphs, with the labels following."""

from collections.abc import Sequence

from msgspec.structs import replace

from urqa.core.record import DerivationStep, Fact, Paragraph, Record, locate
from urqa.datasets.registry import DATASETS


def spacing(record: Record) -> str:
    """What stands before a sentence that is not its paragraph's first: a space in HotpotQA and in running text."""
    if not record.segmented:
        return " "
    seconds = [paragraph.sentences[1] for paragraph in record.paragraphs if len(paragraph.sentences) > 1]
    spaced = any(second.startswith(" ") for second in seconds) if seconds else DATASETS[record.dataset].spaces_sentences
    return " " if spaced else ""


def pad(record: Record, fronts: Sequence[Sequence[str]], backs: Sequence[Sequence[str]] | None = None) -> Record:
    """The record with `fronts[i]` before paragraph i and `backs[i]` after it, and each label still on its sentence."""
    backs = backs or [()] * len(fronts)
    space = spacing(record)
    paragraphs = []
    for paragraph, front, back in zip(record.paragraphs, fronts, backs, strict=True):
        own = paragraph.sentences
        if space and front and own and own[0][:1].strip():
            own = [space + own[0], *own[1:]]
        if space:
            front = [*front[:1], *[space + sentence for sentence in front[1:]]]
            back = [space + sentence for sentence in back]
        paragraphs.append(Paragraph(paragraph.title, [*front, *own, *back], paragraph.extra))

    def moved(position: int | None, sentence: int) -> int:
        # An index that pointed at no sentence must point at none afterwards.
        if position is None or sentence < 0:
            return sentence
        past_the_end = sentence >= len(record.paragraphs[position].sentences)
        return sentence + len(fronts[position]) + (len(backs[position]) if past_the_end else 0)

    facts = record.facts and [
        fact if fact.sentence is None else Fact(fact.title, moved(fact.paragraph, fact.sentence), fact.paragraph)
        for fact in record.facts
    ]
    derivation = record.derivation and [
        DerivationStep(
            step.title, moved(locate(record.paragraphs, step.title, step.sentence), step.sentence), step.triple
        )
        for step in record.derivation
    ]
    return replace(record, paragraphs=paragraphs, facts=facts, derivation=derivation)
