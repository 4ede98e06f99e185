"""A linear SVM solver that trains many classes in each pass over the matrix.

liblinear would copy the matrix at twice its size, once for each class of an NBSVM, and draws from one global random
generator, so folds in threads would not be repeatable.
"""

import numpy as np
from scipy.sparse import csc_array, issparse

from embedgrid.features.base import Matrix
from embedgrid.features.frequencies import squared_column_lengths
from embedgrid.tasks.task import Task

_MAX_STEPS = 60
# Bounds on the error in w, as a share of its length. They are loose: the error is far smaller.
_FINAL_TOLERANCE = 0.1
_ROUGH_TOLERANCE = 0.4
_FINAL_TAG_TOLERANCE = 0.03  # The bound is on all columns together, in which a rare tag hardly counts.
_NEGLIGIBLE = 1e-6  # Ends the search where there is nothing to learn, and w is zero.
_FEATURES_PER_ROW = 3  # With fewer, the search runs on the features' weights.
_MANY_COLUMNS = 4
_ACTIVE_SHARE = 0.1  # The preconditioner's guess at the share of the rows that lie inside the margin.


def tolerance_for(task: Task, final: bool) -> float:
    if not final:
        return _ROUGH_TOLERANCE
    return _FINAL_TOLERANCE if task.is_exclusive else _FINAL_TAG_TOLERANCE


class SquaredHinge:
    """For each class, a column of `inside`, minimises |w|^2 / 2 + C x the sum of max(0, 1 - sign x (w . x + b))^2.

    Each column may see the features with their own scale for each row and for each feature. The method is conjugate
    gradients, and each `solve` starts from the last one's answer. With many features, the variables are the rows'
    weights in w (Chapelle 2007). With many rows they are w itself, which allows a diagonal preconditioner.
    """

    def __init__(
        self,
        features: Matrix,
        inside: np.ndarray,
        row_weights: np.ndarray,
        row_scale: np.ndarray | None = None,
        squared_scale: np.ndarray | None = None,
    ) -> None:
        self._signs = signs = np.where(inside, 1, -1).astype(features.dtype)
        self._row_weights, self._row_scale, self._squared_scale = row_weights[:, None], row_scale, squared_scale
        self._on_rows = features.shape[1] > _FEATURES_PER_ROW * len(signs) or not issparse(features)
        # Products are quickest when they jump about in the smaller of the two tables, which is then the rows'.
        by_feature = issparse(features) and features.shape[1] > len(signs) and signs.shape[1] >= _MANY_COLUMNS
        self._features = csc_array(features) if by_feature else features
        self._weights = np.zeros((features.shape[0 if self._on_rows else 1], signs.shape[1]), signs.dtype)
        self._scores, self._intercept = np.zeros_like(signs), signs.mean(axis=0)
        if not self._on_rows:
            self._scale = None if squared_scale is None else np.sqrt(squared_scale)
            lengths = squared_column_lengths(features).astype(signs.dtype)[:, None] * row_weights.mean()
            self._curvature = _times(lengths, squared_scale) * (1 if row_scale is None else (row_scale**2).mean(axis=0))

    def solve(self, cost: float, tolerance: float) -> tuple[np.ndarray, np.ndarray]:
        """Coefficients, the features' scale included, and intercepts."""
        weights, scores, intercept, signs = self._weights, self._scores, self._intercept, self._signs
        direction, effect, last_gradient = np.zeros_like(weights), np.zeros_like(scores), np.zeros_like(weights)
        shift, last_pull, last_size = (np.zeros_like(intercept) for _ in range(3))
        pace = 5 / len(signs)  # The intercept moves every row, so its steps shrink with their number.
        costs = 2 * cost * self._row_weights
        damping = None if self._on_rows else 1 / (1 + 2 * cost * _ACTIVE_SHARE * self._curvature)
        for _ in range(_MAX_STEPS):
            slack = 1 - signs * (scores + intercept)
            loss_gradient = -costs * signs * slack.clip(0)
            pull = loss_gradient.sum(axis=0)
            gradient = weights + (loss_gradient if self._on_rows else self._to_features(loss_gradient, self._scale))
            descent = _times(gradient, damping)
            descent_effect = _centred(self._margins(self._coefficients(descent)))
            size = self._inner(gradient, descent, descent_effect) + pace * pull * pull
            if size.sum() <= tolerance**2 * self._inner(weights, weights, scores).sum() + _NEGLIGIBLE:
                break
            overlap = self._inner(last_gradient, descent, descent_effect) + pace * last_pull * pull
            momentum = _ratio(size - overlap, last_size).clip(0)
            direction, effect = momentum * direction - descent, momentum * effect - descent_effect
            shift = momentum * shift - pace * pull
            slope, bend = self._inner(direction, weights, scores), self._inner(direction, direction, effect)
            step = _line_search(costs, slack, signs * (effect + shift), slope, bend)
            weights += step * direction
            scores += step * effect
            intercept += step * shift
            last_gradient, last_pull, last_size = gradient, pull, size
        coefficients = self._coefficients(weights).copy()
        return coefficients, intercept - self._margins(coefficients).mean(axis=0)

    def _inner(self, left: np.ndarray, right: np.ndarray, right_scores: np.ndarray) -> np.ndarray:
        """The inner product of the two w that these variables stand for."""
        return _dots(left, right_scores if self._on_rows else right)

    def _coefficients(self, variables: np.ndarray) -> np.ndarray:
        return self._to_features(variables, self._squared_scale) if self._on_rows else _times(variables, self._scale)

    def _to_features(self, by_row: np.ndarray, scale: np.ndarray | None) -> np.ndarray:
        # Centring changes no answer, as the intercept is free, but removes the direction that slows convergence most.
        by_feature: np.ndarray = self._features.T @ _times(_centred(by_row), self._row_scale)
        if scale is not None:
            by_feature *= scale
        return by_feature

    def _margins(self, coefficients: np.ndarray) -> np.ndarray:
        return _times(self._features @ coefficients, self._row_scale)


def _line_search(
    costs: np.ndarray, slack: np.ndarray, gain: np.ndarray, slope: np.ndarray, bend: np.ndarray
) -> np.ndarray:
    """Newton's method along one direction, where `slope` and `bend` are the penalty's two derivatives."""
    step, costly_gain = np.zeros_like(slope), costs * gain
    for _ in range(3):
        active = costly_gain * (slack > step * gain)
        step = _ratio(_dots(active, slack) - slope, bend + _dots(active, gain))
    return step


def _times(values: np.ndarray, scale: np.ndarray | None) -> np.ndarray:
    return values if scale is None else values * scale


def _centred(columns: np.ndarray) -> np.ndarray:
    return columns - columns.mean(axis=0, dtype=np.float64).astype(columns.dtype)


def _dots(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    # Over very many rows, a sum in single precision would drift.
    precision = np.float64 if len(left) > 100_000 else left.dtype
    return np.einsum("ij,ij->j", left, right, dtype=precision).astype(left.dtype)


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return np.divide(top, bottom, out=np.zeros_like(top), where=bottom > 0)
