"""What a file's label cells amount to: one class for each row, or a list of tags."""

from typing import Any, NamedTuple

import polars as pl

from embedgrid.corpora.formats.cells import as_series
from embedgrid.corpora.joined_labels import refuse_joined_labels
from embedgrid.corpora.labels import TAGS, each_label, tidy
from embedgrid.corpora.learnable import refuse_too_many_classes
from embedgrid.corpora.tags import tags_of_cells, tags_of_columns
from embedgrid.runtime.errors import InputError


class Labels(NamedTuple):
    values: pl.Series  # Strings, or lists of tags. A row that is not labelled has an empty string or a null.
    separator: str | None = None
    are_column_names: bool = False


def label_cells(values: list[Any], column: str) -> pl.Series:
    """A batch's cells as strings or, if any is a list, as lists. Labelling tools store even one label as a list."""
    if {list, dict}.isdisjoint(map(type, values)):
        return as_series(values)
    lists = [value if isinstance(value, list) else None if value in (None, "") else [value] for value in values]
    items = [item for each in lists for item in each or ()]
    if not {list, dict}.isdisjoint(map(type, items)):
        raise InputError(f"Column {column!r} holds spans or objects, not labels: choose another with --label.")
    names = iter(as_series(items).to_list())
    return pl.Series([each and [next(names) for _ in each] for each in lists], dtype=TAGS)


def are_typed(values: list[Any]) -> bool:
    """Whether no label is stored as text."""
    items = (item for value in values for item in (value if isinstance(value, list) else [value]))
    return not any(isinstance(item, str | bytes) and item.strip() for item in items)


def distinct_labels(cells: pl.Series, may_be_joined: bool) -> set[str]:
    """No more labels than the cells hold. Until the separator is known, a cell's first word stands for its tags."""
    labels = each_label(cells).unique()
    return set(tidy(labels.str.extract(r"(\w+)").drop_nulls() if may_be_joined else labels)) - {""}


def read_labels(batches: dict[str, list[pl.Series]], multi_label: bool | str | None) -> Labels:
    """`batches` holds what `label_cells` gave for each label column."""
    columns = {name: _joined(parts) for name, parts in batches.items()}
    separator = multi_label if isinstance(multi_label, str) else None
    name, cells = next(iter(columns.items()))
    has_several = cells.dtype == TAGS and bool((tidy(cells).list.len() > 1).any())
    if len(columns) > 1:
        tags, are_column_names = tags_of_columns(columns, separator)
        labels = Labels(tags, separator, are_column_names)
    elif multi_label or (multi_label is None and has_several):
        labels = Labels(*tags_of_cells(cells, name, separator))
    else:
        labels = Labels(tidy(cells).list.join("|").fill_null("") if cells.dtype == TAGS else cells)
    distinct = distinct_labels(labels.values, may_be_joined=False)
    if multi_label is None and labels.values.dtype != TAGS:
        refuse_joined_labels(distinct, name)
    refuse_too_many_classes(len(distinct))
    return labels


def _joined(parts: list[pl.Series]) -> pl.Series:
    if any(part.dtype == TAGS for part in parts):
        as_list = pl.when(pl.first() != "").then(pl.concat_list(pl.first()))
        parts = [part if part.dtype == TAGS else part.to_frame().select(as_list).to_series() for part in parts]
    return pl.concat(parts)
