"""A column of labels: strings where a row has one class, and lists of strings where it has any number of tags."""

import numpy as np
import polars as pl

TAGS = pl.List(pl.String)


def tidy(labels: pl.Series) -> pl.Series:
    """Remove the differences that no one can see: outer spaces, the two ways to store an accent, the order of tags."""
    if labels.dtype != TAGS:
        return labels.str.strip_chars().str.normalize("NFC")
    tags = labels.list.eval(pl.element().str.strip_chars().str.normalize("NFC"))
    return tags.list.filter(pl.element() != "").list.unique().list.sort()


def each_label(labels: pl.Series) -> pl.Series:
    """A string for every time that a row has a class or a tag."""
    return labels.explode().drop_nulls() if labels.dtype == TAGS else labels


def by_label(rows: pl.DataFrame) -> pl.DataFrame:
    """The rows with one label each: a row with tags comes once for each of them."""
    return rows.explode("label").drop_nulls("label") if rows["label"].dtype == TAGS else rows


def combinations(labels: pl.Series) -> pl.Series:
    """A string for each row, equal where rows have the same class or the same tags."""
    return labels.list.join("\x1f") if labels.dtype == TAGS else labels


def strata_of(labels: pl.Series) -> np.ndarray:
    """The number of what a split balances: each row's class, or its rarest tag. Rows with no tag have 0."""
    if labels.dtype != TAGS:
        return labels.rank("dense").to_numpy()
    rows = np.arange(len(labels)).repeat(labels.list.len().to_numpy())
    tags = each_label(labels).rank("dense").to_numpy()
    # Sizes are rounded to a power of two. Otherwise one new row would tip every tie between two tags.
    rough_sizes = np.round(np.log2(np.bincount(tags)[tags]))
    rarest_first = np.lexsort((tags, rough_sizes, rows))
    chosen = rarest_first[np.diff(rows, prepend=-1) != 0]
    numbers = np.zeros(len(labels), np.int64)
    numbers[rows[chosen]] = tags[chosen]
    return numbers
