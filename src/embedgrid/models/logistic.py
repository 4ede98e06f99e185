"""Logistic regression, from scikit-learn."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from embedgrid.features.base import Matrix
from embedgrid.models.base import Training, log_priors
from embedgrid.models.linear import Linear, Plane
from embedgrid.models.scaling import standardised


@dataclass(eq=False)
class Logistic(Linear):
    C: float | tuple[float, ...] = (0.5, 3.0, 20.0)

    def path(self, matrix: Matrix, training: Training, values: list[float], final: bool) -> Iterator[Plane]:
        from sklearn.linear_model import LogisticRegression

        if np.count_nonzero(training.class_sizes()) < 2 or not matrix.shape[1]:
            flat = np.zeros((matrix.shape[1], training.classes), np.float32)
            yield from [Plane(flat, log_priors(training.class_sizes()))] * len(values)
            return
        matrix, plane = standardised(matrix)
        # The loss is a mean, so its gradient is small long before the fit is done.
        regression = LogisticRegression(max_iter=1000, tol=1e-5 if final else 5e-5, warm_start=True)
        for cost in values:
            yield plane(*by_class(regression.set_params(C=cost).fit(matrix, training.labels), training))


def by_class(regression: Any, training: Training) -> tuple[np.ndarray, np.ndarray]:
    """A fitted regression's coefficients and intercepts, with a column for every class, seen or not."""
    coefficients = np.zeros((regression.coef_.shape[1], training.classes), np.float32)
    intercepts = log_priors(training.class_sizes())
    intercepts[regression.classes_] = 0
    fitted = regression.classes_[-len(regression.coef_) :]
    coefficients[:, fitted], intercepts[fitted] = regression.coef_.T, regression.intercept_
    return coefficients, intercepts
