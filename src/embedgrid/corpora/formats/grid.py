"""Rows of cells, from a CSV file or a sheet, to records."""

from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile
from statistics import median_high
from typing import Any

from embedgrid.corpora.formats.cells import as_text
from embedgrid.corpora.formats.header import find_header
from embedgrid.corpora.formats.names import Expected, distinct_names
from embedgrid.corpora.formats.records import Record, Records
from embedgrid.runtime.errors import InputError

SAMPLE_ROWS = 300

NumberedRow = tuple[int, list[Any]]


def grid_records(
    name: str, rows: Iterable[NumberedRow], expected: Expected, notes: list[str], place_name: str
) -> Records:
    rows = iter(rows)
    first: list[NumberedRow] = []
    sample: dict[int, list[str]] = {}
    for number, cells in rows:
        texts = [as_text(cell).strip() for cell in cells]
        if any(texts):
            sample[number] = texts
        if sample:
            first.append((number, cells))
        if len(first) >= SAMPLE_ROWS and number >= (expected.header_row or 0):
            break
    if not sample:
        return Records(name, [], [], notes, place_name)

    header = find_header(name, place_name, sample, expected)
    if header.row is None:
        notes.append("no header")
        columns = distinct_names([""] * median_high(map(len, sample.values())))
    else:
        columns = distinct_names(sample[header.row])
        if skipped := sum(number <= header.last_row for number in sample) - 1:
            notes.append(f"header in {place_name} {header.row}, {skipped} title row(s) skipped")
    data = chain(dropwhile(lambda row: row[0] <= header.last_row, first), rows)
    return Records(name, _named(name, data, columns), columns, notes, place_name, header=sample.get(header.row or 0))


def _named(name: str, rows: Iterable[NumberedRow], columns: list[str]) -> Iterator[tuple[int, Record]]:
    width = len(columns)
    for line, cells in rows:
        if len(cells) != width:
            if any(cell.strip() for cell in cells[width:]):
                raise InputError(
                    f"Line {line} of {name} has {len(cells)} fields, but the table has {width} column(s): "
                    "put double quotes around a text that contains the separator."
                )
            cells = cells + [""] * (width - len(cells))
        yield line, dict(zip(columns, cells, strict=False))
