"""Warnings about what an input lacks, given once by every command that reads it."""

from collections.abc import Sequence

from urqa.progress import log
from urqa.record import Record


def has_dangling_fact(record: Record) -> bool:
    """Whether a supporting fact names a paragraph of the context but points past its sentences."""
    return any(
        fact.paragraph is not None and fact.sentence is not None and record.sentence(fact) is None
        for fact in record.facts or ()
    )


def warn_about_gaps(records: Sequence[Record], name: str) -> None:
    def warn(ids: list[str], what: str) -> None:
        if ids:
            examples = ", ".join(ids[:3]) + (", ..." if len(ids) > 3 else "")
            log.warning("%s: %s of %s records %s (%s).", name, f"{len(ids):,}", f"{len(records):,}", what, examples)

    warn([record.id for record in records if not record.labelled], "are unlabelled, so they cannot be scored")
    warn(
        [record.id for record in records if record.paragraphs and record.lacks_gold],
        "lack a gold paragraph, as in a fullwiki file, so their context may not hold the answer",
    )
    warn(
        [record.id for record in records if has_dangling_fact(record)],
        "have a supporting fact that points past its paragraph, at no sentence",
    )
