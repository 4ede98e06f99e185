"""Kernel ridge regression's similarity of two texts, and the function that it fits."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from embedgrid.storage.components import Stored

BLOCK_ROWS = 1_024
_SHARPNESS = 1.5


@dataclass(eq=False)
class Kernel(Stored):
    """exp(1.5 (cosine - 1)), between centred rows that are joined to their projections on the classes' means.

    The projections make the directions that tell the classes apart count for more.
    """

    centre: np.ndarray
    class_directions: np.ndarray
    landmarks: np.ndarray  # The points that new rows are compared with, in half precision.

    @classmethod
    def fit(cls, matrix: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> Self:
        """A kernel with no landmarks yet."""
        centre = weights @ matrix / weights.sum()
        rows = unit_rows(matrix - centre)
        directions = unit_rows((targets * weights[:, None]).T @ rows).T
        usual_length = weights @ np.linalg.norm(rows @ directions, axis=1) / weights.sum()
        # Beside a row's length of 1. With more classes, the projections keep more of a row and deserve more weight.
        wanted_length = 0.5 * max(targets.shape[1], 2) ** 0.2
        directions = np.ascontiguousarray(directions * (wanted_length / max(usual_length, 1e-6)))
        return cls(centre, directions, np.empty(0, np.float16))

    def with_landmarks(self, matrix: np.ndarray) -> Self:
        return replace(self, landmarks=self._points(matrix).astype(np.float16))

    def to_landmarks(self, matrix: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
        """The rows' similarities to `landmarks`, which are this kernel's own in the precision to compute in."""
        return similarities(self._points(matrix.astype(landmarks.dtype, copy=False)), landmarks)

    def weighted_sums(self, matrix: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
        blocks = np.split(matrix, range(BLOCK_ROWS, len(matrix), BLOCK_ROWS))
        return np.vstack([self.to_landmarks(block, self._double_landmarks) @ coefficients for block in blocks])

    def _points(self, matrix: np.ndarray) -> np.ndarray:
        rows = unit_rows(matrix - self.centre)
        return unit_rows(np.hstack([rows, rows @ self.class_directions]))

    @cached_property
    def _double_landmarks(self) -> np.ndarray:
        # Double precision keeps BLAS's batch-dependent rounding far below anything that could change a label.
        return self.landmarks.astype(np.float64)


def similarities(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    result = points @ others.T
    result -= 1
    result *= _SHARPNESS
    return np.exp(result, out=result)


def unit_rows(matrix: np.ndarray) -> np.ndarray:
    """Changes `matrix` in place. A row of zeros stays so."""
    matrix /= np.sqrt(np.einsum("ij,ij->i", matrix, matrix)).clip(1e-12)[:, None]
    return matrix
