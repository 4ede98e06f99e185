"""A checked table of texts and labels, split into training and test rows."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import polars as pl

from embedgrid.corpora.check import Check, check_rows, finding, is_blank, listing
from embedgrid.corpora.grouping import held_out_rows, in_content_order, with_groups
from embedgrid.corpora.limits import MAX_CLASSES
from embedgrid.corpora.source_rows import SourceRows
from embedgrid.corpora.splits import HOLD_OUT_PARTS
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.folders import read_json, write_json

_COLUMNS_SHOWN = 20
_FACTS = ("is_hold_out", "text_column", "label_type", "place_name")


@dataclass(frozen=True)
class Corpus:
    """Both splits have `text`, `label` and `group`, and `place` if the source gave one.

    Rows with the same `group` must share a fold. The rows are ordered by a hash of their text, except that test rows
    from the source keep their order. To read only some columns of a saved corpus, select them from the lazy frames.
    """

    lazy_train: pl.LazyFrame
    lazy_test: pl.LazyFrame
    check: Check
    is_hold_out: bool  # Whether we set the test rows aside ourselves, so that the final model may learn from them.
    text_column: str | None
    label_type: str
    place_name: str

    @cached_property
    def train(self) -> pl.DataFrame:
        return self.lazy_train.collect()

    @cached_property
    def test(self) -> pl.DataFrame:
        return self.lazy_test.collect()

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name, rows in (("train", self.train), ("test", self.test)):
            rows.write_parquet(folder / f"{name}.parquet", compression="lz4", statistics=False, row_group_size=20_000)
        write_json(folder / "check.json", self.check)
        write_json(folder / "corpus.json", {name: getattr(self, name) for name in _FACTS})

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Open what `save` wrote. The rows are read when they are first used."""
        train, test = (pl.scan_parquet(folder.absolute() / f"{name}.parquet", glob=False) for name in ("train", "test"))
        return cls(train, test, read_json(folder / "check.json"), **read_json(folder / "corpus.json"))


def build_corpus(read: SourceRows, seed: int) -> Corpus:
    """Check and split a source's rows. If it has no test rows, hold some out."""
    train, test, source = read.train, read.test, read.notes
    parts = [train.with_columns(is_test=False)] + ([] if test is None else [test.with_columns(is_test=True)])
    rows = pl.concat(parts, how="diagonal").with_columns(pl.col("text", "label").fill_null(""))
    typed = rows["label"]
    rows = rows.with_columns(label=tidy(typed))
    unlabelled = rows["label"] == ""
    findings = [
        *read.findings,
        finding("missing_labels", unlabelled.sum(), "row(s) have no label, and are left out"),
        finding(
            "padded_labels",
            ((typed.str.strip_chars() != typed) & ~unlabelled).sum(),
            "row(s) had spacing around the label, which is trimmed",
        ),
    ]
    rows = rows.filter(~unlabelled)
    _refuse_unlearnable(rows.filter(~pl.col("is_test")))
    if test is not None and not rows["is_test"].any():
        raise InputError("The test data has no labelled row: use labelled test data, or none to hold out a part.")

    if "owner" in rows:
        rows = rows.with_columns(owner=tidy(rows["owner"]).replace("", None))
    rows = in_content_order(rows)
    if test is None:
        rows = with_groups(rows)
        rows = rows.with_columns(is_test=held_out_rows(rows, seed))
        source = [*source, f"Test rows: a stratified hold-out (seed {seed}) that shares no near-copy with the rest"]
    else:
        # Training groups come from training rows alone, so that no test row can change a fold.
        training, rows = with_groups(rows.filter(~pl.col("is_test"))), with_groups(rows)
        rows = rows.with_columns(group=training["group"].append(rows.filter("is_test")["group"]))
    if read.unused_columns:
        source = [*source, f"Columns not used: {listing(read.unused_columns, _COLUMNS_SHOWN)}"]
    columns = [name for name in ("text", "label", "group", "place") if name in rows]
    return Corpus(
        rows.filter(~pl.col("is_test")).select(columns).lazy(),
        rows.filter("is_test").select(columns).lazy(),
        check_rows(rows, source, findings, is_hold_out=test is None),
        test is None,
        read.text_column,
        read.label_type,
        read.place_name,
    )


def tidy(labels: pl.Series) -> pl.Series:
    """Remove the differences that no one can see: outer spaces, and the two ways to store an accent."""
    return labels.str.strip_chars().str.normalize("NFC")


def refuse_too_many_classes(labels: pl.Series) -> None:
    if (classes := labels.n_unique()) > MAX_CLASSES:
        raise InputError(
            f"The label column has at least {classes:,} different values, and the limit is {MAX_CLASSES:,} classes: "
            "if it is an id, choose another with --label."
        )


def _refuse_unlearnable(rows: pl.DataFrame) -> None:
    sizes = rows["label"].unique_counts()
    if rows.is_empty():
        raise InputError("No row has a label: fill in the label column, or choose another with --label.")
    if len(sizes) == 1:
        raise InputError(
            f"Every row has the label {rows['label'][0][:40]!r}, and one class is not enough: "
            "add rows of another class, or choose another column with --label."
        )
    refuse_too_many_classes(rows["label"])
    if len(rows) >= HOLD_OUT_PARTS and (sizes == 1).sum() * 2 > len(rows):
        raise InputError(
            f"The label column looks like an id, with {len(sizes):,} different values in {len(rows):,} rows: "
            "choose another with --label."
        )
    if is_blank(rows["text"]).all():
        raise InputError("Every text is empty: choose another column with --text.")
