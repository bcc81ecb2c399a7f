"""Every audit of one split."""

from collections.abc import Sequence

from msgspec import Struct

from urqa.audits.overlap import WordOverlap, audit_overlap
from urqa.audits.position import Position, audit_position, first_sentence_keys
from urqa.record import Record


class SplitAudit(Struct, frozen=True, kw_only=True):
    name: str
    n: int
    position: Position
    word_overlap: WordOverlap
    notes: list[str]


def audit_records(records: Sequence[Record], name: str) -> SplitAudit:
    return SplitAudit(
        name=name, n=len(records), position=audit_position(records), word_overlap=audit_overlap(records), notes=[]
    )


def flagged_keys(records: Sequence[Record]) -> dict[str, list[str]]:
    overlap = audit_overlap(records)
    found = {"position": first_sentence_keys(records), "word_overlap": overlap.ids if overlap.bridge else None}
    return {name: keys for name, keys in found.items() if keys is not None}
