"""Warnings about what an input lacks, given once by every command that reads it."""

from collections.abc import Sequence

from urqa.core.record import Record
from urqa.runtime.logs import log


def has_dangling_fact(record: Record) -> bool:
    """Whether a supporting fact names a paragraph of the context but points past its sentences."""
    return any(
        fact.paragraph is not None and fact.sentence is not None and record.sentence(fact) is None
        for fact in record.facts or ()
    )


def warn_about_gaps(records: Sequence[Record], name: str) -> None:
    warn_about(
        name,
        len(records),
        unlabelled=[record.id for record in records if not record.labelled],
        lacking_gold=[record.id for record in records if record.paragraphs and record.lacks_gold],
        dangling=[record.id for record in records if has_dangling_fact(record)],
    )


def warn_about(name: str, total: int, *, unlabelled: list[str], lacking_gold: list[str], dangling: list[str]) -> None:
    for ids, what in (
        (unlabelled, "are unlabelled, so they cannot be scored"),
        (lacking_gold, "lack a gold paragraph, as in a fullwiki file, so their context may not hold the answer"),
        (dangling, "have a supporting fact that points past its paragraph, at no sentence"),
    ):
        if ids:
            examples = ", ".join(ids[:3]) + (", ..." if len(ids) > 3 else "")
            log.warning("%s: %s of %s records %s (%s).", name, f"{len(ids):,}", f"{total:,}", what, examples)
