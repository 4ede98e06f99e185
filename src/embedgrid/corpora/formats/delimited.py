"""CSV and TSV, with whichever separator the file uses."""

import csv
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from embedgrid.corpora.formats.decoding import TextStream
from embedgrid.corpora.formats.grid import SAMPLE_ROWS, filled, find_header, grid_records
from embedgrid.corpora.formats.names import Expected
from embedgrid.corpora.formats.records import Records
from embedgrid.corpora.limits import MAX_TEXT_CHARACTERS
from embedgrid.runtime.errors import InputError

_SEPARATORS = {",": "commas", "\t": "tabs", ";": "semicolons", "|": "bars"}

Dialect = dict[str, Any]


class _Layout(NamedTuple):
    dialect: Dialect
    header: list[str]
    rows_that_fit: float


def read_delimited(text: TextStream, expected: Expected) -> Records:
    dialect, header, _ = _best_layout(text.first_lines(), expected)
    rows = _numbered_rows(text.name, text.lines(), dialect)
    if len(header) == 1:
        # With one column, a separator can only be part of the text.
        rows = ((line, [dialect["delimiter"].join(cells)]) for line, cells in rows)
    return grid_records(text.name, rows, expected, [text.encoding, f"separated by {_SEPARATORS[dialect['delimiter']]}"])


def is_table(text: TextStream, expected: Expected) -> bool:
    """Tell a table from lines of prose, in which a comma has a space after it and comes a varying number of times."""
    lines = text.first_lines()
    dialect, header, rows_that_fit = _best_layout(lines, expected)
    is_like_prose = dialect["skipinitialspace"]
    if expected.names_text(header):
        return not is_like_prose or rows_that_fit == 1
    return len(header) > 1 and len(lines) > 2 and rows_that_fit == 1 and not is_like_prose


def _best_layout(lines: list[str], expected: Expected) -> _Layout:
    """The dialect that gives a known header with rows of its width.

    csv.Sniffer is misled by prose, in which commas and apostrophes outnumber the separators.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_CHARACTERS))
    trials = []
    for separator in _SEPARATORS:
        quoting = csv.QUOTE_NONE if separator == "\t" and _quotes_are_text(lines) else csv.QUOTE_MINIMAL
        for spaced in (False, True):
            dialect: Dialect = {"delimiter": separator, "quoting": quoting, "skipinitialspace": spaced}
            rows: list[list[str]] = []
            with suppress(csv.Error):
                rows.extend(islice(csv.reader(lines, **dialect), SAMPLE_ROWS))
            start = find_header(rows, expected)
            header = rows[start] if rows else []
            widths = [len(cells) for cells in rows[start:] if filled(cells)]
            regular = widths.count(len(header)) / max(sum(1 for cells in rows if filled(cells)), 1)
            if not spaced:
                header_is_spaced = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])
            fit = (expected.matches(header), (len(header) > 1) * regular, spaced == header_is_spaced, len(header))
            trials.append((fit, _Layout(dialect, header, regular)))
    return max(trials, key=lambda trial: trial[0])[1]


def _quotes_are_text(lines: list[str]) -> bool:
    """Many TSV files quote nothing. There, a text that opens with a quote must not swallow the rows below it."""
    lines = [line for line in lines if line.strip()]
    if len({line.count("\t") for line in lines}) != 1 or "\t" not in lines[0]:
        return False
    try:
        return sum(1 for _ in csv.reader(lines, delimiter="\t", strict=True)) < len(lines)
    except csv.Error:
        return True


def _numbered_rows(name: str, lines: Iterable[str], dialect: Dialect) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, strict=True, **dialect)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise InputError(
                f"Line {line} of {name} starts a field of over {MAX_TEXT_CHARACTERS:,} characters: "
                "shorten the text, or close its quote."
            ) from None
        raise InputError(
            f'Line {line} of {name} has a stray or unclosed quote: close it, and write a quote inside a text as "".'
        ) from None
