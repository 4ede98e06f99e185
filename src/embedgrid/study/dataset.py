"""A corpus made ready for candidates: its task, its columns, its targets and its folds."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
import xxhash

from embedgrid.corpora.corpus import Corpus
from embedgrid.corpora.roles import TEXT, Column
from embedgrid.corpora.splits import corpus_folds
from embedgrid.evaluation.folds import Folds
from embedgrid.runtime.folders import digest
from embedgrid.tasks.many_labels import ManyLabels
from embedgrid.tasks.one_label import OneLabel
from embedgrid.tasks.task import Task, Training
from embedgrid.text.inputs import Inputs


@dataclass(eq=False)
class CorpusRows:
    """The rows of a corpus, as models read them."""

    corpus: Corpus

    @cached_property
    def task(self) -> Task:
        kind = ManyLabels if self.corpus.is_multi_label else OneLabel
        # The final model learns from the held-out rows too, and the latest rows can bring a new class.
        splits = (self.train, self.test) if self.corpus.is_hold_out else (self.train,)
        return kind.of(pl.concat([split.column("label") for split in splits]), self.corpus.label_type)

    @property
    def columns(self) -> list[Column]:
        return self.corpus.columns

    @cached_property
    def train(self) -> Inputs:
        return _inputs(self.corpus.lazy_train)

    @cached_property
    def test(self) -> Inputs:
        return _inputs(self.corpus.lazy_test)

    @property
    def text_keys(self) -> list[str]:
        return [column.key for column in self.columns if column.role == TEXT]

    def training_texts(self) -> pl.Series:
        """The text columns, one after another."""
        return pl.concat([self.train.column(key) for key in self.text_keys])

    def assign_folds(self, folds: int, stratified: bool, seed: int) -> Folds:
        return Folds(corpus_folds(self.corpus, folds, stratified, seed))


@dataclass(eq=False)
class Dataset(CorpusRows):
    """Those rows with their folds, and what a result records about them."""

    folds: Folds
    name: str
    fingerprint: str  # Of the rows.
    source: dict[str, Any]  # The settings that they were read with.
    weights: np.ndarray | None = None  # For each row of a table in memory, in its own order.

    @cached_property
    def folds_fingerprint(self) -> str:
        return digest([self.fingerprint, xxhash.xxh3_64_hexdigest(self.folds.of_row.astype(np.int32).data)])

    def training(self, config: dict[str, Any], rows: Inputs | None = None) -> Training:
        """For a candidate with this config, on the training rows or on `rows`."""
        rows = rows or self.train
        return Training(
            self.task.targets(rows.column("label")),
            self.task,
            rows.column("group").to_numpy(),
            config["seed"],
            config["cv"]["metric"],
            config["device"] or "cpu",
            None if self.weights is None else self.weights[rows.column("place").to_numpy() - 1],
        )


def _inputs(rows: pl.LazyFrame) -> Inputs:
    """A saved corpus can be large, so each column is read when it is first needed."""
    if "place" not in rows.collect_schema():
        rows = rows.with_row_index("place", offset=1)
    columns: dict[str, pl.Series] = {}

    def column(key: str) -> pl.Series:
        if key not in columns:
            columns[key] = rows.select(key).collect().to_series()
        return columns[key]

    return Inputs(column)
