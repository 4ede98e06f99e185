"""Features for the columns that are not text. They are sparse and never negative, so any model can use them."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from embedgrid.features.base import Features, Rows
from embedgrid.storage.components import learned
from embedgrid.text.blocks import sparse_rows
from embedgrid.text.vocabulary import Vocabulary

_MOST_CATEGORIES = 200
_KNOTS = 9


@dataclass(eq=False)
class Categories(Features):
    """A column for each category that occurs twice or more, up to a limit. Any other value has none."""

    known_: Vocabulary = learned()

    def encode(self, documents: pl.Series) -> pl.Series:  # type: ignore[override]
        return documents.fill_null("")

    def fit_transform(self, encoded: pl.Series, rows: Rows = None) -> csr_array:
        counts = (encoded if rows is None else encoded[rows]).rename("value").value_counts().filter(pl.col("count") > 1)
        common = counts.sort("count", "value", descending=[True, False]).head(_MOST_CATEGORIES)
        self.known_ = Vocabulary(common["value"].to_list())
        return self.transform(encoded, rows)

    def transform(self, encoded: pl.Series, rows: Rows = None) -> csr_array:
        columns = self.known_.ids((encoded if rows is None else encoded[rows]).to_list())
        found = np.flatnonzero(columns >= 0)
        offsets = found.searchsorted(np.arange(len(columns) + 1))
        return sparse_rows(np.ones(len(found), np.float32), columns[found], offsets, len(self.known_))


@dataclass(eq=False)
class Numbers(Features):
    """A number is shared between the two nearest of the training values' quantiles, so a linear model can bend there.

    The last column marks a missing value.
    """

    knots_: np.ndarray = learned()

    def encode(self, documents: pl.Series) -> np.ndarray:  # type: ignore[override]
        return documents.cast(pl.Float64).to_numpy()

    def fit_transform(self, encoded: np.ndarray, rows: Rows = None) -> csr_array:
        values = encoded if rows is None else encoded[rows]
        values = values[np.isfinite(values)]
        self.knots_ = np.unique(np.quantile(values, np.linspace(0, 1, _KNOTS))) if len(values) else np.zeros(1)
        return self.transform(encoded, rows)

    def transform(self, encoded: np.ndarray, rows: Rows = None) -> csr_array:
        values, knots = encoded if rows is None else encoded[rows], len(self.knots_)
        places = np.where(np.isnan(values), knots, np.interp(values, self.knots_, np.arange(knots)))
        return csr_array((1 - np.abs(places[:, None] - np.arange(knots + 1))).clip(0).astype(np.float32))
