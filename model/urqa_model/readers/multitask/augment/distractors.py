"""More distractor paragraphs, whole and unchanged, from other training records."""

from collections.abc import Sequence

import bm25s
import numpy as np
from msgspec.structs import replace

from urqa.core import Paragraph, Record
from urqa.edit import with_paragraphs
from urqa.text import has_words, words
from urqa_model.readers.multitask.augment.dice import Dice

# Of 200 examples, most get none, and one gets enough to fill much of the encoder.
_AT_MOST = [0] * 171 + [2] * 24 + [8] * 4 + [32]
# As in MuSiQue.
_FULL_CONTEXT = 20


def with_distractors(record: Record, own: Sequence[Paragraph], others: Sequence[Record], dice: Dice) -> Record:
    """Insert paragraphs of the record's `own` full context, and of `others` when those run out.

    Labels then also fall at the positions that long inputs reach.
    """
    most = dice.pick(_AT_MOST)
    paragraphs, order = list(record.paragraphs), list(range(len(record.paragraphs)))
    for _ in range(most and most - dice.below(most // 2 + 1)):
        titles = {paragraph.title for paragraph in paragraphs}
        unused = [each for each in own if each.title not in titles]
        if unused := unused or [each for each in dice.pick(others).paragraphs if each.title not in titles]:
            order.insert(dice.below(len(order) + 1), len(paragraphs))
            paragraphs.append(dice.pick(unused))
    return with_paragraphs(replace(record, paragraphs=paragraphs), order)


def with_full_contexts(records: Sequence[Record]) -> list[Record]:
    """A record of gold paragraphs alone teaches no selection. It gets other paragraphs that match its question."""
    bare = [
        at
        for at, record in enumerate(records)
        if 0 < len(record.gold) == len(record.paragraphs) and words(record.question)
    ]
    filled = list(records)
    if not bare:
        return filled
    paragraphs = list({each.text: each for record in records for each in record.paragraphs}.values())
    index = bm25s.BM25()
    index.index([words(f"{each.title} {each.text}") for each in paragraphs], show_progress=False)
    for at in bare:
        record = records[at]
        scores = index.get_scores(words(record.question))
        ranked = (paragraphs[place] for place in np.argsort(-scores, kind="stable")[: 3 * _FULL_CONTEXT])
        # Where sentences are numbered, a fact names its paragraph by the title.
        taken = {each.title if record.segmented else each.text for each in record.paragraphs}
        others = [
            each if record.segmented else Paragraph(each.title, [each.text])
            for each in ranked
            if taken.isdisjoint((each.title, each.text)) and not has_words(record.answer or "", each.text)
        ]
        filled[at] = replace(record, paragraphs=[*record.paragraphs, *others[: max(_FULL_CONTEXT - len(taken), 0)]])
    return filled
