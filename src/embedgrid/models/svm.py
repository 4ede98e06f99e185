"""A linear support vector machine, one class against the rest."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from embedgrid.features.base import Matrix
from embedgrid.models.base import Training, class_columns
from embedgrid.models.class_totals import has_many_classes, sparse_class_totals
from embedgrid.models.linear import Linear
from embedgrid.models.many_classes import sparse_svm_path
from embedgrid.models.planes import Plane
from embedgrid.models.scaling import standardised
from embedgrid.models.squared_hinge import SquaredHinge, tolerance_for


@dataclass(eq=False)
class Svm(Linear):
    takes_many_labels = True

    C: float | tuple[float, ...] = (0.1, 0.4, 1.6, 6.4)

    def path(self, matrix: Matrix, training: Training, values: list[float], final: bool) -> Iterator[Plane]:
        if has_many_classes(matrix, training):
            pattern = sparse_class_totals(matrix, training)
            return sparse_svm_path(matrix, training, pattern, np.ones(pattern.nnz, np.float32), values, final)
        matrix, plane = standardised(matrix)
        solver = SquaredHinge(matrix, class_columns(training), training.row_weights())
        return (plane(*solver.solve(cost, tolerance_for(training.task, final))) for cost in values)
