"""Encoded records with holes in their text, which many files can fill without encoding the records again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

# A placeholder in a text, and how it looks in JSON.
HOLE = "\x1f"
JSON_HOLE = msgspec.json.encode(HOLE)[1:-1]

# What goes into the holes: the next item of each column in turn.
Columns = Sequence[list[bytes]]


@dataclass
class Frame:
    """JSON in pieces, with a hole between each two."""

    pieces: list[bytes]
    # The same as an Arrow table, and the bytes of its JSON, once a Parquet file has needed it.
    table: Callable[[Columns], Any] | None = None
    size: int = 0


def filled(pieces: list[bytes], columns: Columns) -> bytes:
    parts = [b""] * (2 * len(pieces) - 1)
    parts[::2] = pieces
    for index, column in enumerate(columns):
        parts[2 * index + 1 :: 2 * len(columns)] = column
    return b"".join(parts)


def table_filler(table: Any) -> Callable[[Columns], Any]:
    """What gives an Arrow table with its holes filled. It has one chunk, and all its holes lie in one field."""
    import pyarrow

    fillers = [_array_filler(column.chunk(0)) for column in table.columns]
    kept, schema = [None if fill else column for fill, column in zip(fillers, table.columns, strict=True)], table.schema
    return lambda columns: pyarrow.Table.from_arrays(
        [fill(columns) if fill else column for fill, column in zip(fillers, kept, strict=True)], schema=schema
    )


def _array_filler(array: Any) -> Callable[[Columns], Any] | None:
    """None if the array has no hole. What holds a context is never null."""
    import pyarrow

    type = array.type
    if pyarrow.types.is_string(type):
        return _text_filler(array)
    if pyarrow.types.is_list(type) and (inner := _array_filler(array.values)):
        offsets = pyarrow.array(array.offsets.to_numpy().copy())
        return lambda columns: pyarrow.ListArray.from_arrays(offsets, inner(columns), type)
    if pyarrow.types.is_struct(type):
        fields = [_array_filler(field) or field for field in array.flatten()]
        if any(map(callable, fields)):
            return lambda columns: pyarrow.StructArray.from_arrays(
                [field(columns) if callable(field) else field for field in fields], fields=list(type)
            )
    return None


def _text_filler(array: Any) -> Callable[[Columns], Any] | None:
    import numpy as np
    import pyarrow

    _, offsets, text = array.buffers()
    offsets = np.frombuffer(offsets, np.int32, len(array) + 1).copy()
    pieces = (text.to_pybytes()[: offsets[-1]] if text else b"").split(HOLE.encode())
    if len(pieces) == 1:
        return None
    holes_before = np.searchsorted(np.flatnonzero(np.frombuffer(text, np.uint8, offsets[-1]) == ord(HOLE)), offsets)

    def fill(columns: Columns) -> Any:
        sizes = np.stack([np.fromiter(map(len, column), np.int32, len(column)) for column in columns], axis=1)
        moved = (offsets + np.append(0, np.cumsum(sizes - 1))[holes_before]).astype(np.int32)
        return pyarrow.StringArray.from_buffers(
            len(moved) - 1, *map(pyarrow.py_buffer, (moved, filled(pieces, columns)))
        )

    return fill
