"""JSON and JSON Lines, plain or gzipped, with errors that name the place."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from urqa.errors import UrqaError
from urqa.files import StrPath

MAX_RECORD_BYTES = 16 << 20
MAX_NESTING = 32
# Real datasets unpack to about four times their size.
MAX_GZIP_RATIO = 100

_CONTENT = re.compile(rb"\S")
_STRING_OR_NAN = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|NaN')


class JsonFile:
    """A file's bytes, decoded piece by piece so that no more than one record is ever held as plain objects."""

    def __init__(self, path: StrPath) -> None:
        self.path = path
        try:
            self.data = Path(path).read_bytes()
        except OSError as error:
            raise UrqaError(f"Cannot read {path}: {error.strerror}.") from error
        if self.data.startswith(b"\x1f\x8b"):
            self.data = self._gunzip()
        content = _CONTENT.search(self.data, len(codecs.BOM_UTF8) if self.data.startswith(codecs.BOM_UTF8) else 0)
        if content is None:
            raise UrqaError(f"{path} is empty.")
        self.start = content.start()

    @property
    def is_json(self) -> bool:
        """Whether the file opens as an array or an object does."""
        return self.data[self.start] in b"[{"

    def whole(self, type: Any = Any) -> Any:
        """The file as one JSON value, or None if it is JSON Lines with several lines."""
        if not self.is_json:
            raise UrqaError(
                f"{self.path} is not UTF-8 JSON or JSON Lines: it starts with {self.data[self.start :][:24]!r}."
            )
        try:
            return msgspec.json.decode(memoryview(self.data)[self.start :], type=type)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            if "trailing characters" in str(error) and self.data[self.start] == ord("{"):
                return None
            if mended := _nan_as_null(self.data):
                self.data = mended
                return self.whole(type)
            raise self._fault(error, self.start, len(self.data)) from error

    def lines(self) -> Iterator[tuple[str, Any]]:
        """(place, value) for each line that is not blank."""
        view, start = memoryview(self.data), self.start
        number = self.data.count(b"\n", 0, start)
        while start < len(self.data):
            number += 1
            end = self.data.find(b"\n", start) + 1 or len(self.data)
            if _CONTENT.search(self.data, start, end):
                yield self.record(f"line {number}", view[start:end], start)
            start = end

    def record(self, place: str, piece: msgspec.Raw | memoryview, start: int | None = None) -> tuple[str, Any]:
        """Decode one record's piece of the file, which begins at byte `start` if that is known."""
        if len(piece) > MAX_RECORD_BYTES:
            raise too_large(self.path, place)
        try:
            return place, msgspec.json.decode(piece)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            if mended := _nan_as_null(bytes(piece)):
                return self.record(place, memoryview(mended))
            if start is None:
                raise UrqaError(f"{self.path}, {place}: {_cause(error)}.") from error
            raise self._fault(error, start, start + len(piece)) from error

    def _fault(self, error: Exception, start: int, end: int) -> UrqaError:
        byte = re.search(r"\(byte (\d+)\)", str(error))
        at = start + int(byte[1]) if byte else end - 1 if "truncated" in str(error) else start
        line, column = self.data.count(b"\n", 0, at) + 1, at - self.data.rfind(b"\n", 0, at)
        near = self.data[max(start, at - 30) : min(end, at + 20)].decode(errors="replace").strip()
        return UrqaError(f"{self.path}, line {line}, column {column}: {_cause(error)} (near {near!r}).")

    def _gunzip(self) -> bytes:
        packed, unpacked = io.BytesIO(self.data), io.BytesIO()
        try:
            with gzip.open(packed) as file:
                while block := file.read(1 << 20):
                    unpacked.write(block)
                    if unpacked.tell() > MAX_RECORD_BYTES + MAX_GZIP_RATIO * packed.tell():
                        raise UrqaError(
                            f"{self.path} unpacks to over {MAX_GZIP_RATIO} times its size, which is past the limit."
                        )
        except (EOFError, OSError, zlib.error) as error:
            raise UrqaError(f"{self.path} is a truncated or damaged gzip file ({error}). Fetch it again.") from error
        return unpacked.getvalue()


def too_large(path: StrPath, place: str) -> UrqaError:
    return UrqaError(f"{path}, {place}: the record is larger than the limit of {MAX_RECORD_BYTES >> 20} MB.")


def _nan_as_null(data: bytes) -> bytes | None:
    """Python's `json` writes pandas' empty cells as NaN, which is not JSON. None if there is no such cell."""
    if b"NaN" not in data:
        return None
    mended = _STRING_OR_NAN.sub(lambda found: b"null" if found[0] == b"NaN" else found[0], data)
    return None if mended == data else mended


def _cause(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return f"the JSON is nested deeper than the limit of {MAX_NESTING} levels"
    if isinstance(error, UnicodeDecodeError) or "UTF-8" in str(error):
        return "the text is not UTF-8; save the file as UTF-8"
    if "truncated" in str(error):
        return "the JSON is truncated, as after an interrupted download or write"
    return re.sub(r" \(byte \d+\)", "", str(error))
