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
    # What fills the same records as an Arrow batch, once a Parquet file has needed it.
    batch: Callable[[Columns], Any] | None = None


def filled(pieces: list[bytes], columns: Columns) -> bytes:
    parts = [b""] * (2 * len(pieces) - 1)
    parts[::2] = pieces
    for index, column in enumerate(columns):
        parts[2 * index + 1 :: 2 * len(columns)] = column
    return b"".join(parts)


def batch_filler(batch: Any) -> Callable[[Columns], Any]:
    """What gives an Arrow record batch with its holes filled. They must all lie in one field, as a context's do."""
    fill = _array_filler(batch.to_struct_array())
    assert fill
    return lambda columns: batch.from_struct_array(fill(columns))


def _array_filler(array: Any) -> Callable[[Columns], Any] | None:
    """None if the array has no hole. What holds a context is never null."""
    import pyarrow

    type = array.type
    if pyarrow.types.is_string(type):
        return _text_filler(array)
    if pyarrow.types.is_list(type) and (inner := _array_filler(array.values)):
        return lambda columns: pyarrow.ListArray.from_arrays(array.offsets, inner(columns), type)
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
    offsets = np.frombuffer(offsets, np.int32, len(array) + 1)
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
