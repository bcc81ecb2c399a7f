"""Files in and out. Nothing outside this package knows about layouts."""

import os
from collections.abc import Iterable

import msgspec

from urqa.errors import UrqaError
from urqa.files import StrPath
from urqa.formats.fields import LayoutError, Row
from urqa.formats.layouts import to_record
from urqa.formats.sources import Rows, given_rows, read_rows
from urqa.memory import collector_paused
from urqa.progress import track
from urqa.record import Record

# What the public functions take as input: see `read_records`.
Source = StrPath | Iterable[Record | Row]


def read_records(source: Source) -> list[Record]:
    """Read a dataset in any supported layout, which is recognised by content.

    `source` is a file, a `save_to_disk` folder, "hf:NAME[:CONFIG]:SPLIT", "sample", records that are already read,
    or rows in memory, such as a list of dicts or a `datasets.Dataset`.
    Raises UrqaError, naming the place and the cause, for a malformed record or a repeated id.
    """
    if isinstance(source, str | os.PathLike):
        name, records = os.fspath(source), _parse(source, read_rows(source))
    else:
        name, given = "The input", list(source)
        records = [item for item in given if isinstance(item, Record)]
        if len(records) < len(given):
            records = _parse(name, given_rows(name, given))
    if not records:
        raise UrqaError(f"{name} holds no records.")
    _refuse_duplicates(name, records)
    return records


@collector_paused()
def _parse(source: StrPath, rows: Rows) -> list[Record]:
    records = []
    without_context = []
    try:
        for place, row in track(rows, "Reading records"):
            try:
                record, has_context = to_record(row)
            except (LayoutError, msgspec.ValidationError) as error:
                raise UrqaError(f"{source}, {place}: {error}") from error
            records.append(record)
            if not has_context:
                without_context.append(place)
    except MemoryError as error:
        raise UrqaError(f"{source} does not fit in memory. Divide it into smaller files.") from error
    if 0 < len(without_context) < len(records):
        raise UrqaError(f"{source}, {without_context[0]}: the record has no context, although others in the file do.")
    return records


def _refuse_duplicates(name: str, records: list[Record]) -> None:
    first: dict[str, int] = {}
    for number, record in enumerate(records, 1):
        if first.setdefault(record.key, number) != number:
            raise UrqaError(
                f"{name}: duplicate id {record.id!r} in records {first[record.key]} and {number}. "
                "Predictions are matched by id, so remove or rename one."
            )
