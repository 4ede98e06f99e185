"""Whatever holds a user's texts, as one Polars column."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from embedgrid.runtime.errors import InputError

_TOKEN_LISTS = pl.List(pl.String)


def text_column(texts: Any) -> pl.Series:
    """Strings or lists of tokens, from a list, an array or a pandas, Polars or Arrow column. Missing means empty."""
    if isinstance(texts, str | bytes):
        raise InputError("expected several texts but got one; put it in a list")
    if isinstance(texts, Mapping | set):
        raise InputError(f"expected a list or a column of texts but got a {type(texts).__name__}; select the texts")
    if len(getattr(texts, "shape", ())) > 1:
        raise InputError(f"expected one column of texts but got a table of shape {texts.shape}; select the column")
    try:
        column = pl.Series(texts) if _is_arrow_backed(texts) else _from_objects(list(texts))
    except (TypeError, ValueError, pl.exceptions.PolarsError) as error:
        raise InputError(f"expected strings or lists of tokens: {str(error).splitlines()[0]}") from None
    if column.dtype in (_TOKEN_LISTS, pl.List(pl.Null)):
        return _token_lists(column.cast(_TOKEN_LISTS).fill_null([]).list.drop_nulls())
    if column.dtype in (pl.Categorical, pl.Enum, pl.Null):
        column = column.cast(pl.String)
    if column.dtype != pl.String:
        raise InputError(f"expected strings or lists of tokens but got {column.dtype}")
    return column.fill_null("") if column.has_nulls() else column


def _token_lists(lists: pl.Series) -> pl.Series:
    """Rows of a table look like lists of tokens, and taken as such they would score at chance."""
    items = lists.explode().drop_nulls()
    has_space = items.str.contains(r"\S\s+\S|[^\x00-\u0dff]{8}")  # Or a phrase in a script without spaces.
    has_sentence = items.str.contains(r"\S\s+\S+\s+\S")
    is_one_column = len(items) > 1 and lists.list.len().max() == 1
    if (is_one_column and has_space.any()) or has_sentence.sum() * 20 > len(items):
        raise InputError(
            "expected strings or lists of tokens but got rows of a table; pass the column of texts, as in df['body']"
        )
    return lists


def _is_arrow_backed(texts: Any) -> bool:
    return type(texts).__module__.startswith(("polars", "pyarrow"))


def _from_objects(values: list[Any]) -> pl.Series:
    if all(isinstance(value, str) for value in values):
        return pl.Series(values, dtype=pl.String)
    return pl.Series([_plain(value) for value in values])


def _plain(value: Any) -> Any:
    """Any sequence as a list, and NaN and pandas' NA as None."""
    if isinstance(value, np.ndarray | tuple | list):
        return [item if isinstance(item, str) else _plain(item) for item in value]
    is_nan = isinstance(value, float | np.floating) and np.isnan(value)
    return None if is_nan or type(value).__name__ in ("NAType", "NaTType") else value
