"""JSON and JSON Lines, one value at a time, with errors that name the place."""

import re
from collections.abc import Iterable, Iterator
from itertools import count, islice
from typing import Any

import msgspec
from msgspec import Raw

from urqa.core.errors import UrqaError
from urqa.formats.fields import FILED_UNDER, QUESTION_NAMES
from urqa.formats.streams import MAX_NESTING, MAX_RECORD_BYTES, as_utf8, read_chunks, too_large
from urqa.runtime.decoding import explained
from urqa.runtime.files import StrPath

# A place in the file, and the value there.
Values = Iterator[tuple[str, Any]]

_CONTENT = re.compile(rb"\S")
_STRING_OR_NON_NUMBER = re.compile(rb'"(?:[^"\\]++|\\.?)*+"?|NaN|-?Infinity', re.DOTALL)
_EMPTY_OBJECT = re.compile(rb"\{\s*\}")
_JOINT = re.compile(rb'\}[\s,]{1,20}\{\s{0,20}"\w{1,20}"')
_USUAL_ROW = 1 << 15
_UNDECODABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
_BYTE = re.compile(r"\(byte (\d+)\)")
# {"version": 1, "data": [{...
_WRAPPER = re.compile(rb'\{\s*(?:"[^"\\]*"\s*:\s*(?:"[^"\\]*"|[\w.+-]+)\s*,\s*)*"data"\s*:\s*(?=\[\s*\{)')
# No token that a chunk's end can cut in two is longer.
_LONGEST_TOKEN = 16
_SKIP = msgspec.json.Decoder(Raw).decode


class JsonFile:
    """Holds one chunk of the file at a time, or one value if that is larger. Rows are decoded as `row`."""

    def __init__(self, path: StrPath, chunks: Iterable[bytes] | None = None, row: Any = Any) -> None:
        self.path, self._type, self._decode = path, row, msgspec.json.Decoder(row).decode
        # What stood at the end of the last row that was stepped over, up to the next one's first key.
        self._joint = b""
        self._chunks = as_utf8(path, read_chunks(path) if chunks is None else chunks)
        self._buffer, self._at = b"", 0
        # The line of `_buffer[_counted]`, and how much of the buffer's first line went before the buffer.
        self._line, self._counted, self._columns = 1, 0, 0
        if not self._next():
            raise UrqaError(f"{path} is empty.")

    def whole(self) -> Any:
        """The file as one value."""
        piece = self._value()
        self._end()
        return decode(self.path, piece)

    def content(self, noun: str) -> Values | memoryview:
        """The items of an array or the lines of JSON Lines, each called `noun`, or else the file's one object.

        An object that is too large for a row gives the rows that it wraps, or holds by id.
        """
        if self._next() == b"[":
            return self._items(noun, wrapped=False)
        place = f"line {self._line_here()}"
        try:
            first = self._value(place)
        except _TooLarge:
            if wrapper := _WRAPPER.match(self._buffer, self._at):
                self._at = wrapper.end()
                return self._items(noun, wrapped=True)
            if self._opens_with_questions():
                return self._rows_by_id()
            first = self._value()
        return self._lines(place, first) if self._next() else first

    def items(self, noun: str) -> Values:
        """As `content`, where the file's one object is a row too."""
        content = self.content(noun)
        return iter([("line 1", self._decoded("line 1", content))]) if isinstance(content, memoryview) else content

    def _items(self, noun: str, *, wrapped: bool) -> Values:
        for number in self._entries(b"]"):
            yield (place := f"{noun} {number}"), self._row(place)
        if wrapped:
            # What is left of the wrapper has to be whole too.
            self._buffer, self._at, self._counted = b'{"":0' + self._buffer[self._at :], 0, 0
            self._value()
        self._end()

    def _rows_by_id(self) -> Values:
        """The values of an object, each with its key under `FILED_UNDER`."""
        seen = set()
        for _ in self._entries(b"}"):
            key = bytes(self._record("an id"))
            self._step_over(b":")
            if (id := decode(self.path, key, str)) in seen:
                raise duplicate(f"{self.path}, in the file", id)
            seen.add(id)
            row = self._record(place := f"id {id!r}")
            if row[:1] != b"{":
                raise UrqaError(f"{self.path}, {place}: the value is not a JSON object, although the first one is.")
            joint = b"" if _EMPTY_OBJECT.match(row) else b","
            yield place, self._decoded(place, b"".join([b'{"', FILED_UNDER.encode(), b'":', key, joint, row[1:]]))
        self._end()

    def _entries(self, closing: bytes) -> Iterator[int]:
        """Count the entries of an array or an object, from 1, while the caller steps over each."""
        self._at += 1
        for number in () if self._next() == closing else count(1):
            yield number
            if self._next() == closing:
                break
            self._step_over(b",")
        self._at += 1

    def _step_over(self, mark: bytes) -> None:
        if (found := self._next()) != mark:
            raise self._fault("JSON is malformed" if found else "truncated", self._at)
        self._at += 1

    def _opens_with_questions(self) -> bool:
        """Whether the first two values of the object at hand are rows that have a question."""
        try:
            rows = list(islice(JsonFile(self.path, [self._buffer[self._at :]], dict[str, Raw])._rows_by_id(), 2))
        except UrqaError:
            return False
        return len(rows) == 2 and not any(row.keys().isdisjoint(QUESTION_NAMES) for _, row in rows)

    def _lines(self, place: str, first: memoryview) -> Values:
        if len(first) > MAX_RECORD_BYTES:
            raise too_large(self.path, place)
        yield place, self._decoded(place, first)
        while self._next():
            yield (place := f"line {self._line_here()}"), self._row(place)

    def _row(self, place: str) -> Any:
        """Rows mostly end alike. If the text up to the next such end decodes, it is the row, and is read only once."""
        end = self._buffer.find(self._joint, self._at, self._at + _USUAL_ROW) + 1 if self._joint else 0
        if end:
            try:
                row = self._decode(memoryview(self._buffer)[self._at : end])
                self._at = end
                return row
            except _UNDECODABLE:
                pass
        piece = self._record(place)
        if joint := _JOINT.match(self._buffer, self._at - 1):
            self._joint = joint[0]
        return self._decoded(place, piece)

    def _decoded(self, place: str, piece: bytes | memoryview) -> Any:
        return decode(f"{self.path}, {place}", piece, self._type)

    def _record(self, place: str) -> memoryview:
        try:
            return self._value(place)
        except _TooLarge:
            raise too_large(self.path, place) from None

    def _value(self, limited: object = None) -> memoryview:
        """Step over one value. The decoder checks it, and tells where it ends by objecting to what follows."""
        self._next()
        while True:
            rest = memoryview(self._buffer)[self._at :]
            try:
                _SKIP(rest)
                fault, at = "", len(rest)
            except msgspec.DecodeError as error:
                fault = str(error)
                at = int(byte[1]) if (byte := _BYTE.search(fault)) else len(rest)
                if "trailing characters" in fault:
                    fault, at = "", at - 1
            except RecursionError:
                raise self._fault("", self._at) from None
            if limited and at > MAX_RECORD_BYTES:
                raise _TooLarge
            if at > len(rest) - _LONGEST_TOKEN and self._read_more():
                continue
            if not fault:
                self._at += at
                return rest[:at]
            if not self._nulls_for_non_numbers():
                raise self._fault(fault, self._at + at)

    def _next(self) -> bytes:
        """Skip white space, and give the byte that follows, which is empty at the end of the file."""
        while not (found := _CONTENT.search(self._buffer, self._at)):
            self._at = len(self._buffer)
            if not self._read_more():
                return b""
        self._at = found.start()
        return found[0]

    def _end(self) -> None:
        if self._next():
            raise self._fault("trailing characters", self._at)

    def _read_more(self) -> bool:
        """At least double what is unread, so that a large value is scanned only a few times."""
        unread = len(self._buffer) - self._at
        new, size = [], 0
        while size <= unread and (chunk := next(self._chunks, None)) is not None:
            new.append(chunk)
            size += len(chunk)
        if size:
            self._line_here()
            self._columns = self._column(self._at) - 1
            self._buffer, self._at, self._counted = b"".join([self._buffer[self._at :], *new]), 0, 0
        return bool(size)

    def _nulls_for_non_numbers(self) -> bool:
        """Python's `json` writes pandas' empty cells as NaN, which is not JSON. False if there is no such cell."""
        unread = self._buffer[self._at :]
        mended = _STRING_OR_NON_NUMBER.sub(lambda found: found[0] if found[0][:1] == b'"' else b"null", unread)
        self._buffer = self._buffer[: self._at] + mended
        return mended != unread

    def _line_here(self) -> int:
        self._line += self._buffer.count(b"\n", self._counted, self._at)
        self._counted = self._at
        return self._line

    def _column(self, at: int) -> int:
        start = self._buffer.rfind(b"\n", 0, at)
        return at - start + (self._columns if start < 0 else 0)

    def _fault(self, fault: str, at: int) -> UrqaError:
        self._at = at = min(at, len(self._buffer.rstrip()) - 1)
        near = self._buffer[max(0, at - 30) : at + 20].decode(errors="replace").strip()
        too_deep = f"the JSON is nested deeper than the limit of {MAX_NESTING} levels"
        cause = explained(ValueError(fault)) if fault else too_deep
        return UrqaError(f"{self.path}, line {self._line_here()}, column {self._column(at)}: {cause} (near {near!r}).")


class _TooLarge(Exception):
    pass


def decode(where: object, piece: bytes | memoryview | Raw, type: Any = Any) -> Any:
    try:
        return msgspec.json.decode(piece, type=type)
    except _UNDECODABLE as error:
        raise UrqaError(f"{where}: {explained(error)}.") from error


def duplicate(place: str, id: str, what: str = "id") -> UrqaError:
    return UrqaError(f"{place}: duplicate {what} {id!r}. Two runs may have been appended; keep one row for each.")
