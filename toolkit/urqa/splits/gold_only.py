"""No distractors: what a system scores when retrieval is perfect."""

from urqa.core.record import Record
from urqa.core.split import Skip, Split
from urqa.edit.rearrange import gold_copies, with_paragraphs


def keep_gold(record: Record, seed: int) -> list[Record] | Skip:
    gold = gold_copies(record)
    return gold if isinstance(gold, Skip) else [with_paragraphs(record, sorted(record.gold))]


SPLITS = [
    Split(
        name="gold-only",
        kind="probe",
        when="the distractor paragraphs are removed",
        make=keep_gold,
        keeps=("question", "answer", "support", "evidence", "paragraphs", "answerable"),
        workers="if idle",
    )
]
