"""Every hop as a question of its own, to see whether a right answer rests on right steps."""

from msgspec.structs import replace

from urqa.core.record import Record
from urqa.core.split import Skip, Split


def sub_questions(record: Record, seed: int = 0) -> list[Record] | Skip:
    """One record for each hop that could be verified. `extra` says which hop it is, of how many."""
    # Imported here, since every command loads every split's declaration.
    from urqa.chains.sources import check_hop, count_hops, hop_record

    count = count_hops(record)
    if isinstance(count, Skip):
        return count
    asked, doubts = [], []
    for number in range(1, count + 1):
        hop = check_hop(record, number - 1)
        if isinstance(hop, Skip) or hop.doubt:
            doubts.append(f"hop {number}: {hop.reason if isinstance(hop, Skip) else hop.doubt}")
            continue
        alone = hop_record(record, hop)
        extra = alone.extra | {"hop": number, "hops": count}
        asked.append(replace(alone, id=f"{record.id}_hop{number}", source_id=record.id, extra=extra))
    return asked or Skip("no hop could be verified", "; ".join(doubts))


SPLITS = [
    Split(
        name="sub-questions",
        kind="probe",
        when="each hop is asked on its own",
        make=sub_questions,
        keeps=("context", "answerable"),
        measure="hop-consistency",
    )
]
