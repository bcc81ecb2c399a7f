"""Rows from Excel and OpenDocument workbooks."""

import datetime
import io
from collections.abc import Iterable
from typing import Any

from urqa.core.errors import UrqaError
from urqa.formats.csvfile import LINES_ABOVE_HEADER, HeaderTest, header_names, is_header
from urqa.formats.fields import Rows, plain_name, show_keys
from urqa.runtime.files import StrPath

# A zip archive (xlsx, xlsb, ods), and the container of xls.
WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

_Grid = list[list[Any]]


def workbook_rows(
    path: StrPath, chunks: Iterable[bytes], heads: HeaderTest, asks: HeaderTest, sheet: str | None
) -> Rows:
    """The rows of `sheet`, or of the only one with questions, whose column `asks` tells.

    Cells are text, as in a CSV file, apart from dates and true or false.
    """
    from python_calamine import CellError

    grids = _grids(path, b"".join(chunks), sheet)
    name, top = _chosen(path, grids, heads, asks)
    header = header_names(f"{path}, sheet {name!r}, row {top + 1}", _texts(grids[name][top]))
    for number, cells in enumerate(grids[name][top + 1 :], top + 2):
        place = f"sheet {name!r}, row {number}"
        row = {column: _value(cell) for column, cell in zip(header, cells, strict=True) if column}
        for column, cell in row.items():
            if isinstance(cell, CellError):
                raise UrqaError(f"{path}, {place}: {column!r} holds the error {cell.value}. Mend or clear that cell.")
        # A header may be two rows high, or stand again further down.
        repeats = any(asks(column) and plain_name(str(cell)) == column for column, cell in row.items())
        if not repeats and any(cell is not None for cell in row.values()):
            yield place, row


def _grids(path: StrPath, data: bytes, wanted: str | None) -> dict[str, _Grid]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        if wanted is None:
            names = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
        elif not (names := [each.name for each in sheets if each.name.strip().casefold() == wanted.casefold()]):
            raise UrqaError(
                f"{path} has no sheet {wanted!r}, which --column sheet={wanted} names. "
                f"Its sheets are {show_keys(each.name for each in sheets)}."
            )
        return {name: _grid(book, name) for name in names}
    except CalamineError as error:
        raise UrqaError(
            f"{path} cannot be opened as a workbook: it is another kind of archive, is damaged or has a password. "
            "Unpack it, or save it again as .xlsx or CSV."
        ) from error


def _grid(book: Any, name: str) -> _Grid:
    """A cell that is merged over several rows, such as a passage that questions share, stands in each of them."""
    from python_calamine import MergedCellsNotSupported

    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    grid: _Grid = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for (top, left), (bottom, _) in merged:
        for row in grid[top + 1 : bottom + 1]:
            row[left : left + 1] = grid[top][left : left + 1]
    return grid


def _chosen(path: StrPath, grids: dict[str, _Grid], heads: HeaderTest, asks: HeaderTest) -> tuple[str, int]:
    """The sheet, and the index of its header."""
    tops = {name: [_texts(row) for row in grid[:LINES_ABOVE_HEADER]] for name, grid in grids.items()}
    for test in (asks, heads):
        headers = {
            name: next((at for at, row in enumerate(rows) if _is_header(row, test)), None)
            for name, rows in tops.items()
        }
        found = [(name, at) for name, at in headers.items() if at is not None and at + 1 < len(grids[name])]
        if len(found) > 1 and test is asks:
            raise UrqaError(
                f"{path} has questions in several sheets: {show_keys(name for name, _ in found)}. "
                "Choose one with --column sheet=NAME."
            )
        if len(found) == 1:
            return found[0]
    widest = {name: max(([*filter(None, row)] for row in rows), key=len) for name, rows in tops.items() if rows}
    listing = "".join(f" The sheet {name!r} has the columns {show_keys(row)}." for name, row in widest.items())
    raise UrqaError(
        f"{path} has no sheet with questions under a header.{listing} Name their column with --column question=KEY."
    )


def _is_header(cells: list[str], test: HeaderTest) -> bool:
    return is_header([cell for cell in cells if plain_name(cell)], test)


def _texts(cells: list[Any]) -> list[str]:
    return ["" if (value := _value(cell)) is None else str(value) for cell in cells]


def _value(cell: Any) -> Any:
    if isinstance(cell, datetime.datetime):
        return cell.date() if cell.time() == datetime.time() else cell.isoformat(" ")
    if isinstance(cell, datetime.time):
        return cell.isoformat("seconds" if cell.second else "minutes")
    if isinstance(cell, float):
        # Excel keeps every number as a float, and shows 15 digits of it.
        return str(int(cell)) if cell.is_integer() else f"{cell:.15g}"
    if isinstance(cell, str | int | datetime.timedelta) and not isinstance(cell, bool):
        return str(cell).strip() or None
    return cell
