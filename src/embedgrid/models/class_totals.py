"""Each feature's sum over the rows of each class."""

import numpy as np
from scipy.sparse import csr_array, issparse

from embedgrid.features.base import Matrix
from embedgrid.models.base import Training

# Past this, a table of features x classes is nearly all zeros, and would take gigabytes.
MANY_CLASSES = 200


def class_totals(matrix: Matrix, training: Training, outside: bool = False) -> np.ndarray:
    """A row for each feature, and a column for each class: the sum over the rows inside it, or `outside` it."""
    counted = training.task.indicators(training.labels) != outside
    return np.asarray(matrix.T @ (counted * training.row_weights()[:, None]))


def has_many_classes(matrix: Matrix, training: Training) -> bool:
    return training.task.is_exclusive and training.classes > MANY_CLASSES and issparse(matrix)


def sparse_class_totals(matrix: Matrix, training: Training) -> csr_array:
    """`class_totals` for many classes."""
    rows = np.arange(len(training) + 1)
    members = csr_array((training.row_weights(), training.labels, rows), (len(training), training.classes))
    totals = csr_array(matrix.T @ members)
    totals.sort_indices()
    return totals


def feature_totals(totals: csr_array) -> np.ndarray:
    """For each entry of sparse totals, its feature's sum over all classes."""
    return totals.sum(axis=1).repeat(np.diff(totals.indptr))
