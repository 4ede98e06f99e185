"""NBSVM (Wang and Manning 2012): an SVM on features scaled by each class's Naive Bayes log-count ratios."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from embedgrid.features.base import Features, Matrix
from embedgrid.models.base import Training, class_columns
from embedgrid.models.class_totals import class_totals, feature_totals, has_many_classes, sparse_class_totals
from embedgrid.models.linear import Linear
from embedgrid.models.many_classes import sparse_svm_path
from embedgrid.models.naive_bayes import log_count_ratios, outside, require_unsigned
from embedgrid.models.planes import Plane
from embedgrid.models.squared_hinge import SquaredHinge, tolerance_for
from embedgrid.runtime.settings import require_choice, require_positive
from embedgrid.text.blocks import reciprocal


@dataclass(eq=False)
class NormalisedPlane(Plane):
    """A plane on rows that each class scales by its ratios, and then to a length of 1."""

    squared_ratios: np.ndarray

    def margins(self, matrix: Matrix) -> np.ndarray:
        return super().margins(matrix) * _inverse_lengths(matrix, self.squared_ratios)


@dataclass(eq=False)
class NbSvm(Linear):
    """The paper adds `alpha` to the counts inside and outside a class, which swamps a small class's own counts.

    `proportional` shares the same 2 x `alpha` by the two sides' sizes. For two equal classes, that changes nothing.
    """

    takes_many_labels = True

    C: float | tuple[float, ...] = (0.1, 0.4, 1.6, 6.4)
    alpha: float = 1.0
    proportional: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive("alpha", self.alpha)
        require_choice("proportional", self.proportional, (True, False))

    def check(self, features: Features) -> None:
        super().check(features)
        require_unsigned(features)

    def path(self, matrix: Matrix, training: Training, values: list[float], final: bool) -> Iterator[Plane]:
        if has_many_classes(matrix, training):
            pattern = sparse_class_totals(matrix, training)
            return sparse_svm_path(matrix, training, pattern, self._sparse_ratios(pattern), values, final)
        inside, totals = class_columns(training), class_totals(matrix, training)
        rest = outside(totals) if training.task.is_exclusive else class_totals(matrix, training, outside=True)
        ratios = log_count_ratios(totals, rest, self.alpha, self.proportional)
        squared_ratios = ratios[:, -inside.shape[1] :] ** 2
        solver = SquaredHinge(
            matrix, inside, training.row_weights(), _inverse_lengths(matrix, squared_ratios), squared_ratios
        )
        return (
            NormalisedPlane(*solver.solve(cost, tolerance_for(training.task, final)), squared_ratios) for cost in values
        )

    def _sparse_ratios(self, totals: csr_array) -> np.ndarray:
        """The log-count ratio of each feature in each class that has it."""
        sizes = totals.sum(axis=0)[totals.indices] + 1
        everything, features = totals.data.sum() + totals.shape[1], totals.shape[0]
        own = self.alpha * (2 * sizes / everything if self.proportional else 1)
        others = 2 * self.alpha - own
        inside = (totals.data + own) / (sizes + own * features)
        beyond = ((feature_totals(totals) - totals.data).clip(0) + others) / (everything - sizes + others * features)
        return np.log(inside / beyond).astype(np.float32)


def _inverse_lengths(matrix: Matrix, squared_ratios: np.ndarray) -> np.ndarray:
    is_binary = not isinstance(matrix, np.ndarray) and matrix.data.min(initial=1) == matrix.data.max(initial=1) == 1
    return reciprocal(np.sqrt((matrix if is_binary else matrix**2) @ squared_ratios))
