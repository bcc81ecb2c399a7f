"""No paragraphs: what a system answers from memory or by guessing."""

from urqa.core.record import Record
from urqa.core.split import UNANSWERABLE, Skip, Split
from urqa.edit.rearrange import with_paragraphs


def close_book(record: Record, seed: int) -> list[Record] | Skip:
    # An unanswerable question differs from its twin only by its paragraphs.
    return Skip(UNANSWERABLE) if record.answerable is False else [with_paragraphs(record, [])]


SPLITS = [
    Split(
        name="closed-book",
        kind="probe",
        when="every paragraph is removed",
        make=close_book,
        keeps=("question", "answer", "evidence", "paragraphs"),
        workers="if idle",
        tasks=("answer",),
        drop="good",
        beside_chance=True,
    )
]
