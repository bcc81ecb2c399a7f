"""Every audit of one split, and a note on each thing that its records do not allow."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct

from urqa.audits.comparisons import read_comparisons
from urqa.audits.entity_type import EntityType, audit_entity_type
from urqa.audits.labels import LabelHealth, audit_labels
from urqa.audits.overlap import WordOverlap, audit_overlap
from urqa.audits.position import Position, audit_position
from urqa.audits.priors import AnswerPriors, audit_priors
from urqa.core.record import Record
from urqa.runtime.memory import collector_paused
from urqa.runtime.parallel import forked, usable_cores

if TYPE_CHECKING:
    from urqa.text.taggers import Tagger

SHORTCUTS = ("position", "word_overlap", "entity_type")
AUDITS = (*SHORTCUTS, "answer_prior", "label_health")

_RECORDS_FOR_TWO_CORES = 4000


class SplitAudit(Struct, frozen=True, kw_only=True):
    """Shares are percentages. A figure that the records do not allow is None, and `notes` says why."""

    name: str
    n: int
    # True for a suite's splits other than its original, which get a line in the tables but no details.
    derived: bool = False
    position: Position
    word_overlap: WordOverlap
    entity_type: EntityType
    answer_priors: AnswerPriors
    label_health: LabelHealth
    notes: list[str]

    @property
    def flagged(self) -> dict[str, list[str]]:
        """The `Record.key` of each flagged question, by audit. An audit that examined no question is absent."""
        priors = self.answer_priors
        return _present(
            position=None if self.position.flagged is None else self.position.ids,
            word_overlap=self.word_overlap.ids if self.word_overlap.bridge else None,
            entity_type=self.entity_type.gold.ids if self.entity_type.gold.checked else None,
            answer_prior=priors.yes.ids + priors.first_option.ids if priors.yes.n + priors.first_option.n else None,
            label_health=self.label_health.faulty,
        )


@collector_paused()
def audit_records(records: Sequence[Record], name: str, *, tagger: "Tagger | None" = None) -> SplitAudit:
    def shortcuts() -> tuple[Position, WordOverlap, EntityType]:
        return audit_position(records), audit_overlap(records), audit_entity_type(records, tagger)

    second_core = tagger is None and len(records) >= _RECORDS_FOR_TWO_CORES and usable_cores() > 1
    with forked(shortcuts, int(second_core)) as start:
        result = start()
        comparisons = read_comparisons(records)
        priors, labels = audit_priors(records, comparisons), audit_labels(records, comparisons)
        position, overlap, entity_type = result()
    return SplitAudit(
        name=name,
        n=len(records),
        position=position,
        word_overlap=overlap,
        entity_type=entity_type,
        answer_priors=priors,
        label_health=labels,
        notes=list(_notes(records, position)),
    )


def flagged_keys(records: Sequence[Record]) -> dict[str, list[str]]:
    return audit_records(records, "").flagged


def _present(**keys: list[str] | None) -> dict[str, list[str]]:
    return {audit: found for audit, found in keys.items() if found is not None}


def _notes(records: Sequence[Record], position: Position) -> Iterator[str]:
    labelled = [record for record in records if record.labelled]
    readable = [record for record in labelled if record.paragraphs]
    gaps = {
        "no answer, so no audit of answers covers them": len(records) - len(labelled),
        "no paragraphs, so only their answers' priors and evidence are audited": len(labelled) - len(readable),
        "no supporting facts, so position, word overlap and the gold paragraphs are not audited": sum(
            not record.facts for record in records if record.paragraphs
        ),
        "a gold paragraph missing, as in a fullwiki file, so their shortcuts are undercounted": sum(
            record.lacks_gold for record in readable
        ),
        "no sentence boundaries, so position is not audited and the word-overlap window stays in the paragraph": sum(
            not record.segmented for record in readable
        ),
        "no question type, so those that are yes/no or offer their answer count as comparisons": sum(
            not record.type for record in labelled
        ),
        "no evidence, so only dates in their supporting sentences can contradict an answer": sum(
            not (record.evidences or record.hops) for record in labelled
        ),
        "no answer in their context by design, so no audit of answers covers them": sum(
            record.answerable is False for record in labelled
        ),
    }
    for gap, count in gaps.items():
        if count:
            yield f"{count:,} of {len(records):,} records have {gap}."
    if position.facts and position.position_only is None:
        yield "Too few gold paragraphs are in the context to cross-validate the position-only predictor."
