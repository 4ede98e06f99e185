"""A checked table of texts and labels, split into training and test rows."""

from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import polars as pl

from embedgrid.corpora.check import Check, check_rows
from embedgrid.corpora.findings import Finding, finding, listing
from embedgrid.corpora.grouping import held_out_rows, in_content_order, with_content, with_groups, with_groups_by_split
from embedgrid.corpora.labels import TAGS, tidy
from embedgrid.corpora.learnable import refuse_unlearnable
from embedgrid.corpora.roles import TEXT, Column
from embedgrid.corpora.source_rows import SourceRows
from embedgrid.corpora.splits import HOLD_OUT_PARTS
from embedgrid.corpora.time_splits import latest_rows
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.folders import read_json, write_json

_COLUMNS_SHOWN = 20
_UNLABELLED = "row(s) have no label, and are left out"
_FACTS = ("is_hold_out", "label_type", "place_name", "is_multi_label", "is_timed")


@dataclass(frozen=True)
class Corpus:
    """Both splits have `label`, `group` and the key of each of `columns`, and `place` if the source gave one.

    Rows with the same `group` must share a fold. The rows are ordered by a hash of their text, except that test rows
    from the source keep their order. To read only some columns of a saved corpus, select them from the lazy frames.
    """

    lazy_train: pl.LazyFrame
    lazy_test: pl.LazyFrame
    check: Check
    is_hold_out: bool  # Whether we set the test rows aside ourselves, so that the final model may learn from them.
    columns: list[Column]  # The texts come first.
    label_type: str
    place_name: str
    is_multi_label: bool = False  # Then each label is a sorted list of distinct tags, which may be empty.
    is_timed: bool = False  # Then both splits have `time`, which alone decides the folds.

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
        facts = {name: getattr(self, name) for name in _FACTS}
        write_json(folder / "corpus.json", facts | {"columns": list(map(asdict, self.columns))})

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Open what `save` wrote. The rows are read when they are first used."""
        train, test = (pl.scan_parquet(folder.absolute() / f"{name}.parquet", glob=False) for name in ("train", "test"))
        facts = read_json(folder / "corpus.json")
        facts["columns"] = [Column(**column) for column in facts["columns"]]
        return cls(train, test, read_json(folder / "check.json"), **facts)


def build_corpus(read: SourceRows, seed: int) -> Corpus:
    """Check and split a source's rows. If it has no test rows, hold some out."""
    rows, findings = _labelled_rows(read)
    refuse_unlearnable(rows.filter(~pl.col("is_test")), read.columns)
    if read.test is not None and not rows["is_test"].any():
        raise InputError("The test data has no labelled row: use labelled test data, or none to hold out a part.")

    rows, source = in_content_order(rows, read.columns), list(read.notes)
    if read.test is not None:
        rows = with_groups_by_split(rows)
    elif "time" in rows:
        rows = with_groups_by_split(rows.with_columns(is_test=latest_rows(rows["time"].to_numpy(), HOLD_OUT_PARTS)))
        source.append(f"Test rows: the latest, from {rows.filter('is_test')['time'].min()!s} on")
    else:
        rows = with_groups(rows)
        rows = rows.with_columns(is_test=held_out_rows(rows, seed))
        source.append(f"Test rows: a stratified hold-out (seed {seed}) that shares no near-copy with the rest")
    if read.unused_columns:
        source.append(f"Columns not used: {listing(read.unused_columns, _COLUMNS_SHOWN)}")
    kept = [column.key for column in read.columns] + [key for key in ("label", "group", "time", "place") if key in rows]
    return Corpus(
        rows.filter(~pl.col("is_test")).select(kept).lazy(),
        rows.filter("is_test").select(kept).lazy(),
        check_rows(rows, read.columns, source, [*read.findings, *findings], is_hold_out=read.test is None),
        is_hold_out=read.test is None,
        columns=read.columns,
        label_type=read.label_type,
        place_name=read.place_name,
        is_multi_label=rows["label"].dtype == TAGS,
        is_timed="time" in rows,
    )


def _labelled_rows(read: SourceRows) -> tuple[pl.DataFrame, list[Finding]]:
    """Both splits as one table with tidy labels, and without the rows that lack their class."""
    parts = [read.train.with_columns(is_test=False)]
    parts += [] if read.test is None else [read.test.with_columns(is_test=True)]
    texts = [column.key for column in read.columns if column.role == TEXT]
    rows = pl.concat(parts, how="diagonal").with_columns(pl.col(texts).fill_null(""))
    if "owner" in rows:
        rows = rows.with_columns(owner=tidy(rows["owner"]).replace("", None))
    if rows["label"].dtype == TAGS:
        tagged = rows.drop_nulls("label").with_columns(label=tidy(rows["label"].drop_nulls()))
        message = "row(s) have no tag, and are learnt as texts to which none applies: remove any not yet labelled"
        return with_content(tagged, read.columns), [
            finding("missing_labels", len(rows) - len(tagged), _UNLABELLED),
            finding("untagged_rows", (tagged["label"].list.len() == 0).sum(), message),
        ]
    typed = rows["label"].fill_null("")
    rows = rows.with_columns(label=tidy(typed))
    unlabelled = rows["label"] == ""
    padded = (typed.str.strip_chars() != typed) & ~unlabelled
    return with_content(rows.filter(~unlabelled), read.columns), [
        finding("missing_labels", unlabelled.sum(), _UNLABELLED),
        finding("padded_labels", padded.sum(), "row(s) had spacing around the label, which is trimmed"),
    ]
