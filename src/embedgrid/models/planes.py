"""Scores that are linear in the features."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from embedgrid.features.base import Matrix
from embedgrid.models.base import class_scores
from embedgrid.storage.components import Stored
from embedgrid.text.blocks import row_sums

# Only n-grams and learned words come in such numbers. A dense feature can have a large mean, which the intercept
# cancels only while the coefficient is exact.
_LEAST_ROWS_TO_ROUND = 10_000


@dataclass(eq=False)
class Plane(Stored):
    """With two classes, one column may stand for both."""

    coefficients: np.ndarray
    intercepts: np.ndarray

    def margins(self, matrix: Matrix) -> np.ndarray:
        # Double precision keeps BLAS's batch-dependent rounding far below anything that could change a label.
        return (matrix.astype(np.float64) if isinstance(matrix, np.ndarray) else matrix) @ self.coefficients

    def scores(self, matrix: Matrix) -> np.ndarray:
        return class_scores(self.margins(matrix) + self.intercepts)

    def compacted(self) -> Self:
        """With whatever it holds for each feature in fewer bits."""
        arrays = {field.name: getattr(self, field.name) for field in fields(self)}
        return replace(self, **{name: rounded(array) for name, array in arrays.items()})


@dataclass(eq=False)
class SparsePlane(Plane):
    """For many classes: a feature has coefficients of its own only in the classes whose texts hold it."""

    classes: np.ndarray  # Of each coefficient.
    offsets: np.ndarray  # Where each feature's coefficients start.
    shared: np.ndarray  # A further coefficient, for each class, that all features share.

    @classmethod
    def of(cls, pattern: csr_array, coefficients: np.ndarray, intercepts: np.ndarray, shared: np.ndarray) -> Self:
        """`pattern` is features x classes, with an entry for each coefficient."""
        values, classes = coefficients.astype(np.float32), pattern.indices.astype(np.int16)
        return cls(values, intercepts.astype(np.float32), classes, pattern.indptr, shared.astype(np.float32))

    def margins(self, matrix: Matrix) -> np.ndarray:
        matrix = csr_array(matrix)
        margins = (matrix @ self._table).toarray()
        if self.shared.any():
            margins += row_sums(matrix.data, matrix.indptr).astype(np.float32)[:, None] * self.shared
        return margins

    @cached_property
    def _table(self) -> csr_array:
        table = csr_array((self.coefficients, self.classes, self.offsets), (len(self.offsets) - 1, len(self.shared)))
        table.check_format()  # These arrays come from a file, and SciPy's product trusts them.
        return table


def rounded(weights: np.ndarray) -> np.ndarray:
    """Many weights, each moved by at most 0.4% to the nearest bfloat16. The two bytes of zeros take no room on disk."""
    if weights.dtype.kind != "f" or len(weights) < _LEAST_ROWS_TO_ROUND:
        return weights
    bits = weights.astype(np.float32).view(np.uint32)
    bits += 0x7FFF + (bits >> 16 & 1)  # A tie goes to the even one.
    bits &= 0xFFFF0000
    return bits.view(np.float32)
