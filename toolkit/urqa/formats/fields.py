"""Checking and converting one field of a row, with errors that name the field."""

import reprlib
from functools import cache
from typing import Any

import msgspec

from urqa.formats.jsonfile import MAX_NESTING

Row = dict[str, Any]


class LayoutError(Exception):
    """A row that cannot be read. The caller adds the file and the place."""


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


def parsed(key: str, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    try:
        return msgspec.json.decode(value)
    except (msgspec.DecodeError, RecursionError) as error:
        raise LayoutError(f"'{key}' is a string, but not one that holds JSON: {show(value)}.") from error


@cache
def _holder(type: Any) -> Any:
    # msgspec analyses a struct's types once, but a bare type on every call.
    return msgspec.defstruct("Holder", [("value", type)], array_like=True)


def convert(key: str, value: Any, type: Any) -> Any:
    try:
        return msgspec.convert((value,), _holder(type), strict=False).value
    except msgspec.ValidationError as error:
        raise LayoutError(f"'{key}' is malformed: {str(error).replace('$[0]', key)}.") from error


def not_too_deep(key: str, value: Any, depth: int = 1) -> Any:
    if isinstance(value, dict | list):
        if depth > MAX_NESTING:
            raise LayoutError(f"'{key}' is nested deeper than the limit of {MAX_NESTING} levels.")
        for item in value.values() if isinstance(value, dict) else value:
            not_too_deep(key, item, depth + 1)
    return value


def answer_text(answer: str | int | float) -> str:
    """An answer that was saved as a number. pandas makes 1993.0 of 1993 wherever a column has an empty cell."""
    return str(int(answer) if isinstance(answer, float) and answer.is_integer() else answer)


def show(value: Any) -> str:
    return reprlib.repr(value)
