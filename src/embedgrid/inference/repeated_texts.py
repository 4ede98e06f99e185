"""Short texts that occur many times in the training rows, such as "ok" or "thanks".

Cross-validation keeps copies together, so it calibrates a model only for texts that are new to it. For a text that is
not new, the labels that it had are the better evidence.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from xxhash import xxh3_64_intdigest

from embedgrid.storage.components import Stored

_LONGEST_BYTES = 300
_FEW_TEXTS = 20  # For so few, two calls to Polars would take a third as long as the whole prediction.
_MODEL_WEIGHT = 0.5  # In rows.


@dataclass(eq=False)
class RepeatedTexts(Stored):
    """An entry for each pair of a text and a label, sorted by the hash of the text."""

    hashes: np.ndarray
    labels: np.ndarray
    counts: np.ndarray

    @classmethod
    def of(cls, texts: pl.Series, labels: np.ndarray) -> Self | None:
        rows, hashes = _short_texts(texts)
        pairs = pl.DataFrame({"hash": hashes, "label": labels[rows]}).filter(pl.col("hash").is_duplicated())
        counted = pairs.group_by("hash", "label").len().sort("hash", "label")
        return cls(*(column.to_numpy() for column in counted)) if len(counted) else None

    def updated(self, log_probabilities: np.ndarray, texts: pl.Series) -> np.ndarray:
        if texts.dtype.is_nested():
            return log_probabilities
        rows, hashes = _short_texts(texts)
        starts, ends = self.hashes.searchsorted(hashes), self.hashes.searchsorted(hashes, "right")
        for known in np.flatnonzero(ends > starts):
            entries, row = slice(starts[known], ends[known]), rows[known]
            counts = _MODEL_WEIGHT * np.exp(log_probabilities[row]) + np.finfo(float).tiny
            counts[self.labels[entries]] += self.counts[entries]
            log_probabilities[row] = np.log(counts / counts.sum())
        return log_probabilities


def _short_texts(texts: pl.Series) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the short texts, and their hashes, whatever their case, spacing and final full stop."""
    few = texts.to_list() if len(texts) <= _FEW_TEXTS else None
    lengths = texts.str.len_bytes().to_numpy() if few is None else np.array([len(text.encode()) for text in few])
    rows = np.flatnonzero((lengths > 0) & (lengths <= _LONGEST_BYTES))
    short = texts.gather(rows).to_list() if few is None else [few[row] for row in rows]
    forms = (" ".join(text.casefold().split()).rstrip(".!") or text for text in short)
    return rows, np.fromiter((xxh3_64_intdigest(form.encode()) for form in forms), np.uint64, len(rows))
