"""From a file, a folder or a hub name to rows: plain dicts, each with its place in the source."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec

from urqa.core.errors import UrqaError
from urqa.formats.arrow import PARQUET_MAGIC, hub_rows, parquet_rows, saved_rows
from urqa.formats.csvfile import csv_rows
from urqa.formats.fields import ID_NAMES, QUESTION_NAMES, Rows
from urqa.formats.jsonfile import JsonFile, decode
from urqa.formats.objects import JsonObject
from urqa.formats.streams import read_chunks
from urqa.runtime.files import RESOURCES, StrPath

# What may stand before the first character, in any of the encodings.
_LEADING = b" \t\r\n\0\xef\xbb\xbf\xff\xfe"


def read_rows(source: StrPath) -> Rows:
    if isinstance(source, str) and source.startswith("hf:"):
        return hub_rows(source)
    path = RESOURCES / "sample.json" if source == "sample" else Path(source)
    if path.is_dir():
        return saved_rows(path)
    if not path.exists():
        raise UrqaError(
            f"{source} does not exist. Give a file, 'sample', or a Hugging Face dataset as hf:NAME[:CONFIG]:SPLIT."
        )
    content = open_file(path, "record")
    return content.rows("record") if isinstance(content, JsonObject) else content


def open_file(path: StrPath, noun: str) -> Rows | JsonObject:
    """The rows of a file, whose format is recognised by its content. Messages call a row of an array `noun`."""
    chunks = read_chunks(path)
    head = next(chunks, b"")
    if head.startswith(PARQUET_MAGIC):
        return parquet_rows(Path(path))
    if head.lstrip(_LEADING)[:1] not in b"[{":
        return csv_rows(path, chain([head], chunks), _heads_a_table)
    content = JsonFile(path, chain([head], chunks)).content(noun)
    if isinstance(content, memoryview):
        return JsonObject(path, content)
    return ((place, decode(f"{path}, {place}", piece)) for place, piece in content)


def given_rows(name: str, items: Iterable[Any]) -> Rows:
    """Rows from memory, as a file would give them: tuples are lists, and NaN is null."""
    for number, item in enumerate(items, 1):
        try:
            row = msgspec.json.decode(msgspec.json.encode(item)) if isinstance(item, dict) else item
        except (TypeError, UnicodeEncodeError, RecursionError) as error:
            raise UrqaError(
                f"{name}, row {number} holds something that JSON cannot, such as a NumPy array. Give plain lists."
            ) from error
        yield f"row {number}", row


def _heads_a_table(name: str) -> bool:
    return name in (*ID_NAMES, *QUESTION_NAMES, "answer", "prediction") or name.endswith("_id")
