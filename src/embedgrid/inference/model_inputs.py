"""Whatever a caller hands to a model, as the columns that the model reads."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from embedgrid.corpora.extra_columns import extra_cells, extra_values
from embedgrid.corpora.formats.cells import as_series, built_in
from embedgrid.corpora.formats.names import plain
from embedgrid.corpora.roles import TEXT, Column
from embedgrid.runtime.errors import InputError
from embedgrid.text.columns import text_column
from embedgrid.text.inputs import Inputs

_FEW_TEXTS = 20


def model_inputs(data: Any, columns: Sequence[Column]) -> Inputs:
    """`data` is a column of texts, a table, a dict of columns or a list of records."""
    if isinstance(data, list) and data and isinstance(data[0], Mapping):
        data = {name: [row.get(name) for row in data] for name in {name: None for row in data for name in row}}
    names = _column_names(data)
    if len(columns) == 1:
        texts = data if names is None else data[_find(columns[0], names, is_only_column=True)]
        return Inputs.of({"text": text_column(texts)})
    if isinstance(data, list) and not data:
        names = list(data := {column.name: [] for column in columns})
    if names is None:
        raise InputError(
            f"the model reads the columns {', '.join(repr(column.name) for column in columns)}; "
            "pass a table, a dict of columns or a list of dicts that has them"
        )
    values = {column.key: _values(column, data[_find(column, names, is_only_column=False)]) for column in columns}
    if len(set(map(len, values.values()))) > 1:
        raise InputError("the columns differ in length; give each one value for every row")
    return Inputs.of(values)


def blank_rows(texts: pl.Series) -> np.ndarray:
    if texts.dtype.is_nested():
        return texts.list.len().to_numpy() == 0
    if len(texts) <= _FEW_TEXTS:  # A call to Polars costs more than this.
        return np.array([not text.strip() for text in texts.to_list()], bool)
    return ~texts.str.contains(r"\S").to_numpy()


def _values(column: Column, values: Any) -> pl.Series:
    if isinstance(values, str | bytes | Mapping) or not hasattr(values, "__iter__"):
        raise InputError(f"column {column.name!r} is one value; put each in a list, or pass a list of dicts")
    if column.role == TEXT:
        try:
            return text_column(values)
        except InputError:
            # A title such as 1984 may be stored as a number, and a column of empty ones as floats.
            return as_series(list(map(built_in, values)))
    cells = extra_cells(list(map(built_in, values)), str(column.name))
    return extra_values(column, cells, lambda row: f"Row {row + 1}")


def _column_names(data: Any) -> list[Any] | None:
    if isinstance(data, Mapping):
        return list(data)
    names = getattr(data, "column_names", None) or getattr(data, "columns", None)
    return None if names is None else list(names)


def _find(column: Column, names: list[Any], is_only_column: bool) -> Any:
    wanted = [name for name in (column.name, "text" if is_only_column else None) if name]
    matches = [name for each in wanted for name in names if name == each]
    matches += [name for each in wanted for name in names if plain(str(name)) == plain(each)]
    if matches or (is_only_column and len(names) == 1):
        return (matches or names)[0]
    raise InputError(
        f"the table has no column {wanted[0]!r}, which the model reads; it has {', '.join(map(repr, names[:30]))}"
    )
