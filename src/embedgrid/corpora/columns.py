"""Which column holds the text and which the label. Where that is not plain, ask."""

import re

import polars as pl

from embedgrid.corpora.formats.cells import as_series
from embedgrid.corpora.formats.names import LABEL_NAMES, LIKELY_LABEL_NAMES, TEXT_NAMES, plain, words
from embedgrid.corpora.formats.records import Records
from embedgrid.runtime.errors import InputError

_SAMPLE_ROWS = 500
# A text column is the plain choice if it has this many times the letters of any rival.
_CLEAR_LEAD = 3


def matching_column(records: Records, name: str | None) -> str | None:
    """The column with this name, whatever its case and spacing."""
    if name is None or name in records.fields:
        return name
    return next((column for column in records.fields if plain(column) == plain(name)), None)


def named_column(records: Records, name: str, flag: str) -> str:
    column = matching_column(records, name)
    if column is None:
        raise _ask(records, f"{records.name} has no column {name!r}", flag)
    return column


def text_column(records: Records, name: str | None, taken: tuple[str | None, ...] = ()) -> str:
    if name is not None:
        return named_column(records, name, "--text")
    free = [column for column in records.fields if column not in taken]
    if len(plainly_named := [column for column in free if plain(column) == "text"]) == 1:
        return plainly_named[0]
    cells = {column: _sample(records, column, _SAMPLE_ROWS).str.head(1000) for column in free}
    named = [column for column in free if words(column)[-1] in TEXT_NAMES and "label" not in words(column)]
    prose = [column for column in free if _is_prose(cells[column])]
    candidates = (
        plainly_named
        or [column for column in named if column in prose]
        or prose
        or named
        or (free if len(free) == 1 else [])
    )
    letters = {column: int(cells[column].str.count_matches(r"\p{L}").sum()) for column in candidates}
    leaders = [column for column in candidates if letters[column] * _CLEAR_LEAD >= max(letters.values())]
    if len(leaders) != 1:
        raise _ask(records, f"Cannot tell which column of {records.name} holds the text", "--text")
    return leaders[0]


def label_column(records: Records, name: str | None, taken: tuple[str | None, ...]) -> str:
    if name is not None:
        return named_column(records, name, "--label")
    free = [column for column in records.fields if column not in taken]
    candidates = (
        [column for column in free if _stem(column) == "label"]
        or [column for column in free if _stem(column) in LABEL_NAMES]
        or [column for column in free if _stem(column).rpartition(" ")[2] in LABEL_NAMES | LIKELY_LABEL_NAMES]
        or (free if len(free) == 1 else [column for column in free if _could_be_classes(records, column)])
    )
    if len(candidates) != 1:
        raise _ask(records, f"Cannot tell which column of {records.name} holds the label", "--label")
    return candidates[0]


def _stem(column: str) -> str:
    """A name in plain words, without the number that tells Labels from Labels_2: neither is the obvious choice."""
    return re.sub(r" ?\d+$", "", " ".join(words(column)))


def _sample(records: Records, column: str, rows: int | None = None) -> pl.Series:
    return as_series(records.values(records.sample[:rows], column))


def _is_prose(cells: pl.Series) -> bool:
    """Whether most cells hold several words, and they are too varied to be labels."""
    several_words = cells.str.contains(r"\p{L}\S*\s+\S*\p{L}|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{4}")
    return several_words.sum() * 2 > len(cells) and cells.n_unique() > min(len(cells) / 2, 50)


def _could_be_classes(records: Records, column: str) -> bool:
    cells = _sample(records, column)
    values = cells.filter(cells != "")
    # In a file sorted by label, the sample may show just one class.
    fewest = 1 if records.is_longer_than_sample else 2
    return fewest <= values.n_unique() <= len(values) / 2


def _ask(records: Records, problem: str, flag: str) -> InputError:
    shown = [repr(column[:80]) for column in list(records.fields)[:30]] + ["..."] * (len(records.fields) > 30)
    return InputError(f"{problem}: choose with {flag} from {', '.join(shown)}.")
