"""Labels that follow a chain's hops."""

from collections.abc import Mapping

from msgspec.structs import replace

from urqa.core.chain import Chain, Link
from urqa.core.record import Record
from urqa.text.names import distinct


def asking(record: Record, chain: Chain, link: Link) -> Record:
    """The record with a checked hop for its question. Every label describes the new question."""
    ids, answer = link.ids, link.value
    inherited = record.answer_aliases if answer == record.answer else None
    steps = record.hops if chain.source == "steps" else None
    return replace(
        record,
        question=link.question,
        answer=answer,
        answer_aliases=distinct([link.spelt, *link.aliases, *(inherited or ())], answer),
        facts=[link.fact] if link.fact else [],
        evidences=[link.triple] if chain.source == "triples" else None,
        hops=steps
        and [
            replace(
                steps[link.index], question=link.question, answer=answer, paragraph=link.fact and link.fact.paragraph
            )
        ],
        derivation=None,
        answer_id=ids[2] if ids and ids[2].startswith("Q") else None,
        evidences_id=None if record.evidences_id is None else [ids] if ids else [],
        entity_ids=None if record.entity_ids is None else ids[0] if ids else "",
        repaired_from=link.repaired_from,
        model_written=link.model_written or None,
    )


def with_values(record: Record, values: Mapping[int, str]) -> Record:
    """The record with other values for the hops of these numbers, whose text has changed already."""
    triples = record.evidences and [(*old[:2], values.get(at, old[2])) for at, old in enumerate(record.evidences)]
    return replace(record, evidences=triples)
