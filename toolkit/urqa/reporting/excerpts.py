"""What the page needs from the suites that the runs were scored on. No split is held whole."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from urqa.audits.position import Position, audit_position
from urqa.audits.summary import SplitAudit, audit_records
from urqa.core.errors import UrqaError
from urqa.core.record import Record
from urqa.formats.labels import data_hash
from urqa.formats.records import stream_records
from urqa.reporting.systems import System
from urqa.results import FamilyResult, SplitResult
from urqa.runtime.files import has_hash
from urqa.runtime.logs import track
from urqa.runtime.memory import collector_paused
from urqa.runtime.parallel import forked, processes_for
from urqa.scoring.locations import portable_message
from urqa.splits.registry import declaration
from urqa.suites.manifest import find_splits

_NOT_SHOWN = "The audit and the paragraphs that come from it are not shown."


@dataclass(frozen=True)
class Excerpt:
    position: Position
    # Only a run's first split is audited in full.
    audit: SplitAudit | None
    records: dict[str, Record]


@collector_paused()
def read_excerpts(systems: Sequence[System], wanted: Mapping[str, set[str]]) -> tuple[dict[str, Excerpt], list[str]]:
    """Excerpts by data hash, with the records whose keys `wanted` lists under that hash, and a note for each gap.

    They cover each run's first split, the first seed of every split but the probes, and what `wanted` names.
    """
    places: dict[str, list[tuple[System, SplitResult]]] = defaultdict(list)
    for system in systems:
        first_seeds = {family.splits[0] for family in system.results.families if not is_probe(family)}
        first_seeds |= {split.name for split in system.results.splits[:1]}
        for split in system.results.splits:
            if split.name in first_seeds or split.data_hash in wanted:
                places[split.data_hash].append((system, split))
    audited = {system.results.splits[0].data_hash for system in systems if system.results.splits}

    def excerpt_or_gaps(hash: str) -> Excerpt | list[str]:
        gaps = []
        for system, split in places[hash]:
            kept: dict[str, Record] = {}
            try:
                records = _read(system, split, wanted.get(hash, set()), kept)
                audit = audit_records(records, split.name) if hash in audited else None
                return Excerpt(audit.position if audit else audit_position(records), audit, kept)
            except UrqaError as error:
                gaps.append(f"{system.name}: {portable_message(str(error))} {_NOT_SHOWN}")
        return gaps

    size = sum(split.n for (_, split), *_ in places.values())
    with forked(excerpt_or_gaps, processes_for(size) if len(places) > 1 else 0) as start:
        waiting = {hash: start(hash) for hash in places}
        found = {hash: waiting[hash]() for hash in track(waiting, "Reading the suite")}
    notes = dict.fromkeys(gap for each in found.values() if isinstance(each, list) for gap in each)
    return {hash: each for hash, each in found.items() if isinstance(each, Excerpt)}, list(notes)


def is_probe(family: FamilyResult) -> bool:
    """Probes do not set out to change position bias, so its plots leave them out."""
    # Runs of urqa 0.1.0 do not store the kind.
    declared = family if family.kind else declaration(family.name)
    return declared is not None and declared.kind == "probe"


def _read(system: System, split: SplitResult, keys: set[str], kept: dict[str, Record]) -> Iterator[Record]:
    """The split's records, of which those with these keys go into `kept`."""
    gold = system.run.gold()
    if gold is None:
        raise UrqaError("The data that was scored cannot be found.")
    source = find_splits(gold).get(split.name)
    if source is None:
        raise UrqaError(f"The data that was scored no longer has the split {split.name}.")
    # Runs of urqa 0.1.0 hold the hash of a CRLF file's exact bytes.
    if data_hash(source, stream_records(source, answers_alone=True)) != split.data_hash and not has_hash(
        source, [split.data_hash]
    ):
        raise UrqaError(f"The split {split.name} has changed since it was scored.")
    for record in stream_records(source, answers_alone=True):
        if record.key in keys:
            kept[record.key] = record
        yield record
