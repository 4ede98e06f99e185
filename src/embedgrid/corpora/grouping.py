"""Order, group and hold out a table's rows by their content."""

import numpy as np
import polars as pl

from embedgrid.corpora.check import is_blank
from embedgrid.corpora.copies import copy_groups, join_groups
from embedgrid.corpora.keys import batches, exact_keys
from embedgrid.corpora.splits import HOLD_OUT_PARTS, hold_out
from embedgrid.runtime.errors import InputError


def in_content_order(rows: pl.DataFrame) -> pl.DataFrame:
    """Add each text's `exact` key and sort the training rows by it, so that the file's order affects no result."""
    rows = rows.with_columns(exact=exact_keys(text for batch in batches(rows["text"]) for text in batch))
    content = [name for name in ("exact", "label", "owner") if name in rows]
    return pl.concat([rows.filter(~pl.col("is_test")).sort(content, maintain_order=True), rows.filter("is_test")])


def with_groups(rows: pl.DataFrame) -> pl.DataFrame:
    """Add the key of each row's set of near-copies as `copy`, and as `group` once owners have joined those sets."""
    copies = copy_groups(rows["text"], _label_numbers(rows))
    return rows.with_columns(copy=copies, group=join_groups(copies, rows["owner"]) if "owner" in rows else copies)


def held_out_rows(rows: pl.DataFrame, seed: int) -> np.ndarray:
    """Mark the test rows among rows that have their groups."""
    # Groups with nothing written stay in training: the test rows would share their empty text with it.
    written = rows["group"].filter(~is_blank(rows["text"]))
    eligible = rows["group"].is_in(written.implode()).to_numpy()
    held = np.zeros(len(rows), bool)
    if (count := written.n_unique()) >= HOLD_OUT_PARTS:
        held[eligible] = hold_out(_label_numbers(rows)[eligible], rows["group"].to_numpy()[eligible], seed)
    if not held.any():
        raise InputError(
            f"Too few rows to hold out a test part: the {len(rows):,} rows make only {count:,} group(s), as repeats "
            "and near-copies of a text stay together. Add more varied rows"
            + (", or drop --group." if "owner" in rows else ".")
        )
    return held


def _label_numbers(rows: pl.DataFrame) -> np.ndarray:
    return rows["label"].rank("dense").to_numpy()
