"""The ways to pool a text's word vectors into one. docs/methods.md has the formulas."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from embedgrid.features.base import Rows
from embedgrid.features.frequencies import (
    document_frequencies,
    inverse_document_frequencies,
    row_count,
    term_frequencies,
)
from embedgrid.runtime.settings import require_choice, require_count, require_positive
from embedgrid.runtime.threads import map_in_threads, one_blas_thread
from embedgrid.storage.components import Stored
from embedgrid.text.blocks import reciprocal, row_sums, sparse_rows


@dataclass
class Mean(Stored):
    """The plain average, and the base of the other weightings."""

    @property
    def learns(self) -> bool:
        """Whether a text's vector can depend on the training rows."""
        return type(self) not in (Mean, PowerMean)

    def word_weights(self, counts: csr_array, rows: Rows) -> np.ndarray:
        """A weight for each word, and one more at the end for words that training never saw."""
        return np.ones(counts.shape[1] + 1)

    def pool(self, counts: csr_array, weights: np.ndarray, table: np.ndarray, table_rows: np.ndarray) -> np.ndarray:
        rows = table_rows.take(counts.indices)
        found = rows >= 0
        values, totals = self.terms(counts, weights.take(counts.indices) * found, found)
        pooled: np.ndarray = sparse_rows(values, rows * found, counts.indptr, len(table)) @ table
        pooled *= reciprocal(row_sums(totals, counts.indptr))[:, None]
        return pooled

    def terms(self, counts: csr_array, weights: np.ndarray, found: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each entry of `counts`: its vector's factor in the sum, and its part of the divisor."""
        return counts.data * weights, counts.data * found

    def common_directions(self, pooled: np.ndarray) -> np.ndarray:
        """Rows d such that subtracting (x . d) d from each text's x completes the weighting."""
        return np.zeros((0, pooled.shape[1]), np.float32)


@dataclass
class Tfidf(Mean):
    idf: bool = True

    def __post_init__(self) -> None:
        require_choice("idf", self.idf, (True, False))

    def word_weights(self, counts: csr_array, rows: Rows) -> np.ndarray:
        if not self.idf:
            return super().word_weights(counts, rows)
        frequencies = np.append(document_frequencies(counts, rows), 0)
        # An unseen word counts as being as rare as the rarest seen.
        rarest = frequencies[frequencies > 0].min(initial=row_count(counts, rows))
        return inverse_document_frequencies(np.maximum(frequencies, rarest), row_count(counts, rows))

    def terms(self, counts: csr_array, weights: np.ndarray, found: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        values = counts.data * weights
        return values, values


@dataclass
class TfidfPerToken(Tfidf):
    """The tutorials' form, which squares the counts. For comparison only."""

    def terms(self, counts: csr_array, weights: np.ndarray, found: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        per_length = reciprocal(row_sums(counts.data, counts.indptr)).repeat(np.diff(counts.indptr))
        return counts.data**2 * per_length * weights, counts.data * found


@dataclass
class Sif(Mean):
    a: float = 1e-3
    components: int = 1

    def __post_init__(self) -> None:
        require_positive("a", self.a)
        require_count("components", self.components, 0)

    def word_weights(self, counts: csr_array, rows: Rows) -> np.ndarray:
        frequencies = np.append(term_frequencies(counts, rows), 0)
        return self.a / (self.a + frequencies / max(frequencies.sum(), 1))

    def common_directions(self, pooled: np.ndarray) -> np.ndarray:
        directions, energies = _singular_directions(pooled, self.components)
        return directions * (energies > 0)[:, None]


@dataclass
class Usif(Mean):
    components: int = 5

    def __post_init__(self) -> None:
        require_count("components", self.components, 0)

    def word_weights(self, counts: csr_array, rows: Rows) -> np.ndarray:
        frequencies = np.append(term_frequencies(counts, rows), 0)
        words, tokens = max(int(np.count_nonzero(frequencies)), 2), max(frequencies.sum(), 1)
        shares = frequencies / tokens
        by_chance = 1 - (1 - 1 / words) ** (tokens / row_count(counts, rows))
        # On a tiny corpus no word is more common than chance, and `a` would be infinite.
        common = np.clip(np.count_nonzero(shares > by_chance), 1, words - 1) / words
        a = (1 - common) / (common * words / 2)
        return a / (a / 2 + shares)

    def common_directions(self, pooled: np.ndarray) -> np.ndarray:
        directions, energies = _singular_directions(pooled, self.components)
        return directions * np.sqrt(energies / (energies.sum() or 1)).astype(np.float32)[:, None]


@dataclass
class PowerMean(Mean):
    def pool(self, counts: csr_array, weights: np.ndarray, table: np.ndarray, table_rows: np.ndarray) -> np.ndarray:
        extremes = np.zeros((2, counts.shape[0], table.shape[1]), np.float32)
        for text, rows in enumerate(np.split(table_rows.take(counts.indices), counts.indptr[1:-1])):
            vectors = table[rows[rows >= 0]]
            if len(vectors):
                extremes[:, text] = vectors.min(axis=0), vectors.max(axis=0)
        return np.hstack([super().pool(counts, weights, table, table_rows), *extremes])


WEIGHTINGS: dict[str, type[Mean]] = {
    "mean": Mean,
    "tfidf": Tfidf,
    "tfidf_per_token": TfidfPerToken,
    "sif": Sif,
    "usif": Usif,
    "power_mean": PowerMean,
}


def _singular_directions(matrix: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The first right singular vectors of the uncentred matrix, and their squared singular values."""
    blocks = [matrix[start : start + 4096] for start in range(0, len(matrix), 4096)]
    with one_blas_thread():
        gram = sum(map_in_threads(lambda block: block.T @ block, blocks), np.zeros((matrix.shape[1],) * 2))
        energies, directions = np.linalg.eigh(gram)
    return directions.T[::-1][:count].astype(np.float32, order="C"), energies[::-1][:count].clip(0)
