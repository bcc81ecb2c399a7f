"""Rows from Parquet files, `save_to_disk` folders and the Hugging Face hub."""

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from urqa.core.errors import UrqaError
from urqa.formats.fields import Rows, json_leaf
from urqa.formats.streams import MAX_RECORD_BYTES, too_large
from urqa.runtime.files import StrPath

PARQUET_MAGIC = b"PAR1"

_BATCH = 256
# The split may hold a slice, as in validation[:10] or train[10%:20%].
_HUB_NAME = re.compile(r"hf:([^:\[]+)(?::([^:\[]+))?:([^:\[]+(?:\[.*)?)")


def parquet_rows(path: Path) -> Rows:
    import pyarrow
    import pyarrow.parquet

    try:
        with path.open("rb") as file:
            # With a buffer, a large row group is read piece by piece.
            parquet = pyarrow.parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
            for group in map(parquet.metadata.row_group, range(parquet.num_row_groups)):
                if group.total_byte_size > MAX_RECORD_BYTES * max(group.num_rows, 1):
                    raise too_large(path, "a row group")
            yield from _rows(path, parquet.iter_batches(_BATCH, use_threads=False))
    except (pyarrow.ArrowException, OSError, UnicodeDecodeError) as error:
        raise UrqaError(f"{path} is a truncated or damaged Parquet file. Fetch it or write it again.") from error


def parquet_length(path: Path) -> int:
    import pyarrow.parquet

    with path.open("rb") as file:
        return pyarrow.parquet.read_metadata(file).num_rows


def saved_rows(folder: Path) -> Rows:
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
        raise UrqaError(f"{folder} is a damaged or incomplete `save_to_disk` folder. Save it again.") from error
    if isinstance(dataset, datasets.DatasetDict):
        if len(dataset) != 1:
            raise UrqaError(f"{folder} holds several splits. Name one: {', '.join(str(folder / s) for s in dataset)}.")
        (dataset,) = dataset.values()
    return dataset_rows(folder, dataset)


def hub_rows(source: str) -> Rows:
    if not (parts := _HUB_NAME.fullmatch(source)):
        raise UrqaError(f"{source} lacks a part. Write hf:NAME[:CONFIG]:SPLIT, as in hf:dgslibisey/MuSiQue:validation.")
    import datasets

    try:
        dataset = datasets.load_dataset(parts[1], parts[2], split=parts[3])
    # The library raises its own, the hub client's and the HTTP client's errors, which share no base class.
    except Exception as error:
        raise UrqaError(f"Cannot load {source}: {' '.join(str(error).split())}") from error
    return dataset_rows(source, dataset)


def dataset_rows(name: StrPath, dataset: Any) -> Rows:
    """The rows of a `datasets.Dataset`. Its own way of decoding them would make a number of the title '1.50'."""
    return _rows(name, dataset.with_format("arrow").iter(_BATCH))


def _rows(source: StrPath, batches: Iterable[Any]) -> Rows:
    number = 0
    for batch in batches:
        if batch.nbytes > MAX_RECORD_BYTES:
            for index in range(len(batch)):
                if batch.slice(index, 1).nbytes > MAX_RECORD_BYTES:
                    raise too_large(source, f"row {number + index + 1}")
        decoder = _fields_decoder(batch.schema)
        for row in batch.to_pylist():
            number += 1
            yield f"row {number}", decoder(row) if decoder else row


def _decoder(type: Any) -> Callable[[Any], Any] | None:
    """What opens the JSON-typed leaves of a value, in which `datasets` keeps mixed arrays. None if it has none."""
    import pyarrow

    if getattr(type, "extension_name", None) == "arrow.json":
        return lambda text: text and json_leaf(text)
    if pyarrow.types.is_struct(type):
        return _fields_decoder(type)
    inner = _decoder(type.value_type) if pyarrow.types.is_nested(type) and hasattr(type, "value_type") else None
    return inner and (lambda items: items and list(map(inner, items)))


def _fields_decoder(fields: Iterable[Any]) -> Callable[[Any], Any] | None:
    inner = {field.name: decoder for field in fields if (decoder := _decoder(field.type))}
    return (lambda row: row and row | {name: inner[name](row[name]) for name in inner}) if inner else None
