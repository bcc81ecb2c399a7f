"""Checking and converting one field of a row, with errors that name the field."""

import ast
import datetime
import re
import reprlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from typing import Any

import msgspec

from urqa.formats.streams import MAX_NESTING
from urqa.runtime.decoding import explained

Row = dict[str, Any]
# Each row with its place in the source, such as "line 3".
Rows = Iterator[tuple[str, Any]]

# The key under which a row of values by id has the name that it stood under.
FILED_UNDER = "urqa_filed_under"
# What rows call their id and their question, in order of preference.
ID_NAMES = ("_id", "id", "question_id", "qid")
QUESTION_NAMES = ("question", "question_text")
NAME_THE_QUESTION = "Name the one that holds the questions with --column question=KEY."


class LayoutError(Exception):
    """A row that cannot be read. The caller adds the file and the place."""


def plain_name(name: str) -> str:
    """A column's name as code would spell it: 'Predicted Answer' gives 'predicted_answer'."""
    return re.sub(r"[\s-]+", "_", name.strip().lower())


def by_rows(key: str, value: Any) -> list[Any]:
    """A list as it is, or Hugging Face's dict of columns as a list of dicts."""
    if isinstance(value, list):
        return value
    if not isinstance(value, dict):
        raise LayoutError(f"'{key}' should be a list, but is {show(value)}.")
    columns = convert(key, {name: item for name, item in value.items() if item is not None}, dict[str, list[Any]])
    if len({len(column) for column in columns.values()}) > 1:
        raise LayoutError(f"the columns of '{key}' differ in length.")
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]


def spelled_out(value: Any) -> Any:
    """The list or object that a table's cell spells, as JSON or as Python does. Any other value stays as it is."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{", "null")):
        with suppress(msgspec.DecodeError, RecursionError):
            return msgspec.json.decode(value)
        # The way through JSON refuses all that JSON cannot hold.
        with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            return msgspec.json.decode(msgspec.json.encode(ast.literal_eval(value)))
    return value


def parsed(key: str, value: Any) -> Any:
    """As `spelled_out`, for a field that cannot be text."""
    if isinstance(found := spelled_out(value), str):
        raise LayoutError(f"'{key}' should be a JSON list, but is the text {show(value)}.")
    return found


def json_leaf(text: str) -> Any:
    """A value that `datasets` stored as JSON text. It keeps the text '1984' as it keeps the number, so both stay."""
    if text.startswith(('"', "[", "{")):
        with suppress(msgspec.DecodeError, RecursionError):
            return msgspec.json.decode(text)
    return text


def titled(pair: Any) -> Any:
    """[title, sentences] or [title, index] with its title as text, however `datasets` has stored the two."""
    if not isinstance(pair, list) or len(pair) != 2:
        return pair
    title, other = pair
    if isinstance(other, str) and isinstance(title, str):
        inner = json_leaf(other)
        if isinstance(inner, list) or other.lstrip("-").isdecimal():
            return [name if isinstance(name := json_leaf(title), str) else title, inner]
    return pair if isinstance(title, str | list | dict) else [msgspec.json.encode(title).decode(), other]


@cache
def _holder(type: Any) -> Any:
    # msgspec analyses a struct's types once, but a bare type on every call.
    return msgspec.defstruct("Holder", [("value", type)], array_like=True)


def convert(key: str, value: Any, type: Any) -> Any:
    try:
        return msgspec.convert((value,), _holder(type), strict=False).value
    except msgspec.ValidationError as error:
        raise LayoutError(f"{explained(ValueError(str(error).replace('$[0]', '$')), repr(key))}.") from error


def not_too_deep(key: str, value: Any, depth: int = 1) -> Any:
    if isinstance(value, dict | list):
        if depth > MAX_NESTING:
            raise LayoutError(f"'{key}' is nested deeper than the limit of {MAX_NESTING} levels.")
        for item in value.values() if isinstance(value, dict) else value:
            not_too_deep(key, item, depth + 1)
    return value


def answer_text(answer: str | int | float) -> str:
    """An answer that was not saved as text. pandas makes 1993.0 of 1993 wherever a column has an empty cell."""
    if isinstance(answer, bool):
        return "yes" if answer else "no"
    return str(int(answer) if isinstance(answer, float) and answer.is_integer() else answer)


def cell_text(cell: Any) -> Any:
    """A number or a date as text. Any other value stays as it is."""
    if isinstance(cell, datetime.date):
        return cell.isoformat()
    return answer_text(cell) if isinstance(cell, int | float) and not isinstance(cell, bool) else cell


def cell_items(cell: Any) -> list[Any]:
    """The list that a cell holds or spells out, or else the cell as its only item."""
    found = spelled_out(cell)
    return found if isinstance(found, list) else [] if cell is None else [cell]


def show(value: Any) -> str:
    return reprlib.repr(value)


def show_keys(keys: Iterable[str]) -> str:
    names = [repr(key[:40]) for key in keys]
    return ", ".join(names[:30]) + ", ..." * (len(names) > 30) or "none"


def show_some(names: Iterable[str]) -> str:
    first = list(islice(names, 4))
    return ", ".join(first if len(first) < 4 else [*first[:3], "..."])
