"""Whatever a caller hands to a model, as the columns that the model reads."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from embedgrid.corpora.formats.names import plain
from embedgrid.corpora.roles import Column
from embedgrid.runtime.errors import InputError
from embedgrid.text.columns import text_column
from embedgrid.text.inputs import Inputs

_FEW_TEXTS = 20


def model_inputs(data: Any, columns: Sequence[Column]) -> Inputs:
    """`data` is a column of texts, a table, a dict of columns or a list of records."""
    if isinstance(data, list) and data and isinstance(data[0], Mapping):
        data = {name: [row.get(name) for row in data] for name in {name: None for row in data for name in row}}
    names = _column_names(data)
    if names is None:
        return Inputs.of({"text": text_column(data)})
    return Inputs.of({"text": text_column(data[_find(columns[0], names, is_only_column=True)])})


def blank_rows(texts: pl.Series) -> np.ndarray:
    if texts.dtype.is_nested():
        return texts.list.len().to_numpy() == 0
    if len(texts) <= _FEW_TEXTS:  # A call to Polars costs more than this.
        return np.array([not text.strip() for text in texts.to_list()], bool)
    return ~texts.str.contains(r"\S").to_numpy()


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
