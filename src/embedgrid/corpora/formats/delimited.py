"""CSV and TSV, with whichever separator the file uses."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from statistics import mode
from typing import Any, NamedTuple

from embedgrid.corpora.formats.decoding import TextStream
from embedgrid.corpora.formats.grid import SAMPLE_ROWS, NumberedRow, grid_records
from embedgrid.corpora.formats.header import HEADER_WITHIN_ROWS
from embedgrid.corpora.formats.names import Expected
from embedgrid.corpora.formats.records import Records
from embedgrid.corpora.limits import MAX_TEXT_CHARACTERS
from embedgrid.runtime.errors import InputError

_SEPARATORS = {",": "commas", "\t": "tabs", ";": "semicolons", "|": "bars"}
# Excel's way to name the separator in a file's first line.
_SEPARATOR_LINE = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*[\r\n]', re.IGNORECASE)

Dialect = dict[str, Any]
# No text holds this control character, so lines stay whole while quotes still work.
_ONE_COLUMN: Dialect = {"delimiter": "\x1f"}


class _Trial(NamedTuple):
    """The start of a file, read with one separator."""

    dialect: Dialect
    width: int
    known_names: int
    share_that_fits: float  # Of the rows, those with the usual number of cells, if that is more than one.
    is_one_column: bool
    is_like_prose: bool


def read_delimited(text: TextStream, expected: Expected) -> Records:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_CHARACTERS))
    if declared := _SEPARATOR_LINE.match(text.start):
        dialect = _try(text.first_lines()[1:], declared[1], expected).dialect
        rows = _numbered_rows(text.name, islice(text.lines(), 1, None), dialect, first_line=2)
    else:
        best = _best_trial(text.first_lines(), expected)
        dialect = _ONE_COLUMN if best.is_one_column else best.dialect
        rows = _numbered_rows(text.name, text.lines(), dialect, first_line=1)
    separator = dialect["delimiter"]
    layout = "one column" if dialect is _ONE_COLUMN else f"separated by {_SEPARATORS.get(separator, repr(separator))}"
    return grid_records(text.name, rows, expected, [text.encoding, layout], "line")


def is_table(text: TextStream, expected: Expected) -> bool:
    """Tell a table from lines of prose, in which a comma has a space after it and comes a varying number of times."""
    lines = text.first_lines()
    if expected.header_row or _SEPARATOR_LINE.match(text.start):
        return True
    best = _best_trial(lines, expected)
    if best.is_one_column:
        return expected.header_row is None and bool(lines) and expected.is_asked_for(lines[0])
    if best.known_names:
        return not best.is_like_prose or best.share_that_fits == 1
    return len(lines) > 2 and best.share_that_fits == 1 and not best.is_like_prose


def _best_trial(lines: list[str], expected: Expected) -> _Trial:
    """csv.Sniffer is misled by prose, in which commas and apostrophes outnumber the separators."""
    trials = [_try(lines, separator, expected) for separator in _SEPARATORS]
    tables = [trial for trial in trials if not trial.is_one_column] or trials
    return max(tables, key=lambda it: (it.known_names, it.share_that_fits, not it.is_like_prose, it.width))


def _try(lines: list[str], separator: str, expected: Expected) -> _Trial:
    quoting = csv.QUOTE_NONE if separator == "\t" and _quotes_are_text(lines) else csv.QUOTE_MINIMAL
    dialect: Dialect = {"delimiter": separator, "quoting": quoting}
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(row for row in islice(csv.reader(lines, **dialect), SAMPLE_ROWS) if "".join(row).strip())
    split = [row for row in rows if len(row) > 1]
    if not split:
        return _Trial(dialect, 1, 0, 0, is_one_column=True, is_like_prose=False)

    widths = list(map(len, rows))
    usual = mode(reversed(widths))
    share_that_fits = widths.count(usual) / len(rows) if usual > 1 else 0
    # Below the first row that is split, a known name is a header's only if the row has the table's width.
    headers = [split[0], *(row for row in split[:HEADER_WITHIN_ROWS] if len(row) == usual)]
    header = max(headers, key=expected.count_names)
    known_names = expected.count_names(cell.strip(' "') for cell in header)
    is_spaced = separator != "\t" and all(cell.startswith(" ") for cell in header[1:])
    has_lone_name = widths[0] == 1 and (usual == 1 or expected.is_asked_for(rows[0][0]))
    has_header = known_names > 1 or (known_names == 1 and (widths[0] > 1 or not (is_spaced or has_lone_name)))
    is_one_column = not has_header and (has_lone_name or (is_spaced and share_that_fits < 1))
    dialect["skipinitialspace"] = is_spaced
    return _Trial(dialect, usual, known_names, share_that_fits, is_one_column, is_spaced)


def _quotes_are_text(lines: list[str]) -> bool:
    """Many TSV files quote nothing. There, a text that opens with a quote must not swallow the rows below it."""
    lines = [line for line in lines if line.strip()]
    if len({line.count("\t") for line in lines}) != 1 or "\t" not in lines[0]:
        return False
    try:
        return sum(1 for _ in csv.reader(lines, delimiter="\t", strict=True)) < len(lines)
    except csv.Error:
        return True


def _numbered_rows(name: str, lines: Iterable[str], dialect: Dialect, first_line: int) -> Iterator[NumberedRow]:
    reader = csv.reader(lines, strict=True, **dialect)
    line = first_line
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + first_line
    except csv.Error as error:
        if "field limit" in str(error):
            raise InputError(
                f"Line {line} of {name} starts a field of over {MAX_TEXT_CHARACTERS:,} characters: "
                "shorten the text, or close its quote."
            ) from None
        raise InputError(
            f'Line {line} of {name} has a stray or unclosed quote: close it, and write a quote inside a text as "".'
        ) from None
