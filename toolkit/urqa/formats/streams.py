"""A text file, plain or gzipped, as a stream of bytes."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path

from urqa.core.errors import UrqaError
from urqa.runtime.decoding import text_encoding
from urqa.runtime.files import StrPath

CHUNK_BYTES = 1 << 20
# What the encoding is told from. The only accent of a chunk may be its last byte.
_SAMPLE_BYTES = CHUNK_BYTES + 32
MAX_RECORD_BYTES = 16 << 20
MAX_NESTING = 32
# Real datasets unpack to about four times their size.
MAX_GZIP_RATIO = 100

_NOT_ASCII = bytes(range(128, 256))


def too_large(path: StrPath, place: str) -> UrqaError:
    return UrqaError(f"{path}, {place}: the record is larger than the limit of {MAX_RECORD_BYTES >> 20} MB.")


def read_chunks(path: StrPath) -> Iterator[bytes]:
    """The file's bytes, unpacked. It is read once from start to end, so it may be a pipe."""
    try:
        with Path(path).open("rb") as file:
            packed = file.peek(2).startswith(b"\x1f\x8b")
            yield from _unpacked(path, file) if packed else iter(partial(file.read, CHUNK_BYTES), b"")
    except OSError as error:
        raise UrqaError(f"Cannot read {path}: {error.strerror}.") from error


def as_utf8(path: StrPath, chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The same text in UTF-8, without a byte-order mark. The first chunk that is not ASCII decides the encoding."""
    rest = iter(chunks)
    # UTF-16 shows itself by a zero byte in its first characters.
    while (head := next(rest, None)) is not None and head.isascii() and b"\0" not in head[:64]:
        yield head
    if head is None:
        return
    while len(head) <= _SAMPLE_BYTES and (more := next(rest, None)):
        head += more
    # A character that the end cuts in two would not decode. In UTF-16, four bytes may be one.
    whole = head[:2] if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else head
    if len(whole) > _SAMPLE_BYTES:
        whole = head[: len(head[:_SAMPLE_BYTES].rstrip(_NOT_ASCII)) & ~1]
    if (encoding := text_encoding(whole, path)) == "utf_8_sig":
        yield from chain([head.removeprefix(codecs.BOM_UTF8)], rest)
        return
    try:
        yield from (text.encode() for text in codecs.iterdecode(chain([head], rest), encoding))
    except UnicodeError as error:
        raise _mixed(path) from error


def text_lines(path: StrPath, chunks: Iterable[bytes]) -> Iterator[str]:
    """The lines of the text, each with "\\n" for whatever ended it."""
    decoder, line = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder("utf-8")(), translate=True), ""
    try:
        for chunk in chain(filter(None, as_utf8(path, chunks)), [b""]):
            *ended, line = (line + decoder.decode(chunk, final=not chunk)).split("\n")
            if len(line) > MAX_RECORD_BYTES:
                raise too_large(path, "a line")
            yield from (f"{each}\n" for each in ended)
    except UnicodeError as error:
        raise _mixed(path) from error
    yield from filter(None, [line])


def _mixed(path: StrPath) -> UrqaError:
    return UrqaError(f"{path} is cut short or mixes text encodings. Save it again as UTF-8.")


def _unpacked(path: StrPath, packed: io.BufferedReader) -> Iterator[bytes]:
    try:
        with gzip.open(packed) as file:
            while chunk := file.read(CHUNK_BYTES):
                if packed.seekable() and file.tell() > MAX_RECORD_BYTES + MAX_GZIP_RATIO * packed.tell():
                    raise UrqaError(f"{path} unpacks to over {MAX_GZIP_RATIO} times its size, which is past the limit.")
                yield chunk
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise UrqaError(f"{path} is a truncated or damaged gzip file. Fetch it again.") from error
