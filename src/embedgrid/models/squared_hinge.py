"""A linear SVM solver that trains many classes in one pass over a matrix that it never copies.

liblinear would copy the matrix at twice its size, once for each class of an NBSVM, and draws from one global random
generator, so folds in threads would not be repeatable.
"""

import numpy as np

from embedgrid.features.base import Matrix

_MAX_STEPS = 60
# Bounds on the error in w, as a share of its length. They are loose: the error is far smaller.
_FINAL_TOLERANCE = 0.1
_ROUGH_TOLERANCE = 0.4
_NEGLIGIBLE = 1e-6  # Ends the search where there is nothing to learn, and w is zero.


class SquaredHinge:
    """For each class, a column of `inside`, minimises |w|^2 / 2 + C x the sum of max(0, 1 - sign x (w . x + b))^2.

    Each column may see the features with their own scale for each row and for each feature. The method is conjugate
    gradients on the rows' weights in w (Chapelle 2007), and each `solve` starts from the last one's answer.
    """

    def __init__(
        self,
        features: Matrix,
        inside: np.ndarray,
        row_weights: np.ndarray,
        row_scale: np.ndarray | float = 1.0,
        squared_scale: np.ndarray | None = None,
    ) -> None:
        signs = np.where(inside, 1, -1).astype(features.dtype)
        self._features, self._signs, self._row_scale = features, signs, row_scale
        self._squared_scale, self._row_weights = squared_scale, row_weights[:, None]
        self._weights, self._scores = np.zeros_like(signs), np.zeros_like(signs)
        self._intercept = signs.mean(axis=0)

    def solve(self, cost: float, final: bool) -> tuple[np.ndarray, np.ndarray]:
        """Coefficients, the features' scale included, and intercepts."""
        tolerance = _FINAL_TOLERANCE if final else _ROUGH_TOLERANCE
        weights, scores, intercept, signs = self._weights, self._scores, self._intercept, self._signs
        direction, effect, last_gradient = (np.zeros_like(signs) for _ in range(3))
        shift, last_pull, last_size = (np.zeros_like(intercept) for _ in range(3))
        # The intercept moves every row, so its steps shrink with their number.
        pace = 5 / len(signs)
        costs = cost * self._row_weights
        for _ in range(_MAX_STEPS):
            slack = 1 - signs * (scores + intercept)
            loss_gradient = -2 * costs * signs * slack.clip(0)
            gradient, pull = weights + loss_gradient, loss_gradient.sum(axis=0)
            gradient_effect = _centred(self._row_scale * (self._features @ self._coefficients(gradient)))
            size = _dots(gradient, gradient_effect) + pace * pull * pull
            if size.sum() <= tolerance**2 * _dots(weights, scores).sum() + _NEGLIGIBLE:
                break
            momentum = _ratio(size - _dots(last_gradient, gradient_effect) - pace * last_pull * pull, last_size).clip(0)
            direction, effect = momentum * direction - gradient, momentum * effect - gradient_effect
            shift = momentum * shift - pace * pull
            step = _line_search(
                costs, slack, signs * (effect + shift), _dots(direction, scores), _dots(direction, effect)
            )
            weights += step * direction
            scores += step * effect
            intercept += step * shift
            last_gradient, last_pull, last_size = gradient, pull, size
        coefficients = self._coefficients(weights)
        return coefficients, intercept - (self._row_scale * (self._features @ coefficients)).mean(axis=0)

    def _coefficients(self, weights: np.ndarray) -> np.ndarray:
        # Centring changes no answer, as the intercept is free, but removes the direction that slows convergence most.
        coefficients: np.ndarray = self._features.T @ (self._row_scale * _centred(weights))
        if self._squared_scale is not None:
            coefficients *= self._squared_scale
        return coefficients


def _line_search(
    costs: np.ndarray, slack: np.ndarray, gain: np.ndarray, slope: np.ndarray, bend: np.ndarray
) -> np.ndarray:
    """Newton's method along one direction, where `slope` and `bend` are the penalty's two derivatives."""
    step, costly_gain = np.zeros_like(slope), 2 * costs * gain
    for _ in range(3):
        active = costly_gain * (slack > step * gain)
        step = _ratio(_dots(active, slack) - slope, bend + _dots(active, gain))
    return step


def _centred(columns: np.ndarray) -> np.ndarray:
    return columns - columns.mean(axis=0, dtype=np.float64).astype(columns.dtype)


def _dots(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", left, right, dtype=np.float64).astype(left.dtype)


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return np.divide(top, bottom, out=np.zeros_like(top), where=bottom > 0)
