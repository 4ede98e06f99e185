"""Logistic regression, from scikit-learn."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from embedgrid.features.base import Matrix
from embedgrid.models.base import Training
from embedgrid.models.linear import Linear
from embedgrid.models.planes import Plane
from embedgrid.models.scaling import standardised


@dataclass(eq=False)
class Logistic(Linear):
    libraries = ("scikit-learn",)

    C: float | tuple[float, ...] = (0.5, 3.0, 20.0)

    def path(self, matrix: Matrix, training: Training, values: list[float], final: bool) -> Iterator[Plane]:
        from sklearn.linear_model import LogisticRegression

        if np.count_nonzero(training.class_sizes()) < 2 or not matrix.shape[1]:
            flat = np.zeros((matrix.shape[1], training.classes), np.float32)
            yield from [Plane(flat, training.task.prior_scores(training))] * len(values)
            return
        matrix, plane = standardised(matrix)
        # The loss is a mean, so its gradient is small long before the fit is done.
        regression = LogisticRegression(max_iter=1000, tol=1e-5 if final else 5e-5, warm_start=True)
        has_alpha = "alpha" in regression.get_params()  # It replaces C from scikit-learn 1.10 on.
        for cost in values:
            regression.set_params(**{"alpha": 1 / cost} if has_alpha else {"C": cost})
            regression.fit(matrix, training.labels, training.weights)
            yield plane(*by_class(regression, training))


def by_class(regression: Any, training: Training) -> tuple[np.ndarray, np.ndarray]:
    """A fitted regression's coefficients and intercepts, with a column for every class, seen or not."""
    coefficients = np.zeros((regression.coef_.shape[1], training.classes), np.float32)
    intercepts = training.task.prior_scores(training)
    intercepts[regression.classes_] = 0
    fitted = regression.classes_[-len(regression.coef_) :]
    coefficients[:, fitted], intercepts[fitted] = regression.coef_.T, regression.intercept_
    return coefficients, intercepts
