"""One record for each gold paragraph removed, after DiRe (Trivedi et al. 2020): a right answer took a shortcut."""

from msgspec.structs import replace

from urqa.core.record import Record
from urqa.core.split import Skip, Split
from urqa.edit.rearrange import gold_copies, with_paragraphs


def drop_hops(record: Record, seed: int) -> list[Record] | Skip:
    gold = gold_copies(record)
    if isinstance(gold, Skip):
        return gold
    if len(gold) < 2:
        return Skip("there is one gold paragraph")
    return [
        replace(
            with_paragraphs(record, [at for at in range(len(record.paragraphs)) if at not in copies]),
            id=f"{record.id}_drop{number}",
            source_id=record.id,
            dropped=record.paragraphs[copies[0]].title,
        )
        for number, copies in enumerate(gold, 1)
    ]


SPLITS = [
    Split(
        name="drop-hop",
        kind="probe",
        when="one of the needed paragraphs is removed",
        make=drop_hops,
        keeps=("question", "answer", "evidence", "paragraphs"),
        workers="if idle",
        tasks=("answer",),
        drop="good",
        measure="still-answered",
        beside_chance=True,
    )
]
