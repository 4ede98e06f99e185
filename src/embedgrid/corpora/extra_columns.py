"""The --with columns: whether each holds categories or numbers, and its values. Prediction reads them here too."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from typing import Any

import polars as pl

from embedgrid.corpora.column_settings import DECIMALS
from embedgrid.corpora.formats.cells import as_series, as_text
from embedgrid.corpora.formats.names import words
from embedgrid.corpora.numbers import is_missing, read_number, units
from embedgrid.corpora.roles import CATEGORY, NUMBER, Column
from embedgrid.runtime.errors import InputError

# Names the row at an index for an error, as in "Line 7 of tickets.csv".
Locate = Callable[[int], str]

_CODE_NAMES = frozenset({"id", "code", "zip", "zipcode", "postcode", "sku", "version"})
_FRACTION = re.compile(r"(-?[0-9]+\.[0-9]+)(?:e0)?")
_HAS_MARK = re.compile(r"[.,](?![0-9]+e0)")
_LEADING_ZERO = re.compile(r"0[0-9]+")
# A column with more different numbers than this, and few other cells, is a column of numbers with faults in it.
_MOST_NUMBERED_CATEGORIES = 20
_NEARLY_ALL = 0.8


def extra_cells(values: list[Any], column: str) -> pl.Series:
    """The cells as text. A stored 1.234 becomes 1.234e0, which cannot be taken for a thousand and more."""
    if not {list, dict}.isdisjoint(map(type, values)):
        raise InputError(f"Column {column!r} holds lists or objects: give each row one category or number.")
    return as_series([_marked(as_text(value)) if isinstance(value, float | Decimal) else value for value in values])


def with_role(column: Column, cells: pl.Series, locate: Locate, is_whole: bool = True) -> Column:
    """The column as one of categories, or as one of numbers with the decimal mark that its cells show."""
    distinct = [cell for cell in cells.unique(maintain_order=True) if not is_missing(cell)]
    if words(column.name or "")[-1] in _CODE_NAMES or any(map(_LEADING_ZERO.fullmatch, distinct)):
        return replace(column, role=CATEGORY, decimal=None)
    others = [cell for cell in distinct if all(read_number(cell, mark) is None for mark in DECIMALS)]
    has_many_numbers = len(distinct) - len(others) > _MOST_NUMBERED_CATEGORIES
    if others and not (has_many_numbers and cells.is_in(others).sum() <= (1 - _NEARLY_ALL) * len(cells)):
        return replace(column, role=CATEGORY, decimal=None)
    if others:
        raise _bad_cell(column, cells, others[0], locate, "the rest are numbers: correct it, or leave it empty")
    if len(examples := units(distinct)) > 1:
        raise _bad_cell(column, cells, examples[1], locate, f"another row has {examples[0]!r}: use one unit")
    return replace(column, role=NUMBER, decimal=column.decimal or _decimal(column, cells, locate, is_whole))


def extra_values(column: Column, cells: pl.Series, locate: Locate, is_whole: bool = True) -> pl.Series:
    """Strings for a category and floats for a number. What is missing is null."""
    texts = cells.to_list()
    if column.role == CATEGORY:
        names = {cell: _category(cell) for cell in set(texts)}
        return pl.Series([names[cell] for cell in texts], dtype=pl.String)
    decimal = column.decimal or _decimal(column, cells, locate, is_whole) or "point"
    numbers = {cell: read_number(cell, decimal) for cell in dict.fromkeys(texts)}
    for cell, number in numbers.items():
        if number is None and not is_missing(cell):
            advice = f"it is read as numbers with a decimal {decimal}: correct it, or leave it empty"
            raise _bad_cell(column, cells, cell, locate, advice)
    return pl.Series([numbers[cell] for cell in texts], dtype=pl.Float64)


def _marked(number: str) -> str:
    return f"{number}e0" if _FRACTION.fullmatch(number) else number


def _category(cell: str) -> str | None:
    """Pro and PRO are one category, and so are 36 and 36.0."""
    name = " ".join(unicodedata.normalize("NFKC", cell).casefold().split())
    number = _FRACTION.fullmatch(name)
    return number[1].removesuffix(".0") if number else name or None


def _decimal(column: Column, cells: pl.Series, locate: Locate, is_whole: bool) -> str | None:
    """The mark that most cells need, or None if no value depends on it."""
    needed_by, doubtful = dict.fromkeys(DECIMALS, 0), []
    for cell in dict.fromkeys(cell for cell in cells.to_list() if _HAS_MARK.search(cell)):
        with_point, with_comma = (read_number(cell, mark) for mark in DECIMALS)
        if (with_point is None) != (with_comma is None):
            needed_by["comma" if with_point is None else "point"] += 1
        elif with_point != with_comma:
            doubtful.append(cell)
    if any(needed_by.values()):
        return max(needed_by, key=needed_by.__getitem__)
    if doubtful and is_whole:  # The rest of a file may yet settle it.
        advice = "its mark may set off thousands or decimals: train with --decimal point or --decimal comma"
        raise _bad_cell(column, cells, doubtful[0], locate, advice)
    return None


def _bad_cell(column: Column, cells: pl.Series, cell: str, locate: Locate, advice: str) -> InputError:
    place = locate((cells == cell).arg_true()[0])
    return InputError(f"{place} has {cell[:40]!r} in column {column.name!r}, but {advice}.")
