"""Refuse training rows from which nothing can be learnt."""

import polars as pl

from embedgrid.corpora.findings import is_blank
from embedgrid.corpora.labels import TAGS, each_label
from embedgrid.corpora.limits import MAX_CLASSES
from embedgrid.corpora.roles import CATEGORY, TEXT, Column
from embedgrid.corpora.splits import HOLD_OUT_PARTS
from embedgrid.runtime.errors import InputError

# A category is taken for an id where this share of its values, of at least so many, occur only once.
_ID_SHARE = 0.9
_ID_ROWS = 20


def refuse_unlearnable(rows: pl.DataFrame, columns: list[Column]) -> None:
    labels = each_label(rows["label"])
    sizes = labels.unique_counts()
    if labels.is_empty():
        raise InputError("No row has a label: fill in the label column, or choose another with --label.")
    if len(sizes) == 1 and rows["label"].dtype == TAGS:
        raise InputError(
            f"The only tag is {labels[0][:40]!r}, and --multi-label needs two or more: "
            "for one, give every row a label such as yes or no, and leave out --multi-label."
        )
    if rows["combination"].n_unique() == 1:
        raise InputError(
            f"Every row has the label {labels[0][:40]!r}, and one class is not enough: "
            "add rows of another class, or choose another column with --label."
        )
    refuse_too_many_classes(len(sizes))
    if len(rows) >= HOLD_OUT_PARTS and (sizes == 1).sum() * 2 > len(labels):
        raise InputError(
            f"The label column looks like an id, with {len(sizes):,} different values in {len(rows):,} rows: "
            "choose another with --label."
        )
    if is_blank(rows["content"]).all():
        raise InputError("Every text is empty: choose another column with --text.")
    if len(columns) > 1:
        for column in columns:
            _refuse_useless(column, rows[column.key])


def refuse_too_many_classes(classes: int) -> None:
    if classes > MAX_CLASSES:
        raise InputError(
            f"The label column has at least {classes:,} different values, and the limit is {MAX_CLASSES:,} classes or "
            "tags: if it is an id, choose another with --label."
        )


def _refuse_useless(column: Column, values: pl.Series) -> None:
    filled = values.filter(~is_blank(values)) if column.role == TEXT else values.drop_nulls()
    if filled.is_empty():
        flag = "--text" if column.role == TEXT else "--with"
        raise InputError(f"Column {column.name!r} is empty in every training row: leave it out of {flag}.")
    if column.role == CATEGORY and len(filled) >= _ID_ROWS and filled.is_unique().sum() >= _ID_SHARE * len(filled):
        raise InputError(
            f"Column {column.name!r} looks like an id, with {filled.n_unique():,} different values in {len(filled):,} "
            "rows, so new rows would share none: leave it out of --with. For prose use --text, and for dates --time."
        )
