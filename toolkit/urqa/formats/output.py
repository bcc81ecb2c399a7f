"""Writing a split's file block by block, in each file format."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, Literal, Protocol

import msgspec
from msgspec import Raw

from urqa.core.errors import UrqaError
from urqa.core.record import Record
from urqa.formats.columns import arrow_schema, column_row
from urqa.formats.escaping import ascii_json
from urqa.formats.official import official_row

# "official" is a JSON array in the dataset's own layout (JSON Lines for MuSiQue). The others are for `datasets`.
FileFormat = Literal["official", "jsonl", "parquet"]

# Each paragraph as the official layout has it, by the identity of its object.
EncodedParagraphs = dict[int, Raw]

_ENCODER = msgspec.json.Encoder()
_ROW_GROUP_BYTES = 10 << 20


class Sink(Protocol):
    def write(self, data: bytes, /) -> object: ...


@dataclass(frozen=True)
class Encoding:
    """How a suite's records become bytes. A block is the JSON of some records, ready for a `BlockWriter`."""

    format: FileFormat
    by_paragraph: bool

    @property
    def suffix(self) -> str:
        return (".jsonl" if self.by_paragraph else ".json") if self.format == "official" else f".{self.format}"

    def block(self, records: Sequence[Record], paragraphs: EncodedParagraphs | None = None) -> bytes:
        rows = list(map(official_row if self.format == "official" else column_row, records))
        if self.suffix != ".json":
            return self.escaped(_ENCODER.encode_lines(rows))
        if not paragraphs:
            return self.escaped(b",\n".join(map(_ENCODER.encode, rows)))
        for row, record in zip(rows, records, strict=True):
            row["context"] = list(map(paragraphs.get, map(id, record.paragraphs), row["context"]))
        # Most rows now hold nothing to escape.
        return b",\n".join(map(ascii_json, map(_ENCODER.encode, rows)))

    def paragraphs(self, records: Sequence[Record]) -> EncodedParagraphs:
        """For `block`, where several splits repeat these records' paragraphs. It holds while the records live."""
        own = (each for record in records for each in record.paragraphs) if self.suffix == ".json" else ()
        return {id(each): Raw(ascii_json(_ENCODER.encode((each.title, each.sentences)))) for each in own}

    def escaped(self, encoded: bytes) -> bytes:
        return ascii_json(encoded) if self.format == "official" else encoded

    def writer(self, sink: Sink, scratch: Path | None = None) -> "BlockWriter":
        if self.format == "parquet":
            return _ParquetWriter(sink, self.by_paragraph, scratch)
        return _ArrayWriter(sink) if self.suffix == ".json" else BlockWriter(sink)


class BlockWriter:
    """JSON Lines, whose blocks need nothing around them."""

    def __init__(self, sink: Sink) -> None:
        self._sink = sink

    def write(self, block: bytes) -> None:
        self._sink.write(block)

    def close(self) -> None:
        pass


class _ArrayWriter(BlockWriter):
    _started = _closed = False

    def write(self, block: bytes) -> None:
        if block:
            self._sink.write(b",\n" if self._started else b"[\n")
            self._sink.write(block)
            self._started = True

    def close(self) -> None:
        if not self._closed:
            self._sink.write(b"\n]\n" if self._started else b"[]\n")
        self._closed = True


class _ParquetWriter(BlockWriter):
    """A writer holds a description of each row group until it closes, so small groups would fill the memory.

    Large ones would too, with dozens of files open. So a group's blocks wait in a temporary file in `scratch`.
    """

    def __init__(self, sink: Sink, by_paragraph: bool, scratch: Path | None) -> None:
        import pyarrow.parquet

        self._schema = arrow_schema(by_paragraph)
        # Arrow's other allocators hold on to a further 60 MB or more.
        self._pool = pyarrow.jemalloc_memory_pool() if "jemalloc" in pyarrow.supported_memory_backends() else None
        self._parquet = pyarrow.parquet.ParquetWriter(
            sink, self._schema, compression="zstd", use_dictionary=False, write_statistics=False, memory_pool=self._pool
        )
        self._waiting = TemporaryFile(dir=scratch)  # noqa: SIM115
        self._sizes: list[int] = []

    def write(self, block: bytes) -> None:
        if block:
            self._sizes.append(self._waiting.write(block))
        if sum(self._sizes) >= _ROW_GROUP_BYTES:
            self._write_group()

    def close(self) -> None:
        if not self._waiting.closed:
            with self._waiting, self._parquet:
                self._write_group()

    def _write_group(self) -> None:
        import pyarrow

        sizes, self._sizes = self._sizes, []
        self._waiting.seek(0)
        if tables := [self._table(self._waiting.read(size)) for size in sizes]:
            self._parquet.write_table(pyarrow.concat_tables(tables))
        self._waiting.seek(0)

    def _table(self, block: bytes) -> Any:
        import pyarrow.json

        try:
            return pyarrow.json.read_json(
                pyarrow.BufferReader(block),
                read_options=pyarrow.json.ReadOptions(block_size=len(block), use_threads=False),
                parse_options=pyarrow.json.ParseOptions(self._schema, unexpected_field_behavior="error"),
                memory_pool=self._pool,
            )
        except pyarrow.ArrowInvalid as error:
            raise UrqaError("A record does not fit Parquet's columns. Use the official format.") from error
