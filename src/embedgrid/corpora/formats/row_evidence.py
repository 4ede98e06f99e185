"""Whether a row holds column names or data, judged against the rows below it."""

import re
from collections import Counter
from statistics import median

from embedgrid.corpora.formats.names import Expected

Cells = list[str]

# With the usual marks for a missing one.
_NUMBER_OR_DATE = re.compile(r"[-+$€£]?\.?\d[\d.,:/ TZe+%-]*([AP]M)?|NA|N/A|NaN|NULL|null|None|-")
_DIGITS = re.compile(r"\d+")
_LONGEST_NAME_WORDS = 3
_FEWEST_CLASS_ROWS = 8


class RowEvidence:
    """Cells come with their outer spaces trimmed."""

    def __init__(self, row: Cells, below: list[Cells], expected: Expected) -> None:
        self._row = row
        self._below = below = [cells for cells in below if cells != row]
        columns = [[cells[at] for cells in below if at < len(cells) and cells[at]] for at in range(len(row))]
        filled = [(cell, column) for cell, column in zip(row, columns, strict=True) if cell]
        new = [(cell, column) for cell, column in filled if cell not in column]
        # For each column of numbers, dates or ids: this row's cell, and whether it is one too.
        self._numbered = [
            (cell, _is_like_numbers(cell, column))
            for cell, column in zip(row, columns, strict=True)
            if column and _holds_numbers(column)
        ]
        self.known_names = expected.count_names(cell for cell, _ in new)
        self.has_asked_name = any(expected.is_asked_for(cell) for cell in row)
        self._has_number = any(fits for _, fits in self._numbered)
        self._has_value = len(new) < len(filled) or self._has_number
        self._heads_numbers = any(cell and not fits for cell, fits in self._numbered)
        self._heads_classes = any(_holds_classes(column) for _, column in new)
        self._is_short = any(2 * len(cell) < median(map(len, column)) for cell, column in filled if column)
        self._sentences = [cell for cell in row if _is_sentence(cell)]

    def is_surely_header(self) -> bool:
        is_pandas_default = len(self._row) > 1 and self._row == [str(number) for number in range(len(self._row))]
        if is_pandas_default or (self.known_names > 1 and (self.has_asked_name or not self._has_number)):
            return True
        # One or two numbers below a word may be chance.
        heads_numbers = self._heads_numbers and len(self._row) > 1 and (self.known_names > 0 or len(self._below) > 2)
        return not self._has_value and (self.has_asked_name or heads_numbers)

    def is_header(self) -> bool:
        has_sign_of_names = self.known_names > 0 or (self._heads_classes and self._is_short)
        return self.is_surely_header() or (has_sign_of_names and self.is_only_short_words())

    def is_data(self) -> bool:
        # A survey has questions for column names.
        has_statement = any(not sentence.endswith(("?", "？", ":")) for sentence in self._sentences)
        has_sign_of_names = self.known_names or self.has_asked_name or self._heads_numbers or self._heads_classes
        return (self._has_value or has_statement) and not has_sign_of_names

    def could_be_data(self) -> bool:
        return self._has_value or _shape(self._row) in map(_shape, self._below)

    def is_only_short_words(self) -> bool:
        return not self._has_value and not self._sentences

    def could_be_second_header(self) -> bool:
        """Whether the row has words, or a run of gaps, where all rows below it have numbers."""
        stands_out = self._heads_numbers or len(self._numbered) > 1
        return (self.known_names > 1 and not self._has_number) or (
            stands_out and not self._has_value and len(self._below) > 2
        )


def _is_sentence(cell: str) -> bool:
    # Chinese, Japanese and Thai have no spaces between words.
    return len(cell.split()) > _LONGEST_NAME_WORDS or sum(letter >= "\u0e00" for letter in cell[:100]) > 10


def _holds_numbers(column: Cells) -> bool:
    return all(_is_like_numbers(cell, column) for cell in column)


def _is_like_numbers(cell: str, column: Cells) -> bool:
    """Whether a cell is a number, a date, or an id of the same pattern as the column's first, such as T-17."""
    if _NUMBER_OR_DATE.fullmatch(cell):
        return True
    return " " not in cell and bool(_DIGITS.search(cell)) and _DIGITS.sub("0", cell) == _DIGITS.sub("0", column[0])


def _holds_classes(column: Cells) -> bool:
    """Whether values repeat so much that a new one is a surprise."""
    seen_once = sum(count == 1 for count in Counter(column).values())
    return len(column) >= _FEWEST_CLASS_ROWS and seen_once * 10 <= len(column)


def _shape(row: Cells) -> dict[int, str]:
    return {
        at: "number" if _NUMBER_OR_DATE.fullmatch(cell) else "words" if " " in cell else "word"
        for at, cell in enumerate(row)
        if cell
    }
