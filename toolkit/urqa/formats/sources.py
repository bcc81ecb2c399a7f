"""From a file, a folder or a hub name to rows: plain dicts, each with its place in the source."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw

from urqa.errors import UrqaError
from urqa.files import RESOURCES, StrPath
from urqa.formats.jsonfile import MAX_RECORD_BYTES, JsonFile, too_large

Rows = Iterator[tuple[str, Any]]

PARQUET_MAGIC = b"PAR1"
_BATCH = 256


def read_rows(source: StrPath) -> Rows:
    if source == "sample":
        return _json_rows(RESOURCES / "sample.json")
    if isinstance(source, str) and source.startswith("hf:"):
        return _hub_rows(source)
    path = Path(source)
    if path.is_dir():
        return _saved_rows(path)
    if not path.exists():
        raise UrqaError(
            f"{source} does not exist. Give a file, 'sample', or a Hugging Face dataset as hf:NAME[:CONFIG]:SPLIT."
        )
    # A pipe can be read only once, and cannot hold Parquet, which is read from its end.
    if path.is_file():
        with path.open("rb") as file:
            if file.read(4) == PARQUET_MAGIC:
                return parquet_rows(path)
    return _json_rows(path)


def given_rows(name: str, items: Iterable[Any]) -> Rows:
    """Rows from memory, as a file would give them: tuples are lists, and NaN is null."""
    for number, item in enumerate(items, 1):
        try:
            row = msgspec.json.decode(msgspec.json.encode(item)) if isinstance(item, dict) else item
        except (TypeError, UnicodeEncodeError, RecursionError) as error:
            raise UrqaError(f"{name}, row {number}: {error}. A row may hold only what JSON can.") from error
        yield f"row {number}", row


def _json_rows(path: Path) -> Rows:
    file = JsonFile(path)
    return json_rows(file, file.whole(list[Raw] | dict[str, Raw]), "question", "record")


def json_rows(file: JsonFile, whole: list[Raw] | dict[str, Raw] | None, key: str, noun: str) -> Rows:
    """The rows of a file whose `JsonFile.whole` is given. Every row has `key`, and messages call a row `noun`."""
    if whole is None:
        yield from file.lines()
        return
    for number, piece in enumerate(whole if isinstance(whole, list) else _unwrap(file, whole, key), 1):
        yield file.record(f"{noun} {number}", piece)


def _unwrap(file: JsonFile, top: dict[str, Raw], key: str) -> Iterable[Raw]:
    """The rows of a file that is one object: a wrapper, a table by columns, or a single row."""

    def opens(name: str) -> bytes:
        return bytes(memoryview(top[name])[:1]) if name in top else b""

    try:
        if opens("data") == b"[" and key not in top:
            rows = msgspec.json.decode(top["data"], type=list[Raw])
            if opens("columns") != b"[":
                return rows
            names = msgspec.json.decode(top["columns"], type=list[str])
            return (_row(zip(names, msgspec.json.decode(row, type=list[Raw]), strict=False)) for row in rows)
        if opens(key) in (b"{", b"["):
            columns = {name: _cells(column) for name, column in top.items()}
            labels = dict.fromkeys(label for column in columns.values() for label in column)
            return (
                _row((name, column[label]) for name, column in columns.items() if label in column) for label in labels
            )
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise UrqaError(f"{file.path} looks like a table, but its columns are malformed: {error}.") from error
    return [Raw(memoryview(file.data)[file.start :])]


def _cells(column: Raw) -> dict[Any, Raw]:
    cells = msgspec.json.decode(column, type=list[Raw] | dict[str, Raw])
    return cells if isinstance(cells, dict) else dict(enumerate(cells))


def _row(cells: Iterable[tuple[str, Raw]]) -> Raw:
    return Raw(msgspec.json.encode(dict(cells)))


def parquet_rows(path: Path) -> Rows:
    import pyarrow
    import pyarrow.parquet

    try:
        with path.open("rb") as file:
            parquet = pyarrow.parquet.ParquetFile(file)
            for group in map(parquet.metadata.row_group, range(parquet.num_row_groups)):
                if group.total_byte_size > MAX_RECORD_BYTES * max(group.num_rows, 1):
                    raise too_large(path, "a row group")
            yield from _arrow_rows(path, parquet.iter_batches(_BATCH))
    except (pyarrow.ArrowException, OSError, UnicodeDecodeError) as error:
        raise UrqaError(f"{path} is a truncated or damaged Parquet file: {error}") from error


def _saved_rows(folder: Path) -> Rows:
    if not any((folder / name).exists() for name in ("state.json", "dataset_dict.json")):
        example = min(folder.glob("original.*"), default=None)
        raise UrqaError(
            f"{folder} is a folder, but not one written by `save_to_disk`. "
            f"Name a file inside it{f', such as {example}' if example else ''}."
        )
    import datasets

    try:
        dataset = datasets.load_from_disk(os.fspath(folder.resolve()))
    except (OSError, ValueError, KeyError) as error:
        raise UrqaError(f"{folder} is a damaged `save_to_disk` folder: {error}") from error
    if isinstance(dataset, datasets.DatasetDict):
        if len(dataset) != 1:
            raise UrqaError(f"{folder} holds several splits. Name one: {', '.join(str(folder / s) for s in dataset)}.")
        (dataset,) = dataset.values()
    return _arrow_rows(folder, dataset.with_format("arrow").iter(_BATCH))


def _hub_rows(source: str) -> Rows:
    _, *name, split = source.split(":")
    if len(name) not in (1, 2) or not all([*name, split]):
        raise UrqaError(f"{source} lacks a part. Write hf:NAME[:CONFIG]:SPLIT, as in hf:dgslibisey/MuSiQue:validation.")
    import datasets

    try:
        dataset = datasets.load_dataset(*name, split=split)
    # The library raises its own, the hub client's and the HTTP client's errors, which share no base class.
    except Exception as error:
        raise UrqaError(f"Cannot load {source}: {' '.join(str(error).split())}") from error
    return _arrow_rows(source, dataset.with_format("arrow").iter(_BATCH))


def _arrow_rows(source: StrPath, batches: Iterable[Any]) -> Rows:
    number = 0
    for batch in batches:
        if batch.nbytes > MAX_RECORD_BYTES:
            for index in range(len(batch)):
                if batch.slice(index, 1).nbytes > MAX_RECORD_BYTES:
                    raise too_large(source, f"row {number + index + 1}")
        for row in batch.to_pylist():
            number += 1
            yield f"row {number}", row
