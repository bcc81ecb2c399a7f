"""One record from the copies of a chain and the distractors that there is still room for."""

from msgspec.structs import replace

from urqa.core.record import Paragraph, Record
from urqa.core.seeded import shuffled
from urqa.core.split import Skip, Unsafe
from urqa.edit.rearrange import with_paragraphs
from urqa.splits.prepared import once_per_record
from urqa.splits.rivals.copies import Copier, copier
from urqa.text.tokens import unescape


def with_rivals(record: Record, seed: int, rivals: int, *, cut: bool) -> Record | Skip:
    """The first copy is the true one. With `cut`, the record lacks the first hops and is otherwise the same."""
    if isinstance(prepared := _prepared(record, rivals + 1), Skip):
        return prepared
    chain, distractors = prepared
    try:
        true, *others = copies = chain.copies(seed)
    except Unsafe as unsafe:
        return unsafe.skip
    paragraphs, size = [paragraph for copy in copies for paragraph in copy.paragraphs], len(true.paragraphs)
    if record.by_title and len({paragraph.title for paragraph in paragraphs}) < len(paragraphs):
        return Skip("the copies would share a title")
    gone = {at for at in range(len(paragraphs)) if cut and at % size in chain.first}
    paragraphs += distractors[: max(len(record.paragraphs) - len(paragraphs), 0)]
    order = [at for at in shuffled(range(len(paragraphs)), seed, f"rivals/{record.id}/order") if at not in gone]
    whole = replace(
        true,
        paragraphs=list(map(_unnumbered, paragraphs)),
        old_answer=record.answer,
        rival_answers=[copy.answer or "" for copy in others],
        rival_aliases=[alias for copy in others for alias in copy.answer_aliases or ()] or None,
        dropped=record.paragraphs[chain.source_first].title if cut else None,
    )
    made = with_paragraphs(whole, order)
    # Where whole paragraphs are labelled, a file gives their facts in the context's order.
    return (
        made if made.segmented else replace(made, facts=sorted(made.facts or (), key=lambda fact: fact.paragraph or 0))
    )


@once_per_record
def _prepared(record: Record, count: int) -> tuple[Copier, list[Paragraph]]:
    chain = copier(record, count)
    gold = {record.paragraphs[at].title for at in record.gold} if record.by_title else set()
    others = (each for at, each in enumerate(record.paragraphs) if at not in record.gold and each.title not in gold)
    texts = ((each, unescape(" ".join([each.title, *each.sentences]))) for each in others)
    return chain, [each for each, text in texts if not any(name in text for name in chain.old_names)]


def _unnumbered(paragraph: Paragraph) -> Paragraph:
    """Without its other keys, such as MuSiQue's number, which would be the same in every copy."""
    return Paragraph(paragraph.title, paragraph.sentences) if paragraph.extra else paragraph
