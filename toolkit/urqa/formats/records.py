"""From any source to records."""

import os
from collections.abc import Iterable, Iterator

from urqa.core.errors import UrqaError
from urqa.core.record import Record
from urqa.formats.arrow import dataset_rows
from urqa.formats.context import CONTEXT_KEYS, passage_keys
from urqa.formats.drop import questions_of
from urqa.formats.fields import LayoutError, Row, Rows, show_keys
from urqa.formats.layouts import to_record
from urqa.formats.mapping import Mapped
from urqa.formats.sources import given_rows, read_rows
from urqa.runtime.files import StrPath
from urqa.runtime.logs import track
from urqa.runtime.memory import collector_paused

# What the public functions take as input: see `read_records`.
Source = StrPath | Iterable[Record | Row]


@collector_paused()
def read_records(source: Source) -> list[Record]:
    """Read a dataset in any supported layout, which is recognised by content.

    `source` is a file, a `save_to_disk` folder, "hf:NAME[:CONFIG]:SPLIT", "sample", records that are already read,
    or rows in memory, such as a list of dicts or a `datasets.Dataset`. `Mapped` names a file's own columns.
    Raises UrqaError, naming the place and the cause, for a malformed record or a repeated id.
    """
    try:
        return list(track(stream_records(source), "Reading records"))
    except MemoryError as error:
        raise UrqaError(f"{source_name(source)} does not fit in memory. Divide it into smaller files.") from error


def stream_records(source: Source, *, answers_alone: bool = False, repeats: bool = False) -> Iterator[Record]:
    """As `read_records`, one record at a time.

    `answers_alone` also admits rows that have no question, and `repeats` rows whose id has been seen.
    """
    name = source_name(source)
    mapped = source if isinstance(source, Mapped) else None
    first: dict[str, int] = {}
    for number, record in enumerate(_records(name, _rows(name, source), answers_alone, mapped), 1):
        if first.setdefault(record.key, number) != number and not repeats:
            raise UrqaError(
                f"{name}: duplicate id {record.id!r} in records {first[record.key]} and {number}. Predictions are "
                "matched by id, or by question where there is none, so remove one or give each an id of its own."
            )
        yield record
    if not first:
        raise UrqaError(f"{name} holds no records.")


def _records(name: str, rows: Rows, answers_alone: bool, mapped: Mapped | None) -> Iterator[Record]:
    # The first place with a context, and the first without.
    places: dict[bool, str] = {}
    for number, (place, row) in enumerate(rows, 1):
        if isinstance(row, Record):
            yield row
            continue
        try:
            for question in questions_of(row):
                record, has_context = to_record(question, number=number if answers_alone else None, mapped=mapped)
                places.setdefault(has_context, place)
                yield record
        except LayoutError as error:
            raise UrqaError(f"{name}, {place}: {error}") from error
        if len(places) > 1 and not answers_alone:
            raise UrqaError(f"{name}, {places[False]}: the record has no context, although others in the file do.")


def source_name(source: Source) -> str:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else "The input"


def no_paragraphs(name: str, record: Record) -> UrqaError:
    """The error for an input whose first record is this one, and that has no paragraph at all."""
    several = passage_keys(record.extra)
    found = (
        f"It has passages under {show_keys(several)}" if several else f"Its other keys are {show_keys(record.extra)}"
    )
    return UrqaError(
        f"{name} has questions but no paragraphs, so it can be scored but not changed. {found}. "
        f"Put the paragraphs under one of {show_keys(CONTEXT_KEYS)}, or name each column that holds them with "
        "--column context=KEY."
    )


def _rows(name: str, source: Source) -> Rows:
    if isinstance(source, str | os.PathLike):
        return read_rows(source)
    return dataset_rows(name, source) if hasattr(source, "with_format") else given_rows(name, source)
