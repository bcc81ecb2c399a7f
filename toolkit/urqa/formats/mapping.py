"""A file whose columns have names of the user's own, and renaming its rows."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from urqa.core.arguments import listed
from urqa.core.errors import UrqaError
from urqa.formats.answers import GOLD_KEYS
from urqa.formats.context import CONTEXT_KEYS
from urqa.formats.fields import (
    FILED_UNDER,
    ID_NAMES,
    QUESTION_NAMES,
    LayoutError,
    Row,
    Rows,
    cell_text,
    convert,
    plain_name,
    show_keys,
    spelled_out,
)
from urqa.formats.support import PASSAGES, SENTENCES
from urqa.runtime.files import StrPath

# Each field, with the keys that it stands in place of. The first is the one that layouts read.
_FIELDS: dict[str, tuple[str, ...]] = {
    "id": ID_NAMES,
    "question": QUESTION_NAMES,
    "answer": ("answer", *GOLD_KEYS),
    "context": CONTEXT_KEYS,
    "title": ("title",),
    PASSAGES: (PASSAGES, "supporting_paragraphs", "supporting_facts"),
    SENTENCES: (SENTENCES, "supporting_facts"),
    **{name: (name,) for name in ("supporting_facts", "answer_aliases", "evidences", "type", "level")},
}
_REPEATABLE = ("answer", "context", "title", PASSAGES, SENTENCES)
_SHEET = "sheet"
# A JSON row may leave out a key that later ones have.
_ROWS_SEARCHED = 1000


class Mapped(os.PathLike[str]):
    """A file or hub dataset, with the column that holds each field. It goes wherever a file's path does.

    `Mapped("quiz.xlsx", question="Prompt", context=["Text A", "Text B"])` is `--column question=Prompt` and so on.
    """

    def __init__(self, source: StrPath, /, **columns: str | Iterable[str]) -> None:
        if not isinstance(source, str | os.PathLike):
            raise UrqaError("Mapped takes a file or a hub dataset. For rows in memory, rename their keys.")
        self.source: StrPath = unmapped(source)
        self.columns: dict[str, list[str]] = {field: listed(keys) for field, keys in sorted(columns.items())}
        for field, keys in self.columns.items():
            if field not in (*_FIELDS, _SHEET):
                raise UrqaError(
                    f"--column {field}=...: there is no field called {field!r}. Write FIELD=KEY, where KEY is your "
                    f"file's column and FIELD is one of {', '.join(_FIELDS)} and {_SHEET}."
                )
            if not keys or not all(isinstance(key, str) and key for key in keys):
                raise UrqaError(f"--column {field}= lacks the name of a column.")
            if len(keys) > 1 and field not in _REPEATABLE:
                raise UrqaError(f"--column {field} is given twice. Only {', '.join(_REPEATABLE)} can be repeated.")
        self.sheet = next(iter(self.columns.get(_SHEET, ())), None)

    @property
    def options(self) -> list[str]:
        """Each FIELD=KEY, as `with_columns` takes them."""
        return [f"{field}={key}" for field, keys in self.columns.items() for key in keys]

    def __fspath__(self) -> str:
        return os.fspath(self.source)

    __str__ = __fspath__

    def __repr__(self) -> str:
        return f"Mapped({self.source!r}, **{self.columns!r})"


def with_columns(source: StrPath, options: Iterable[str] | None) -> StrPath:
    """`source` with the values of `--column FIELD=KEY`, or `source` itself if there are none."""
    columns: dict[str, list[str]] = {}
    for option in options or ():
        field, equals, key = option.partition("=")
        if not equals:
            raise UrqaError(f"--column {option} is not FIELD=KEY. An example: --column question=Prompt.")
        columns.setdefault(plain_name(field), []).append(key.strip())
    return Mapped(source, **columns) if columns else source


def unmapped(source: StrPath) -> StrPath:
    return source.source if isinstance(source, Mapped) else source


def column_options(source: object) -> list[str]:
    """The options that `with_columns` would make this source with. Most sources have none."""
    return source.options if isinstance(source, Mapped) else []


def checked_rows(source: Mapped, rows: Rows) -> Rows:
    """The same rows, once each named column has been found in them."""
    missing = [(field, key) for field, keys in source.columns.items() if field != _SHEET for key in keys]
    head = []
    for place, row in islice(rows, _ROWS_SEARCHED):
        head.append((place, row))
        if not (missing := [(field, key) for field, key in missing if _find(row, key) is _ABSENT]):
            break
    if missing and head:
        field, key = missing[0]
        names = dict.fromkeys(name for _, row in head for name in column_names(row))
        where = f" in its first {_ROWS_SEARCHED:,} rows" * (len(head) == _ROWS_SEARCHED)
        raise UrqaError(
            f"{source} has no column {key!r}{where}, which --column {field}={key} names. "
            f"Its columns are {show_keys(names)}."
        )
    return chain(head, rows)


def column_names(value: Any, prefix: str = "") -> Iterator[str]:
    """A row's keys as `--column` takes them, with nested ones such as 'docs.text'."""
    inner = value[0] if isinstance(value, list) and value else value
    if isinstance(inner, dict) and inner and prefix.count(".") < 4:
        for key, item in inner.items():
            yield from column_names(item, f"{prefix}{key}.") if key not in ("", FILED_UNDER) else ()
    elif prefix:
        yield prefix[:-1]


def take_mapped(source: Mapped, row: Row) -> tuple[Row, Row, list[int] | None]:
    """The row without the named columns, and their cells under the keys that layouts read.

    Where empty passages were dropped, the third value has the positions that the others had.
    """
    cells = {
        field: [None if (cell := _find(row, key)) is _ABSENT else cell for key in keys]
        for field, keys in source.columns.items()
        if field != _SHEET
    }
    for key in (key for field in cells for key in source.columns[field]):
        row = _without(row, key)
    fields = {field: own[0] if len(own) == 1 else _joined(own) for field, own in cells.items()}
    filled = None
    if "context" in fields and (len(cells["context"]) > 1 or isinstance(fields["context"], list)):
        filled = _drop_empty_passages(fields)
    for field in fields.keys() & {"id", "question", "type", "context"}:
        fields[field] = cell_text(fields[field])
    return row, {_FIELDS[field][0]: value for field, value in fields.items() if value is not None}, filled


def renumbered(row: Row, filled: list[int]) -> Row:
    """The row with its support at the passages' new positions. As given, positions count the empty columns too."""

    def moved(key: str, at: int) -> int:
        if at not in filled:
            raise LayoutError(f"{key!r} names passage {at}, counting from 0, but that one is empty or absent.")
        return filled.index(at)

    if (key := "supporting_paragraphs") in row:
        row[key] = [moved(key, at) for at in convert(key, row[key], list[int])]
    if (key := "supporting_positions") in row:
        row[key] = [[moved(key, at), sentence] for at, sentence in convert(key, row[key], list[tuple[int, int]])]
    return row


def replaced_keys(source: Mapped) -> set[str]:
    """The keys that would otherwise be read for the mapped fields."""
    return {key for field in source.columns for key in _FIELDS.get(field, ())}


def _joined(cells: list[Any]) -> list[Any]:
    """The items of several columns in one list. An empty cell keeps its place."""
    spelt = (spelled_out(cell) if str(cell)[:2] in ('["', "['", "[{", "[[", "[]") else cell for cell in cells)
    return [item for cell in spelt for item in (cell if isinstance(cell, list) else [cell])]


def _drop_empty_passages(fields: Row) -> list[int] | None:
    """Questions differ in how many passage columns they fill. What is given for each passage goes with it."""
    passages = fields["context"]
    kept = [at for at, each in enumerate(passages) if each is not None and str(each).strip()]
    for field in ("title", PASSAGES):
        own = fields.get(field)
        if isinstance(own, list) and (field == "title" or any(isinstance(each, bool) for each in own)):
            if len(own) == len(passages):
                fields[field] = [own[at] for at in kept]
            elif len(kept) < len(passages):
                raise LayoutError(f"{field!r} has {len(own)} values, but there are {len(passages)} passage columns.")
    fields["context"] = [cell_text(passages[at]) for at in kept] or None
    return kept if len(kept) < len(passages) else None


_ABSENT = object()


def _step(row: Row, key: str) -> tuple[str, str] | None:
    """The member of `row` that `key` starts with, and the rest of the key. A table's names are in plain spelling."""
    parts = key.split(".")
    for count in range(len(parts), 0, -1):
        name, rest = ".".join(parts[:count]), ".".join(parts[count:])
        if name in row:
            return name, rest
        if len(alike := [own for own in row if plain_name(own) == plain_name(name)]) == 1:
            return alike[0], rest
    return None


def _find(value: Any, key: str) -> Any:
    """What stands under 'a.b'. In a list, a number picks an item, from 0, and a name is looked up in every item."""
    if not key:
        return value
    value = spelled_out(value)
    if isinstance(value, dict):
        return _find(value[step[0]], step[1]) if (step := _step(value, key)) else _ABSENT
    if not isinstance(value, list):
        return _ABSENT
    first, _, rest = key.partition(".")
    if first.isdecimal():
        return _find(value[int(first)], rest) if int(first) < len(value) else _ABSENT
    found = [_find(item, key) for item in value]
    return _ABSENT if all(each is _ABSENT for each in found) else [None if each is _ABSENT else each for each in found]


def _without(row: Row, key: str) -> Row:
    """A list that held the key goes whole, since a split would leave what remains of it out of step."""
    if not (step := _step(row, key)):
        return row
    name, rest = step
    if rest and isinstance(row[name], dict) and (inner := _without(row[name], rest)):
        return row | {name: inner}
    return {own: value for own, value in row.items() if own != name}
