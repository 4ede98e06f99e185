"""Excel and OpenDocument workbooks."""

from pathlib import Path

import fastexcel
import polars as pl

from embedgrid.corpora.formats.grid import SAMPLE_ROWS, find_header, grid_records
from embedgrid.corpora.formats.names import Expected
from embedgrid.corpora.formats.records import Records
from embedgrid.corpora.limits import MAX_WORKBOOK_BYTES
from embedgrid.runtime.errors import InputError


def read_workbook(path: Path, expected: Expected) -> Records:
    """Read the visible sheet whose header names a text and a label, or else the one with most cells."""
    if path.stat().st_size > MAX_WORKBOOK_BYTES:
        raise InputError(f"{path.name} is a workbook of over {MAX_WORKBOOK_BYTES // 10**6} MB: save it as CSV.")
    try:
        book = fastexcel.read_excel(path.read_bytes())
        sheets = [book.load_sheet(name, header_row=None, dtypes="string") for name in book.sheet_names]
        grids = {
            sheet.name: sheet.to_polars().fill_null("")
            for sheet in sheets
            if sheet.visible == "visible" and sheet.height
        }
    except fastexcel.FastExcelError:
        raise InputError(f"{path.name} is damaged, locked or not a workbook: save it again as .xlsx or CSV.") from None
    if not grids:
        return Records(path.name, [], [], [])
    chosen = max(grids, key=lambda name: _promise(grids[name], expected))
    notes = [f"sheet {chosen!r}", *(f"sheet {name!r} not read" for name in grids if name != chosen)]
    return grid_records(path.name, enumerate(map(list, grids[chosen].iter_rows()), 1), expected, notes)


def _promise(grid: pl.DataFrame, expected: Expected) -> tuple[int, int]:
    rows = [list(cells) for cells in grid.head(SAMPLE_ROWS).iter_rows()]
    return expected.matches(rows[find_header(rows, expected)]), grid.height * grid.width
