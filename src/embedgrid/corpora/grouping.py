"""Order, group and hold out a table's rows by their content."""

import numpy as np
import polars as pl

from embedgrid.corpora.copies import Fingerprints, copy_groups, fingerprints, join_groups
from embedgrid.corpora.findings import is_blank
from embedgrid.corpora.keys import batches, exact_keys
from embedgrid.corpora.labels import combinations, strata_of
from embedgrid.corpora.roles import TEXT, Column
from embedgrid.corpora.splits import HOLD_OUT_PARTS, hold_out
from embedgrid.runtime.errors import InputError


def with_content(rows: pl.DataFrame, columns: list[Column]) -> pl.DataFrame:
    """Add what rows are compared by: all of a row's texts as `content`, and all of its labels as `combination`."""
    texts = [column.key for column in columns if column.role == TEXT]
    content = pl.concat_str(texts, separator="\n") if len(texts) > 1 else pl.col("text")
    return rows.with_columns(content=content, combination=combinations(rows["label"]))


def in_content_order(rows: pl.DataFrame, columns: list[Column]) -> pl.DataFrame:
    """Add each content's `exact` key and sort the training rows by it, so that the file's order affects no result."""
    rows = rows.with_columns(exact=exact_keys(text for batch in batches(rows["content"]) for text in batch))
    keys = ["exact", "combination", "owner", "time", *(column.key for column in columns[1:])]
    train = rows.filter(~pl.col("is_test")).sort([key for key in keys if key in rows], maintain_order=True)
    return pl.concat([train, rows.filter("is_test")])


def with_groups(rows: pl.DataFrame, known: Fingerprints | None = None) -> pl.DataFrame:
    """Add the key of each row's set of near-copies as `copy`, and as `group` once owners have joined those sets."""
    copies = copy_groups(rows["content"], rows["combination"].rank("dense").to_numpy(), known)
    return rows.with_columns(copy=copies, group=join_groups(copies, rows["owner"]) if "owner" in rows else copies)


def with_groups_by_split(rows: pl.DataFrame) -> pl.DataFrame:
    """The same, but training groups come from training rows alone, so that no test row can change a fold."""
    rows = rows.sort("is_test", maintain_order=True)
    known, size = fingerprints(rows["content"]), int((~rows["is_test"]).sum())
    training, rows = with_groups(rows.head(size), known.head(size)), with_groups(rows, known)
    return rows.with_columns(group=training["group"].append(rows.filter("is_test")["group"]))


def held_out_rows(rows: pl.DataFrame, seed: int) -> np.ndarray:
    """Mark the test rows among rows that have their groups."""
    # Groups with nothing written stay in training: the test rows would share their empty text with it.
    written = rows["group"].filter(~is_blank(rows["content"]))
    eligible = rows["group"].is_in(written.implode()).to_numpy()
    held = np.zeros(len(rows), bool)
    if (count := written.n_unique()) >= HOLD_OUT_PARTS:
        held[eligible] = hold_out(strata_of(rows["label"])[eligible], rows["group"].to_numpy()[eligible], seed)
    if not held.any():
        raise InputError(
            f"Too few rows to hold out a test part: the {len(rows):,} rows make only {count:,} group(s), as repeats "
            "and near-copies of a text stay together. Add more varied rows"
            + (", or drop --group." if "owner" in rows else ".")
        )
    return held
