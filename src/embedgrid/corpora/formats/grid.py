"""Rows of cells, from a CSV file or a sheet, to records: find the header below any title."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from statistics import median_high

from embedgrid.corpora.formats.names import Expected, unused
from embedgrid.corpora.formats.records import Record, Records
from embedgrid.runtime.errors import InputError

SAMPLE_ROWS = 200
_HEADER_WITHIN_ROWS = 30


def filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def find_header(rows: list[list[str]], expected: Expected) -> int:
    """The index of the row with the column names, or of the first data row if there is none."""
    top = rows[:_HEADER_WITHIN_ROWS]
    matches = [expected.matches(cells) for cells in top]
    if 2 in matches:
        return matches.index(2)
    usual = median_high([count for count in map(filled, rows) if count] or [0])
    # pandas and R leave the first name blank, above their row numbers.
    widths = [filled(cells) + (usual > 2 and len(cells) > 2 and not cells[0].strip()) for cells in top]
    first_full = next((index for index, width in enumerate(widths) if width >= usual), 0)
    # Group names or export details can be as wide as the table. Below them, only a known name marks the header.
    lower = [
        index
        for index in range(first_full + 1, len(top))
        if matches[index] > matches[first_full]
        and widths[index] >= usual > 1
        and (index == first_full + 1 or not widths[index - 1])
        and not _holds_values(top[index], rows)
    ]
    return max([*range(first_full + 1), *lower], key=lambda index: (matches[index], index)) if top else 0


def grid_records(name: str, rows: Iterable[tuple[int, list[str]]], expected: Expected, notes: list[str]) -> Records:
    """Read rows that come with their line numbers."""
    rows = iter(rows)
    first = list(islice(rows, SAMPLE_ROWS))
    sample = [cells for _, cells in first]
    if not any(map(filled, sample)):
        return Records(name, [], [], notes)
    start = find_header(sample, expected)
    header = sample[start]
    if above := sum(1 for cells in sample[:start] if filled(cells)):
        notes.append(f"{above} title row(s) skipped")
    if not expected.names_text(header) and _holds_values(header, sample[start + 1 :]):
        notes.append("no header")
        header = [""] * len(header)
    else:
        start += 1
    columns: list[str] = []
    taken: set[str] = set()
    for number, cell in enumerate(header, 1):
        columns.append(unused(cell.strip() or f"column {number}", taken))
        taken.add(columns[-1])
    return Records(name, _named(name, chain(first[start:], rows), columns), columns, notes)


def _holds_values(row: list[str], others: list[list[str]]) -> bool:
    """Whether a row is data and not names: it is a lone sentence, opens with an id, or has a value that recurs."""
    if len(row) == 1:
        return len(row[0].split()) > 3 and "?" not in row[0]
    if row[0].lstrip("0").isdigit():
        return True
    pairs = (pair for cells in others if cells != row for pair in zip(row, cells, strict=False))
    return any(cell.strip() and cell == other for cell, other in pairs)


def _named(name: str, rows: Iterable[tuple[int, list[str]]], columns: list[str]) -> Iterator[Record]:
    width = len(columns)
    for line, cells in rows:
        if len(cells) > width and filled(cells[width:]):
            raise InputError(
                f"Line {line} of {name} has {len(cells)} fields, but the header has {width}: "
                "put double quotes around a text that contains the separator."
            )
        if len(cells) > 1 or width == 1 or filled(cells):
            yield dict(zip(columns, cells, strict=False))
