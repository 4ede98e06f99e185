"""Standardising dense features for a fit, and folding that back into its answer."""

from collections.abc import Callable

import numpy as np

from embedgrid.features.base import Matrix
from embedgrid.models.planes import Plane


def standardised(matrix: Matrix) -> tuple[Matrix, Callable[[np.ndarray, np.ndarray], Plane]]:
    """The matrix to fit, and a function from the fit's coefficients and intercepts to a plane on the raw features.

    Dense rows come out about 1 long, like TF-IDF rows, so the same values of C suit both. Sparse ones are left alone.
    """
    if not isinstance(matrix, np.ndarray):
        return matrix, Plane
    centre, spread = matrix.mean(axis=0), matrix.std(axis=0) * matrix.shape[1] ** 0.5
    spread[spread < 1e-9] = 1

    def plane(coefficients: np.ndarray, intercepts: np.ndarray) -> Plane:
        raw = coefficients / spread[:, None]
        return Plane(raw, intercepts - centre @ raw)

    return (matrix - centre) / spread, plane
