"""Write records with some columns added: as CSV that is safe in a spreadsheet, or as exact JSON Lines."""

import json
import math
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


def csv_columns(columns: list[list[Any]], separator: str) -> bytes:
    """A cell that a spreadsheet would run as a formula gets an apostrophe in front."""
    cells = pl.DataFrame({str(number): as_series(column) for number, column in enumerate(columns)})
    cell = pl.all()
    is_formula = cell.str.contains(_FORMULA_START) & ~cell.str.contains(_PLAIN_NUMBER)
    safe = cells.select(pl.when(is_formula).then(pl.lit("'") + cell).when(cell != "").then(cell).name.keep())
    return safe.write_csv(include_header=False, separator=separator).encode()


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
