"""One-against-the-rest SVMs for hundreds of classes, in time and space that do not grow with features x classes.

A class has weights only for the features of its own texts, and a row is trained against only the few wrong classes
that it resembles most. All those pairs of a row and a class then make one two-class problem.
"""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from embedgrid.models.base import Training
from embedgrid.models.planes import SparsePlane
from embedgrid.models.squared_hinge import SquaredHinge, tolerance_for
from embedgrid.text.blocks import reciprocal, row_sums, sparse_rows, stack_rows
from embedgrid.text.key_table import KeyTable

_CLASSES_PER_ROW = 8
_BLOCK_ROWS = 1_000


def sparse_svm_path(
    matrix: csr_array, training: Training, pattern: csr_array, scale: np.ndarray, costs: list[float], final: bool
) -> Iterator[SparsePlane]:
    """`pattern` holds the class totals. Each of its entries gets a weight, on its feature multiplied by `scale`."""
    classes, features = training.classes, np.arange(pattern.shape[0], dtype=np.int64)
    entries = KeyTable(features.repeat(np.diff(pattern.indptr)) * classes + pattern.indices)
    centroids = pattern * reciprocal(np.sqrt((pattern**2).sum(axis=0)))

    def pairs(start: int) -> csr_array:
        block, labels = matrix[start : start + _BLOCK_ROWS], training.labels[start : start + _BLOCK_ROWS]
        likeness = (block @ centroids).toarray()
        likeness[np.arange(len(labels)), labels] = -np.inf
        rivals = np.argpartition(-likeness, _CLASSES_PER_ROW, axis=1)[:, : _CLASSES_PER_ROW - 1]
        paired = np.column_stack([labels, rivals]).ravel()
        rows = block[np.arange(len(labels)).repeat(_CLASSES_PER_ROW)]
        found = entries.find(rows.indices * np.int64(classes) + paired.repeat(np.diff(rows.indptr)))
        kept = np.flatnonzero(found >= 0)
        values = rows.data[kept] * scale[found[kept]]
        return sparse_rows(values, found[kept].astype(np.int32), kept.searchsorted(rows.indptr), pattern.nnz)

    paired = stack_rows(map(pairs, range(0, len(training), _BLOCK_ROWS)))
    is_right = np.arange(paired.shape[0]) % _CLASSES_PER_ROW == 0
    # Rows of about length 1 suit the usual values of C, whatever the features' scale.
    length = np.sqrt(row_sums(paired.data**2, paired.indptr)[is_right].mean()) or 1.0
    paired.data /= length
    weights = training.row_weights().repeat(_CLASSES_PER_ROW)
    solver = SquaredHinge(paired, is_right[:, None], weights)
    for cost in costs:
        coefficients, intercept = solver.solve(cost, tolerance_for(training.task, final))
        yield SparsePlane.of(pattern, coefficients[:, 0] * scale / length, intercept.repeat(classes), np.zeros(classes))
