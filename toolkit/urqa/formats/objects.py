"""The rows of a file that is one JSON object: a single row, a table by columns, a wrapper, or values by id."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
from msgspec import Raw

from urqa.core.errors import UrqaError
from urqa.formats.fields import FILED_UNDER, ID_NAMES, QUESTION_NAMES, Rows, show_keys
from urqa.formats.jsonfile import decode, duplicate
from urqa.formats.streams import MAX_RECORD_BYTES, too_large
from urqa.runtime.decoding import explained
from urqa.runtime.files import StrPath

_KEY_END = re.compile(rb'"\s*:')
_LIST_OF_OBJECTS = re.compile(rb"\[\s*\{")
_WRAPPERS = ("data", "results", "predictions")


class JsonObject:
    def __init__(self, path: StrPath, piece: memoryview | Raw) -> None:
        self.path, self._piece = path, piece
        self.members: dict[str, Raw] = decode(path, piece, dict[str, Raw])

    def opens(self, name: str) -> bytes:
        """The first byte of a member's value, which tells its kind."""
        return bytes(memoryview(self.members[name])[:1]) if name in self.members else b""

    def rows(self, noun: str, questions: Sequence[str] = QUESTION_NAMES) -> Rows:
        """A value by id becomes a row of `FILED_UNDER` and, unless it is an object, "answer".

        `questions` are the keys that a row's question may stand under.
        """
        key = next((name for name in (*questions, *ID_NAMES) if name in self.members), None)
        lists = [name for name, value in self.members.items() if _LIST_OF_OBJECTS.match(value)]
        if key and self.opens(key) in b"{[":
            return self._numbered(noun, self._by_columns())
        if self.opens("columns") == self.opens("data") == b"[":
            return self._numbered(noun, self._split_table())
        if lists and key not in questions and (not key or self._holds_rows(lists, questions)):
            return self._numbered(noun, decode(self.path, self.members[self._only(lists, questions)], list[Raw]))
        if key or "extra_info" in self.members:
            return self._numbered(noun, [self._piece])
        if wrapper := next((name for name in _WRAPPERS if self.opens(name) in (b"{", b"[")), None):
            inner = self.members[wrapper]
            return (
                JsonObject(self.path, inner).rows(noun, questions)
                if self.opens(wrapper) == b"{"
                else self._items(noun, inner)
            )
        return (
            (f"id {id!r}", (value if isinstance(value, dict) else {"answer": value}) | {FILED_UNDER: id})
            for id, value in by_id(self.path, "the file", self._piece, Any).items()
        )

    def rows_by_label(self) -> Rows:
        """The rows of a table whose columns map ids to cells."""
        names = [name for name in self.members if self.opens(name) == b"{"]
        columns = {name: by_id(self.path, repr(name), self.members[name], Any) for name in names}
        for id in dict.fromkeys(id for column in columns.values() for id in column):
            yield f"id {id!r}", {name: column.get(id) for name, column in columns.items()} | {FILED_UNDER: id}

    def _holds_rows(self, lists: Iterable[str], questions: Sequence[str]) -> list[str]:
        """The lists whose first object has an id or a question, and is no retrieved passage."""
        firsts = {name: decode(self.path, decode(self.path, self.members[name], list[Raw])[0]) for name in lists}
        return [
            name
            for name, row in firsts.items()
            if not row.keys().isdisjoint(questions)
            or (not row.keys().isdisjoint(ID_NAMES) and row.keys().isdisjoint({"title", "text", "contents"}))
        ]

    def _only(self, lists: list[str], questions: Sequence[str]) -> str:
        likely = ["data"] if "data" in lists else self._holds_rows(lists, questions) or lists
        if len(likely) > 1:
            raise UrqaError(
                f"{self.path} holds several lists of rows: {show_keys(likely)}. Save the one that is meant by itself."
            )
        return likely[0]

    def _items(self, noun: str, array: Raw) -> Rows:
        return self._numbered(noun, decode(self.path, array, list[Raw]))

    def _numbered(self, noun: str, pieces: Iterable[Any]) -> Rows:
        for number, piece in enumerate(pieces, 1):
            place = f"{noun} {number}"
            if len(piece) > MAX_RECORD_BYTES:
                raise too_large(self.path, place)
            yield place, decode(f"{self.path}, {place}", piece)

    def _by_columns(self) -> Iterable[bytes]:
        columns = {}
        for name, column in self.members.items():
            cells = decode(
                f"{self.path} looks like a table, but in its column {name!r}", column, list[Raw] | dict[str, Raw]
            )
            columns[name] = cells if isinstance(cells, dict) else dict(enumerate(cells))
        for label in dict.fromkeys(label for column in columns.values() for label in column):
            yield msgspec.json.encode({name: column[label] for name, column in columns.items() if label in column})

    def _split_table(self) -> Iterable[bytes]:
        where = f"{self.path} looks like a table by rows"
        names = decode(where, self.members["columns"], list[str])
        for cells in decode(where, self.members["data"], list[list[Raw]]):
            yield msgspec.json.encode(dict(zip(names, cells, strict=False)))


def by_id(path: StrPath, what: str, piece: Raw | memoryview, type: Any) -> dict[str, Any]:
    """An object whose values are all of `type`. A repeated id is refused."""
    try:
        values = msgspec.json.decode(piece, type=dict[str, type], strict=False)
        # Decoders keep the last of repeated keys without a word. Only more key endings than keys can mean a repeat.
        if len(_KEY_END.findall(piece)) > len(values):
            id, count = Counter(id for id, _ in json.loads(bytes(piece), object_pairs_hook=list)).most_common(1)[0]
            if count > 1:
                raise duplicate(f"{path}, in {what}", id)
    except msgspec.ValidationError as error:
        raise UrqaError(f"{path}: {_culprit(what, piece, type)}.") from error
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise UrqaError(f"{path}: {explained(error, what)}.") from error
    return values


def _culprit(what: str, piece: Raw | memoryview, type: Any) -> str:
    """Which value did not fit `type`; msgspec's own message leaves out the key."""
    id = None
    try:
        for id, value in msgspec.json.decode(piece, type=dict[str, Raw]).items():  # noqa: B007
            msgspec.json.decode(value, type=type, strict=False)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        if id is not None:
            return f"for id {id!r}, {explained(error, what)}"
    return f"{what} should map ids to predictions"
