"""A linear support vector machine, one class against the rest."""

from collections.abc import Iterator
from dataclasses import dataclass

from embedgrid.features.base import Matrix
from embedgrid.models.base import Training, class_columns
from embedgrid.models.linear import Linear, Plane
from embedgrid.models.scaling import standardised
from embedgrid.models.squared_hinge import SquaredHinge


@dataclass(eq=False)
class Svm(Linear):
    C: float | tuple[float, ...] = (0.1, 0.4, 1.6, 6.4)

    def path(self, matrix: Matrix, training: Training, values: list[float], final: bool) -> Iterator[Plane]:
        matrix, plane = standardised(matrix)
        solver = SquaredHinge(matrix, class_columns(training))
        return (plane(*solver.solve(cost, final)) for cost in values)
