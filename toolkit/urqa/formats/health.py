"""Warnings about what an input lacks, given once by every command that reads it."""

from collections.abc import Sequence

from urqa.core.record import Record
from urqa.datasets.generic import GENERIC
from urqa.datasets.registry import DATASETS
from urqa.formats.fields import show_keys, show_some
from urqa.runtime.logs import log


def has_dangling_fact(record: Record) -> bool:
    """Whether a supporting fact names a paragraph of the context but points past its sentences."""
    return any(
        fact.paragraph is not None and fact.sentence is not None and record.sentence(fact) is None
        for fact in record.facts or ()
    )


def hint_at_columns(name: str, records: Sequence[Record]) -> None:
    """Where a user's own first records all lack answers or passages, one of the columns left over may hold them."""
    first = records[0]
    has = {"answer": any(each.labelled for each in records), "context": any(each.paragraphs for each in records)}
    for field, found in has.items():
        if not found and first.extra and DATASETS[first.dataset] is GENERIC:
            log.warning(
                "%s has no %s. If one of the columns %s holds it, add --column %s=KEY.",
                *(name, field, show_keys(first.extra), field),
            )


class Gaps:
    """Notes the records that lack something as they pass."""

    def __init__(self, name: str) -> None:
        self._name, self._total = name, 0
        self._ids: dict[str, list[str]] = {"unlabelled": [], "lacking_gold": [], "dangling": []}

    def see(self, records: Sequence[Record]) -> None:
        self._total += len(records)
        self._ids["unlabelled"] += [record.id for record in records if not record.labelled]
        self._ids["lacking_gold"] += [record.id for record in records if record.paragraphs and record.lacks_gold]
        self._ids["dangling"] += [record.id for record in records if has_dangling_fact(record)]

    def finish(self) -> None:
        warn_about(self._name, self._total, **self._ids)


def warn_about_gaps(records: Sequence[Record], name: str) -> None:
    gaps = Gaps(name)
    gaps.see(records)
    gaps.finish()


def warn_about(name: str, total: int, *, unlabelled: list[str], lacking_gold: list[str], dangling: list[str]) -> None:
    for ids, what in (
        (unlabelled, "are unlabelled, so they cannot be scored"),
        (lacking_gold, "lack a gold paragraph, as in a fullwiki file, so their context may not hold the answer"),
        (dangling, "have a supporting fact that points past its paragraph, at no sentence"),
    ):
        if ids:
            log.warning("%s: %s of %s records %s (%s).", name, f"{len(ids):,}", f"{total:,}", what, show_some(ids))
