"""From a file, a folder or a hub name to rows: plain dicts, each with its place in the source."""

import os
from collections.abc import Callable, Iterable, Mapping, Sized
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec

from urqa.core.errors import UrqaError
from urqa.formats.arrow import PARQUET_MAGIC, hub_rows, parquet_length, parquet_rows, saved_rows
from urqa.formats.csvfile import HeaderTest, csv_rows
from urqa.formats.fields import ID_NAMES, NAME_THE_QUESTION, QUESTION_NAMES, Rows, plain_name
from urqa.formats.jsonfile import JsonFile
from urqa.formats.mapping import Mapped, checked_rows, unmapped
from urqa.formats.objects import JsonObject
from urqa.formats.streams import CHUNK_BYTES, read_chunks
from urqa.formats.workbook import WORKBOOK_MAGIC, workbook_rows
from urqa.runtime.files import RESOURCES, StrPath, storable

# What may stand before the first character, in any of the encodings.
_LEADING = b" \t\r\n\0\xef\xbb\xbf\xff\xfe"


def local_path(source: object) -> Path | None:
    """Where a source lies, or would. None for records, "sample" and a hub's dataset."""
    if not isinstance(source, str | os.PathLike):
        return None
    name = unmapped(source)
    return None if isinstance(name, str) and (name == "sample" or name.startswith("hf:")) else Path(name)


def local_file(source: object) -> Path | None:
    path = local_path(source)
    return path if path and path.is_file() else None


def read_rows(source: StrPath) -> Rows:
    if not isinstance(source, Mapped):
        return _source_rows(source, {}, None)
    return checked_rows(source, _source_rows(source.source, source.columns, source.sheet))


def _source_rows(source: StrPath, columns: Mapping[str, list[str]], sheet: str | None) -> Rows:
    if isinstance(source, str) and source.startswith("hf:"):
        return hub_rows(source)
    path = RESOURCES / "sample.json" if source == "sample" else Path(source)
    if path.is_dir():
        return saved_rows(path)
    if not path.exists():
        raise UrqaError(
            f"{source} does not exist. Give a file, 'sample', or a Hugging Face dataset as hf:NAME[:CONFIG]:SPLIT."
        )
    questions = columns.get("question", QUESTION_NAMES)
    asked = set(map(plain_name, questions))
    named = {plain_name(key) for field, keys in columns.items() if field != "sheet" for key in keys}

    def heads(name: str) -> bool:
        return name in named or _heads_a_table(name)

    chunks = read_chunks(path)
    head = next(chunks, b"")
    if head.startswith(WORKBOOK_MAGIC):
        return workbook_rows(path, chain([head], chunks), heads, asked.__contains__, sheet)
    if sheet is not None:
        raise UrqaError(f"{source} is not a workbook, so it has no sheets. Leave out --column sheet={sheet}.")
    content = _opened(path, head, chunks, "record", heads, NAME_THE_QUESTION)
    return content.rows("record", questions) if isinstance(content, JsonObject) else content


def _heads_a_table(name: str) -> bool:
    return name in (*ID_NAMES, *QUESTION_NAMES, "answer", "prediction") or name.endswith("_id")


def open_file(path: StrPath, noun: str, heads_a_table: Callable[[str], bool] = _heads_a_table) -> Rows | JsonObject:
    """The rows of a file, whose format is recognised by its content. Messages call a row of an array `noun`."""
    chunks = read_chunks(path)
    return _opened(path, next(chunks, b""), chunks, noun, heads_a_table)


def _opened(
    path: StrPath, head: bytes, chunks: Iterable[bytes], noun: str, heads: HeaderTest, advice: str = ""
) -> Rows | JsonObject:
    if head.startswith(PARQUET_MAGIC):
        return parquet_rows(Path(path))
    if not _is_json(head):
        return csv_rows(path, chain([head], chunks), heads, advice=advice)
    content = JsonFile(path, chain([head], chunks)).content(noun)
    return JsonObject(path, content) if isinstance(content, memoryview) else content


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


def _is_json(head: bytes) -> bool:
    return head.lstrip(_LEADING)[:1] in b"[{"


def expected_rows(source: object) -> int | None:
    """The rows of a source, or for a text file an estimate from its first chunk. None if only reading it can tell."""
    if not isinstance(source, str | os.PathLike):
        return len(source) if isinstance(source, Sized) else None
    if not (path := local_file(source)):
        return None
    with path.open("rb") as file:
        head = file.read(CHUNK_BYTES)
    if head.startswith(PARQUET_MAGIC):
        return parquet_length(path)
    if not _is_json(head):
        return None
    rows = 0
    # The chunk ends in the middle of a row.
    with suppress(UrqaError):
        for _ in JsonFile(path, [head], msgspec.Raw).items("row"):
            rows += 1
    return round(rows * path.stat().st_size / len(head)) or None


def split_name(source: StrPath) -> str:
    """'suite/add2.seed1.json.gz' gives 'add2.seed1', and 'hf:NAME:validation' gives 'validation'."""
    text = os.fspath(source)
    if isinstance(unmapped(source), str) and text.startswith("hf:"):
        return text.partition("[")[0].rpartition(":")[2]
    path = Path(text.removesuffix(".gz"))
    return storable(path.resolve().name if path.is_dir() else path.stem)
