"""Every hop as a question of its own, to see whether a right answer rests on right steps."""

from msgspec.structs import replace

from urqa.core.record import Record
from urqa.core.split import Skip, Split
from urqa.edit.hops import asking


def sub_questions(record: Record, seed: int = 0) -> list[Record] | Skip:
    """One record for each hop that could be verified."""
    # Imported here, since every command loads every split's declaration.
    from urqa.chains.annotated import best_chain, checked

    chain = best_chain(record)
    if isinstance(chain, Skip):
        return chain
    if len(chain.links) < 2 and chain.source == "annotation":
        return Skip("only one hop")
    asked, doubts = [], []
    for number in range(1, len(chain.links) + 1):
        link = checked(record, chain, number - 1)
        if isinstance(link, Skip) or link.doubt:
            doubts.append(f"hop {number}: {link.reason if isinstance(link, Skip) else link.doubt}")
            continue
        alone, id = asking(record, chain, link), f"{record.id}_hop{number}"
        asked.append(replace(alone, id=id, source_id=record.id, hop=number, hop_count=len(chain.links)))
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
