"""Excel and OpenDocument workbooks."""

from collections.abc import Iterator
from typing import IO, Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from embedgrid.corpora.formats.cells import as_text
from embedgrid.corpora.formats.grid import NumberedRow, grid_records
from embedgrid.corpora.formats.header import HEADER_WITHIN_ROWS
from embedgrid.corpora.formats.names import LABEL_NAMES, LIKELY_LABEL_NAMES, TEXT_NAMES, Expected, plain
from embedgrid.corpora.formats.records import Records
from embedgrid.runtime.errors import InputError

_LARGEST_EXACT_INTEGER = 2**53


def read_workbook(name: str, file: IO[bytes], expected: Expected) -> Records:
    """Read the visible sheet whose header names a text and a label, or else the one with most cells."""
    try:
        book = CalamineWorkbook.from_filelike(file)
        sheets = [
            _load(book, sheet.name)
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        ]
    except CalamineError:
        raise InputError(f"{name} is damaged, locked or not a workbook: save it again as .xlsx or CSV.") from None
    sheets = [sheet for sheet in sheets if sheet.height]
    if not sheets:
        return Records(name, [], [], [], "row")
    chosen = max(sheets, key=lambda sheet: (_roles_named(sheet, expected), sheet.height * sheet.width))
    notes = [f"sheet {chosen.name!r}", *(f"sheet {sheet.name!r} not read" for sheet in sheets if sheet is not chosen)]
    return grid_records(name, _rows(chosen), expected, notes, "row")


def _load(book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # As in .ods files.
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _roles_named(sheet: CalamineSheet, expected: Expected) -> int:
    """How many of the text and the label one of the top rows names."""
    texts = {plain(expected.text)} if expected.text else TEXT_NAMES
    labels = {plain(expected.label)} if expected.label else LABEL_NAMES | LIKELY_LABEL_NAMES
    rows = [{plain(as_text(cell)) for cell in row} for row in sheet.to_python(nrows=HEADER_WITHIN_ROWS)]
    return max((bool(names & texts) + bool(names & labels) for names in rows), default=0)


def _rows(sheet: CalamineSheet) -> Iterator[NumberedRow]:
    rows = sheet.to_python(empty_as_none=True)
    top, left = sheet.start or (0, 0)
    # A cell that is merged down over several rows belongs to each of them.
    for (first, column), (last, _) in sheet.merged_cell_ranges or []:
        if first >= top and 0 <= column - left < sheet.width:
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    for number, row in enumerate(rows, top + 1):
        yield number, list(map(_value, row))


def _value(cell: Any) -> Any:
    """A workbook stores every number as a float."""
    is_whole = isinstance(cell, float) and cell.is_integer() and abs(cell) <= _LARGEST_EXACT_INTEGER
    return int(cell) if is_whole else cell
