"""Write records with some columns added: as CSV that is safe in a spreadsheet, or as exact JSON Lines."""

import json
import math
from collections.abc import Sequence
from typing import Any

import polars as pl

from embedgrid.corpora.formats.cells import as_series, as_text
from embedgrid.corpora.formats.json_values import JsonRecord
from embedgrid.corpora.formats.records import Record

_FORMULA_START = r"^(?:[\t\r]|\s*[=+\-@＝＋－＠])"
_PLAIN_NUMBER = r"^ *[+-]?(?:[0-9]+(?:[.,][0-9]+)*\.?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?%? *$"
_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=as_text)
_LINE_BREAKS = {ord(character): f"\\u{ord(character):04x}" for character in "\x85\u2028\u2029"}


def csv_header(columns: list[str], separator: str) -> bytes:
    return csv_rows([dict(zip(columns, columns, strict=True))], columns, separator)


def csv_rows(rows: list[Record], columns: list[str], separator: str) -> bytes:
    return csv_columns([[row.get(column) for row in rows] for column in columns], separator)


def csv_columns(columns: Sequence[list[Any] | pl.Series], separator: str) -> bytes:
    """A cell that a spreadsheet would run as a formula gets an apostrophe in front. A Series is taken as it is."""
    texts = [each if isinstance(each, pl.Series) else as_series(each).replace("", None) for each in columns]
    cells = pl.DataFrame({str(number): column for number, column in enumerate(texts)})
    cell = pl.all()
    is_formula = cell.str.contains(_FORMULA_START) & ~cell.str.contains(_PLAIN_NUMBER)
    safe = cells.select(pl.when(is_formula).then(pl.lit("'") + cell).otherwise(cell).name.keep())
    return safe.write_csv(include_header=False, separator=separator).encode()


def joined_tags(lists: list[list[Any] | None]) -> pl.Series:
    """Tags as `a|b`. CSV gets no tag as "", and no answer as nothing. Tags that a bar would blur are a JSON list."""

    def joined(tags: list[Any]) -> str:
        names = list(map(as_text, tags))
        cell = "|".join(names)
        is_plain = not any("|" in name for name in names) and not cell.startswith(("[", "{"))
        return cell if is_plain else as_text(tags)

    return pl.Series([None if tags is None else joined(tags) for tags in lists], dtype=pl.String)


def json_line(row: Record, added: Record) -> bytes:
    if isinstance(row, JsonRecord) and row:
        # Inside a JSON string a line break is always escaped, so these are only layout.
        line = row.source[:-1].replace("\r", "").replace("\n", "") + ", " + _dumps(added)[1:]
    else:
        line = _dumps(row | added)
    if not line.isascii() and any(chr(code) in line for code in _LINE_BREAKS):
        line = line.translate(_LINE_BREAKS)
    return (line + "\n").encode(errors="backslashreplace")


def _dumps(row: Record) -> str:
    try:
        return _ENCODER.encode(row)
    except ValueError:
        return _ENCODER.encode(_finite(row))


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity, which Parquet has: they become null."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
