"""Every audit of one split, and a note on each thing that its records do not allow."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from urqa.audits.common import Counts
from urqa.audits.comparisons import read_comparison
from urqa.audits.entity_type import (
    EntityType,
    Finder,
    count_entity_type,
    entity_type_of,
    mentions_by_rule,
    mentions_by_tagger,
)
from urqa.audits.labels import LabelHealth, count_labels, label_health_of
from urqa.audits.overlap import WordOverlap, count_overlap, overlap_of
from urqa.audits.position import Position, count_position, position_of
from urqa.audits.priors import AnswerPriors, count_priors, priors_of
from urqa.audits.retrieval import QuestionSample, RetrievalShortcut
from urqa.audits.rivals import Picks, count_rivals, picks_of
from urqa.core.record import Record
from urqa.formats.feed import Feed
from urqa.formats.health import hint_at_columns
from urqa.formats.records import Source
from urqa.runtime.memory import collector_paused

if TYPE_CHECKING:
    from urqa.text.taggers import Tagger

SHORTCUTS = ("position", "word_overlap", "entity_type")
AUDITS = (*SHORTCUTS, "answer_prior", "label_health")

# What a record may lack, with what that means for the audits.
_GAPS: dict[str, Callable[[Record], object]] = {
    "no answer, so no audit of answers covers them": lambda record: not record.labelled,
    "no paragraphs, so only their answers' priors and evidence are audited": lambda record: (
        record.labelled and not record.paragraphs
    ),
    "no supporting facts, so word overlap and the gold paragraphs are not audited": lambda record: (
        record.paragraphs and not record.facts
    ),
    "a gold paragraph missing, as in a fullwiki file, so their shortcuts are undercounted": lambda record: (
        record.labelled and record.paragraphs and record.lacks_gold
    ),
    "no sentence boundaries, so position is not audited and the word-overlap window stays in the "
    "paragraph": lambda record: record.labelled and record.paragraphs and not record.segmented,
    "no question type, so those that are yes/no or offer their answer count as comparisons": lambda record: (
        record.labelled and not record.type
    ),
    "no evidence, so only dates in their supporting sentences can contradict an answer": lambda record: (
        record.labelled and not (record.evidences or record.hops)
    ),
    "no answer in their context by design, so no audit of answers covers them": lambda record: (
        record.labelled and record.answerable is False
    ),
}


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
    # For records that have rivals.
    rivals: Picks = Picks()
    # Not for a suite's derived splits.
    retrieval: RetrievalShortcut = RetrievalShortcut()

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
def audit_records(source: Source, name: str, *, tagger: "Tagger | None" = None, pool: bool = True) -> SplitAudit:
    """Without `pool`, the retrieval shortcut is not measured."""
    feed, counts, sample = Feed(source), Counts(), QuestionSample()
    if pool:
        hint_at_columns(name, feed.head)
    # A tagger may hold a GPU or threads, which a forked process cannot use.
    processes = 0 if tagger else feed.processes()
    find = mentions_by_tagger(tagger) if tagger else mentions_by_rule
    waiting: deque[Callable[[], Counts]] = deque()
    with feed.workers(partial(count_records, find=find), processes) as start:
        for batch in feed.batches(f"Auditing {name}".strip()):
            waiting.append(start(batch))
            sample.see(batch if pool else ())
            if len(waiting) > 4 * processes:
                counts.update(waiting.popleft()())
        for result in waiting:
            counts.update(result())
    return replace(split_audit(counts, name), retrieval=sample.shortcut())


def flagged_keys(records: Iterable[Record]) -> dict[str, list[str]]:
    return audit_records(records, "", pool=False).flagged


def count_records(records: Sequence[Record], find: Finder = mentions_by_rule) -> Counts:
    counts = Counts()
    for record in records:
        comparison = read_comparison(record)
        count_position(record, counts)
        count_overlap(record, counts)
        count_entity_type(record, counts, find)
        count_rivals(record, counts)
        count_priors(record, counts, comparison)
        count_labels(record, counts, comparison)
    counts.numbers["records",] = len(records)
    counts.numbers["with sentences",] = sum(record.segmented and bool(record.paragraphs) for record in records)
    counts.numbers.update({("gap", gap): sum(map(bool, map(lacks, records))) for gap, lacks in _GAPS.items()})
    return counts


def split_audit(counts: Counts, name: str) -> SplitAudit:
    total, position = counts.numbers["records",], position_of(counts)
    notes = [f"{count:,} of {total:,} records have {gap}." for (gap,), count in counts.under("gap").items() if count]
    if position.basis == "answer sentences":
        notes.append(
            "No supporting sentences are labelled, so position is that of the sentence which holds the answer, in the "
            f"{position.checked:,} of {total:,} questions that have exactly one. It says nothing of the other hops."
        )
    elif 0 < position.checked < total:
        notes.append(f"Position covers the {position.checked:,} of {total:,} questions with supporting sentences.")
    elif not position.checked and counts.numbers["with sentences",]:
        notes.append("Position is not audited: no question has a supporting sentence, or just one with its answer.")
    if position.facts and position.position_only is None:
        notes.append("Too few gold paragraphs are in the context to cross-validate the position-only predictor.")
    return SplitAudit(
        name=name,
        n=total,
        position=position,
        word_overlap=overlap_of(counts),
        entity_type=entity_type_of(counts),
        answer_priors=priors_of(counts),
        label_health=label_health_of(counts),
        notes=notes,
        rivals=picks_of(counts),
    )


def _present(**keys: list[str] | None) -> dict[str, list[str]]:
    return {audit: found for audit, found in keys.items() if found is not None}
