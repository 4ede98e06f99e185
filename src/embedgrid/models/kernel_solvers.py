"""The linear algebra of kernel ridge regression.

Each solver does the work that all penalties share, and returns a function from a penalty to the coefficients: a row
for each landmark and a column for each target.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import cho_factor, cho_solve, cholesky, solve_triangular

from embedgrid.models.kernel import BLOCK_ROWS, Kernel, similarities

Solver = Callable[[float], np.ndarray]

_JITTER = 0.01  # Keeps the landmarks' similarities invertible in single precision when some are alike.
_ROUGH_ALPHA = 0.3


def exact_solver(kernel: Kernel, targets: np.ndarray, weights: np.ndarray) -> Solver:
    """For when every row is a landmark."""
    landmarks, roots = kernel.landmarks.astype(np.float32), np.sqrt(weights)[:, None]
    gram = similarities(landmarks, landmarks)
    gram *= roots
    gram *= roots.T
    return lambda alpha: roots * _solve(gram, roots * targets, alpha)


def low_rank_solver(kernel: Kernel, matrix: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> Solver:
    """Nyström's method: ridge regression of all the rows on their whitened similarities to the landmarks."""
    landmarks = kernel.landmarks.astype(np.float32)
    factor = cholesky(_plus_diagonal(similarities(landmarks, landmarks), _JITTER), lower=True, check_finite=False)
    gram, moments = np.zeros(factor.shape), np.zeros((len(landmarks), targets.shape[1]))
    for start in range(0, len(matrix), BLOCK_ROWS):
        rows = slice(start, start + BLOCK_ROWS)
        roots = np.sqrt(weights[rows])[:, None]
        block = roots * kernel.to_landmarks(matrix[rows], landmarks)
        features = solve_triangular(factor, block.T, lower=True, overwrite_b=True, check_finite=False)
        gram += features @ features.T
        moments += features @ (roots * targets[rows])

    def coefficients(alpha: float) -> np.ndarray:
        solution = _solve(gram, moments, alpha).astype(np.float32)
        return solve_triangular(factor, solution, lower=True, trans="T", check_finite=False)

    return coefficients


def hard_rows(
    kernel: Kernel, matrix: np.ndarray, targets: np.ndarray, weights: np.ndarray, count: int, seed: int
) -> np.ndarray:
    """A sample of the rows by their squared error in a rough fit.

    Rows near a boundary or in a small class make better landmarks than the many easy ones.
    """
    random = np.random.default_rng(seed)
    rough = kernel.with_landmarks(random.choice(matrix, count // 3 + 1, replace=False))
    predicted = rough.weighted_sums(matrix, low_rank_solver(rough, matrix, targets, weights)(_ROUGH_ALPHA))
    errors = weights * np.square(targets - predicted).sum(axis=1) + 1e-9
    return random.choice(matrix, count, replace=False, p=errors / errors.sum())


def _solve(gram: np.ndarray, right_side: np.ndarray, alpha: float) -> np.ndarray:
    # The transpose of a symmetric matrix is itself, in the order that LAPACK can overwrite without a copy.
    factor = cho_factor(_plus_diagonal(gram, alpha).T, lower=True, overwrite_a=True, check_finite=False)
    return cho_solve(factor, right_side, check_finite=False)


def _plus_diagonal(matrix: np.ndarray, amount: float) -> np.ndarray:
    result = matrix.copy()
    result[np.diag_indices_from(result)] += amount
    return result
