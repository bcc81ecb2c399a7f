"""Predictions as spreadsheets and pandas save them."""

import ast
import csv
import io
import re
import reprlib
from collections import Counter
from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import Any

import msgspec

from urqa.errors import UrqaError
from urqa.files import StrPath

ID_NAMES = ("_id", "id", "question_id", "qid")

_LINES_ABOVE_HEADER = 20


def plain_name(name: str) -> str:
    """A column's name as code would spell it: 'Predicted Answer' gives 'predicted_answer'."""
    return re.sub(r"[\s-]+", "_", name.strip().lower())


def list_cell(where: str, task: str, text: str) -> Any:
    """The list that a table's cell spells out."""
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError):
        pass
    try:
        # pandas and the csv module write a list as Python spells it. The way through JSON refuses all else.
        return msgspec.json.decode(msgspec.json.encode(ast.literal_eval(text)))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError) as error:
        raise UrqaError(f"{where}: {task!r} should be a JSON list, but is {reprlib.repr(text)}.") from error


def csv_rows(path: StrPath, data: bytes) -> Iterator[tuple[str, dict[str, str | None]]]:
    """(place, row) for each row that is not blank. An empty cell is None."""
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        raise UrqaError(f"{path} is not UTF-8 text. Save it as UTF-8 ('CSV UTF-8' in a spreadsheet).") from error
    reader = csv.reader(io.StringIO(text), delimiter=_delimiter(path, text), skipinitialspace=True, strict=True)
    header = None
    try:
        for cells in reader:
            place = f"line {reader.line_num}"
            if header is None:
                header = _header(f"{path}, {place}", cells) if _is_header(cells) else None
            elif any(cell.strip() for cell in cells):
                if any(cell.strip() for cell in cells[len(header) :]):
                    raise UrqaError(f"{path}, {place}: more cells than columns. Put answers with commas in quotes.")
                yield place, dict(zip_longest(header, (cell.strip() or None for cell in cells[: len(header)])))
    except csv.Error as error:
        raise UrqaError(f"{path}, line {reader.line_num}: the CSV is malformed or truncated ({error}).") from error


def _delimiter(path: StrPath, text: str) -> str:
    """The delimiter that makes a header of one of the first lines; spreadsheets put titles above it."""
    for line in islice(io.StringIO(text), _LINES_ABOVE_HEADER):
        for delimiter in ",;\t|":
            if _is_header([cell.strip(' "\n') for cell in line.split(delimiter)]):
                return delimiter
    raise UrqaError(f"{path} is neither JSON nor CSV with a header such as 'id,answer': it starts with {text[:40]!r}.")


def _is_header(cells: list[str]) -> bool:
    return len(cells) > 1 and any(plain_name(cell) in ID_NAMES for cell in cells)


def _header(where: str, cells: list[str]) -> list[str]:
    name, count = Counter(filter(None, map(plain_name, cells))).most_common(1)[0]
    if count > 1:
        raise UrqaError(f"{where}: the column {name!r} stands twice in the header. Rename one.")
    return cells
