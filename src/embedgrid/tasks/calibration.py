"""From the held-out scores of one or more models to probabilities that can be taken at their word."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from embedgrid.storage.components import Stored
from embedgrid.tasks.one_label import log_softmax
from embedgrid.tasks.task import Training

_OFFSET_PENALTY = 5.0
_LEAST_WEIGHT = 0.05
# With many classes, a row is fitted on its likeliest few, and on as many random ones that stand for the rest.
_SHORTLIST = 12


@dataclass(eq=False)
class Calibration(Stored):
    """A weighted sum of the members' scores, plus an offset for each class."""

    weights: np.ndarray
    offsets: np.ndarray
    loss: float = 0.0  # The log loss on the rows that it was fitted to.

    @classmethod
    def average(cls, members: int, classes: int) -> Self:
        return cls(np.full(members, 1 / members), np.zeros(classes))

    def apply(self, members: Sequence[np.ndarray]) -> np.ndarray:
        weighted = (float(weight) * scores for weight, scores in zip(self.weights, members, strict=True))
        return sum(weighted, self.offsets.astype(members[0].dtype))


class Calibrator:
    """Minimises the log loss on the rows of `held_out`, for which `members` hold scores."""

    def __init__(self, members: Sequence[np.ndarray], held_out: Training) -> None:
        self.rows = held_out.sample(held_out.task.most_tuning_rows)
        sample, self._task = held_out.of_rows(self.rows), held_out.task
        scores = np.stack([each[self.rows] for each in members], dtype=np.float32)
        if self._task.is_exclusive:
            scores = scores - scores.mean(axis=2, keepdims=True)
        # Searching in units of each member's spread, around its mean, makes the problem well conditioned.
        centres = scores.mean(axis=1)
        scores = scores - centres[:, None]
        self.spreads = np.sqrt(np.square(scores).mean(axis=(1, 2), dtype=np.float64)).clip(1e-6)
        self._centres = centres / self.spreads[:, None]

        truth = self._task.indicators(sample.labels)
        self._columns, self._stands_for = self._shortlist(scores, truth, sample.seed)
        self._scores = np.take_along_axis(scores, self._columns[None], axis=2) / self.spreads[:, None, None]
        self._truth = np.take_along_axis(truth, self._columns, axis=1)
        self._row_weights = sample.row_weights()[:, None] / sample.row_weights().mean()
        # Platt's soft targets keep the weights finite when the held-out rows are all called rightly.
        priors = self._link(self._task.prior_scores(sample)[self._columns])[0]
        self._targets = self._truth + (priors - self._truth) / (len(self.rows) + 2)

    def fit(self, members: Sequence[int] | None = None, with_offsets: bool = True) -> Calibration:
        """The calibration of these members, or of all. Without offsets, one member's order of classes is kept."""
        from scipy.optimize import minimize

        members = list(range(len(self._scores)) if members is None else members)
        count, classes, rows = len(members), len(self._task.classes), len(self.rows)
        scores, centres, columns = self._scores[members].reshape(count, -1), self._centres[members], self._columns

        def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
            weights, common, offsets = point[:count], point[count], point[count + 1 :]
            logits = (weights @ scores).reshape(columns.shape) + (weights @ centres + common + offsets)[columns]
            probabilities, losses = self._link(logits, self._targets)
            errors = ((probabilities - self._targets) * self._row_weights).ravel()
            by_class = np.bincount(columns.ravel(), errors, classes)
            # The penalty keeps the offsets at zero, which leaves the members' own calls alone, unless the rows object.
            loss = (losses * self._row_weights).sum() + _OFFSET_PENALTY * offsets @ offsets / 2
            gradient = [scores @ errors + centres @ by_class, [by_class.sum()], by_class + _OFFSET_PENALTY * offsets]
            return loss / rows, np.concatenate(gradient) / rows

        start = np.append(np.full(count, 1 / count), np.zeros(classes + 1))
        offset_bounds = (None, None) if with_offsets else (0, 0)
        bounds = [(_LEAST_WEIGHT / count, None)] * count + [offset_bounds] * (classes + 1)
        options = {"maxiter": 60, "ftol": 1e-5}
        best = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
        offsets = best.x[count] + best.x[count + 1 :]
        return Calibration(best.x[:count] / self.spreads[members], offsets, float(best.fun))

    def row_losses(self, calibration: Calibration, members: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """The log loss and the Brier score of each of `rows`."""
        weights = calibration.weights * self.spreads[list(members)]
        offsets = weights @ self._centres[list(members)] + calibration.offsets
        logits = np.tensordot(weights, self._scores[list(members)], 1) + offsets[self._columns]
        probabilities, losses = self._link(logits, self._targets)
        return losses.sum(axis=1), np.square(probabilities - self._truth).sum(axis=1)

    def _link(self, logits: np.ndarray, targets: np.ndarray | float = 0.0) -> tuple[np.ndarray, np.ndarray]:
        """The probabilities, and each cell's part of the log loss."""
        if self._task.is_exclusive:
            logs = log_softmax(logits + self._stands_for)
            return np.exp(logs), -targets * logs
        return self._task.probabilities(logits), np.logaddexp(0, logits) - targets * logits

    def _shortlist(self, scores: np.ndarray, truth: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """The classes that each row is fitted on, and the logarithm of how many classes each place stands for."""
        rows, classes = truth.shape
        if classes <= 4 * _SHORTLIST or not self._task.is_exclusive:
            return np.tile(np.arange(classes), (rows, 1)), np.zeros(classes)
        likeliness = np.tensordot(1 / self.spreads, scores, 1) + self._centres.sum(axis=0)
        order = np.argpartition(np.where(truth, -np.inf, -likeliness), _SHORTLIST, axis=1)
        others = np.random.default_rng(seed).integers(_SHORTLIST, classes, (rows, _SHORTLIST))
        columns = np.hstack([order[:, :_SHORTLIST], np.take_along_axis(order, others, axis=1)])
        return columns, np.repeat([0, np.log((classes - _SHORTLIST) / _SHORTLIST)], _SHORTLIST)
