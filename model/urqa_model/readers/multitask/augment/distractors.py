"""More distractor paragraphs, whole and unchanged, so that labels also fall at the positions that long inputs reach."""

from collections.abc import Sequence

from msgspec.structs import replace

from urqa.core import Paragraph, Record
from urqa.edit import with_paragraphs
from urqa_model.readers.multitask.augment.dice import Dice

# Of 200 examples, most get none, and one gets enough to fill much of the encoder.
_AT_MOST = [0] * 171 + [2] * 24 + [8] * 4 + [32]


def with_distractors(record: Record, own: Sequence[Paragraph], others: Sequence[Record], dice: Dice) -> Record:
    """Insert paragraphs of the record's `own` full context, and of `others` when those run out."""
    most = dice.pick(_AT_MOST)
    paragraphs, order = list(record.paragraphs), list(range(len(record.paragraphs)))
    for _ in range(most and most - dice.below(most // 2 + 1)):
        titles = {paragraph.title for paragraph in paragraphs}
        unused = [each for each in own if each.title not in titles]
        if unused := unused or [each for each in dice.pick(others).paragraphs if each.title not in titles]:
            order.insert(dice.below(len(order) + 1), len(paragraphs))
            paragraphs.append(dice.pick(unused))
    return with_paragraphs(replace(record, paragraphs=paragraphs), order)
