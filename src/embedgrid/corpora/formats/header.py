"""Find a table's header. A row that could be data is never taken for it or for a title: in doubt, ask."""

from statistics import median_high
from typing import NamedTuple

from embedgrid.corpora.formats.names import Expected
from embedgrid.corpora.formats.row_evidence import Cells, RowEvidence
from embedgrid.runtime.errors import InputError

HEADER_WITHIN_ROWS = 30


class Header(NamedTuple):
    """The numbers of the header's row, if there is one, and of the last row that is not data."""

    row: int | None
    last_row: int


def find_header(name: str, place_name: str, sample: dict[int, Cells], expected: Expected) -> Header:
    """`sample` holds the first rows that are not blank, by their line or row number."""
    numbers, rows = list(sample), list(sample.values())
    if expected.header_row == 0:
        return Header(None, numbers[0] - 1)
    if expected.header_row is not None:
        if expected.header_row not in sample:
            raise InputError(f"No names start at {place_name} {expected.header_row} of {name}: correct --header-row.")
        start = numbers.index(expected.header_row)
        return Header(numbers[start], numbers[_end_of_header(rows, start)])

    def evidence(index: int, from_index: int | None = None) -> RowEvidence:
        return RowEvidence(rows[index], rows[from_index or index + 1 :], expected)

    def doubt(index: int, question: str, otherwise: str) -> InputError:
        shown = ", ".join(filter(None, rows[index]))[:60]
        return InputError(
            f"Cannot tell whether {place_name} {numbers[index]} of {name} ({shown!r}) {question}: "
            f"pass --header-row {numbers[index]} if it does, or {otherwise}."
        )

    # A survey's questions, under its names, hide what the columns hold. So the top row is also judged without them.
    first, first_of_two = evidence(0), evidence(0, 2)
    start = next((index for index in _lower_candidates(rows, expected) if evidence(index).is_header()), 0)
    header = evidence(start) if start else first
    if start == 0 and not first.is_header():
        has_two_headers = len(rows) > 2 and first_of_two.is_surely_header() and evidence(1).could_be_second_header()
        if not has_two_headers and first.is_data():
            return Header(None, numbers[0] - 1)
        if not has_two_headers:
            raise doubt(_first_full(rows), "holds the column names", "--no-header if every row is data")
    if not all(_is_title(rows[index], evidence(index, start + 1), rows[start], header) for index in range(start)):
        raise doubt(start, "holds the column names", "else --header-row with their row, or --no-header")
    end = _end_of_header(rows, start)
    if end + 1 < len(rows) and rows[end + 1] != rows[start] and evidence(end + 1).could_be_second_header():
        raise doubt(end + 1, "holds more column names", f"--header-row {numbers[start]} if it is data")
    return Header(numbers[start], numbers[end])


def _lower_candidates(rows: list[Cells], expected: Expected) -> list[int]:
    """Rows that may be a header under a title: the first full one, and those that beat the top row in known names."""
    claims = [(expected.count_names(row), _width(row)) for row in rows[:HEADER_WITHIN_ROWS]]
    if claims[0][0] > 1 and claims[0][1] >= max(map(_width, rows)):
        return []
    named = [index for index, claim in enumerate(claims) if claim[0] and claim > claims[0]]
    return sorted({_first_full(rows), *named} - {0, len(rows) - 1})


def _first_full(rows: list[Cells]) -> int:
    usual_width = median_high(map(_width, rows))
    return next((index for index, row in enumerate(rows[:HEADER_WITHIN_ROWS]) if _width(row) >= usual_width), 0)


def _is_title(row: Cells, evidence: RowEvidence, header_row: Cells, header: RowEvidence) -> bool:
    is_narrow = sum(map(bool, row)) < sum(map(bool, header_row))
    if is_narrow and header.known_names and header.is_surely_header():
        return True
    if header.known_names > 1 and evidence.known_names < 2 and evidence.is_only_short_words():
        return True
    if evidence.could_be_data() or evidence.has_asked_name:
        return False
    return is_narrow or (header.known_names > 0 and not evidence.known_names)


def _end_of_header(rows: list[Cells], start: int) -> int:
    """A Qualtrics export has two more rows under its names: the questions, and then their import ids."""
    for index in range(start + 1, min(start + 3, len(rows))):
        if all(cell.startswith('{"ImportId"') for cell in rows[index] if cell):
            return index
    return start


def _width(row: Cells) -> int:
    return max(at for at, cell in enumerate(row, 1) if cell)
