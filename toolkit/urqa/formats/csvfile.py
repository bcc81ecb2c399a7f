"""Tables as spreadsheets and pandas save them."""

import csv
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice, zip_longest

from urqa.core.errors import UrqaError
from urqa.formats.fields import plain_name, show_keys
from urqa.formats.streams import MAX_RECORD_BYTES, text_lines
from urqa.runtime.files import StrPath

LINES_ABOVE_HEADER = 20

# Whether a cell, spelt as `plain_name` does, shows its row to be the header.
HeaderTest = Callable[[str], bool]


def csv_rows(
    path: StrPath, chunks: Iterable[bytes], heads: HeaderTest, *, full: bool = False, advice: str = ""
) -> Iterator[tuple[str, dict[str, str | None]]]:
    """(place, row) for each row that is not blank. An empty cell is None, and so is a missing one unless `full`.

    `advice` follows the file's columns in the error for a header that `heads` does not know.
    """
    lines = text_lines(path, chunks)
    first = list(islice(lines, LINES_ABOVE_HEADER))
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))
    reader = csv.reader(
        chain(first, lines), delimiter=_delimiter(path, first, heads, advice), skipinitialspace=True, strict=True
    )
    header = None
    try:
        for cells in reader:
            place = f"line {reader.line_num}"
            if header is None:
                header = header_names(f"{path}, {place}", cells) if is_header(cells, heads) else None
            elif any(cell.strip() for cell in cells):
                if any(cell.strip() for cell in cells[len(header) :]):
                    raise UrqaError(f"{path}, {place}: more cells than columns. Put answers with commas in quotes.")
                if full and len(cells) < len(header):
                    raise UrqaError(f"{path}, {place}: fewer cells than columns. The file may be truncated.")
                yield place, dict(zip_longest(header, (cell.strip() or None for cell in cells[: len(header)])))
    except csv.Error as error:
        raise UrqaError(
            f"{path}, line {reader.line_num}: a quotation mark is not closed where its cell ends, or the cell is over "
            f"{MAX_RECORD_BYTES >> 20} MB. The file may be truncated."
        ) from error


def _delimiter(path: StrPath, lines: list[str], heads: HeaderTest, advice: str) -> str:
    """The delimiter that makes a header of one of the first lines; spreadsheets put titles above it."""
    for line in lines:
        for delimiter in ",;\t|":
            if is_header([cell.strip(' "\n') for cell in line.split(delimiter)], heads):
                return delimiter
    text = "".join(lines)
    # The first line that fills several cells.
    tables = (max((line.split(delimiter) for delimiter in ",;\t|"), key=len) for line in lines)
    named = ([name for cell in cells if (name := cell.strip(' "\n'))] for cells in tables)
    columns = next((names for names in named if len(names) > 1), None)
    raise UrqaError(
        f"{path} is neither JSON nor CSV with a header such as 'id,question,answer': it starts with {text[:40]!r}."
        + (f" Its columns seem to be {show_keys(columns)}. {advice}" if advice and columns else "")
    )


def is_header(cells: list[str], heads: HeaderTest) -> bool:
    return len(cells) > 1 and any(heads(plain_name(cell)) for cell in cells)


def header_names(where: str, cells: list[str]) -> list[str]:
    names = list(map(plain_name, cells))
    name, count = Counter(filter(None, names)).most_common(1)[0]
    if count > 1:
        raise UrqaError(f"{where}: the column {name!r} stands twice in the header. Rename one.")
    return names
