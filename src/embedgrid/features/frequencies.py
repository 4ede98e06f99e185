"""How common each term is in the rows that a fold trains on."""

import numpy as np
from scipy.sparse import csr_array

from embedgrid.features.base import Rows, map_blocks


def document_frequencies(counts: csr_array, rows: Rows) -> np.ndarray:
    return _column_totals(counts, rows, power=0)


def term_frequencies(counts: csr_array, rows: Rows) -> np.ndarray:
    return _column_totals(counts, rows, power=1)


def squared_column_lengths(matrix: csr_array) -> np.ndarray:
    return _column_totals(matrix, None, power=2)


def inverse_document_frequencies(frequencies: np.ndarray, texts: int) -> np.ndarray:
    return (np.log((1 + texts) / (1 + frequencies)) + 1).astype(np.float32)


def row_count(counts: csr_array, rows: Rows) -> int:
    return counts.shape[0] if rows is None else len(rows)


def _column_totals(counts: csr_array, rows: Rows, power: int) -> np.ndarray:
    def block_totals(block: csr_array) -> np.ndarray:
        return np.bincount(block.indices, block.data**power if power else None, block.shape[1])

    # Each block yields a whole row of totals, so blocks must grow with the width.
    return np.asarray(sum(map_blocks(block_totals, counts, rows, max(1_000_000, counts.shape[1]))))
