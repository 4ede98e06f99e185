"""Which texts a model was trained on, so that `evaluate` can leave them out."""

import string
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from xxhash import xxh3_64_intdigest

from embedgrid.corpora.keys import batches
from embedgrid.corpora.roles import TEXT, Column
from embedgrid.storage.components import Stored
from embedgrid.text.inputs import Inputs

_LOWER_CASE = bytes.maketrans(string.ascii_uppercase.encode(), string.ascii_lowercase.encode())
_SPACES = string.whitespace.encode()


@dataclass(eq=False)
class TrainedRows(Stored):
    """32 bits for each text. With a million texts, one new text in 4,000 is mistaken for one of them."""

    hashes: np.ndarray

    @classmethod
    def of(cls, texts: pl.Series) -> Self:
        return cls(np.unique(_hashes(texts)))

    def holds(self, texts: pl.Series) -> np.ndarray:
        return np.isin(_hashes(texts), self.hashes)


def whole_texts(inputs: Inputs, columns: Sequence[Column]) -> pl.Series:
    """Each row's text columns as one string."""
    parts = [inputs.column(column.key) for column in columns if column.role == TEXT]
    first, *others = (part.list.join(" ") if part.dtype.is_nested() else part for part in parts)
    for other in others:
        first = first + " " + other
    return first


def _hashes(texts: pl.Series) -> np.ndarray:
    """They ignore spacing and the case of ASCII letters, which exports and spreadsheets change."""
    forms = (text.encode().translate(_LOWER_CASE, _SPACES) for batch in batches(texts) for text in batch)
    return np.fromiter(map(xxh3_64_intdigest, forms), np.uint64, len(texts)).astype(np.uint32)
