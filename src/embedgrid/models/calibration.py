"""From one or more models' held-out scores to probabilities whose largest is the best call for the ranking metric."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from embedgrid.models.base import Training, log_priors, log_probabilities
from embedgrid.models.metrics import score
from embedgrid.runtime.stored import Stored

_MAX_CELLS = 2_000_000  # A few weights need no more rows x classes than this.
_FIRMNESS = 5.0
_LEAST_WEIGHT = 0.05
_ABSENT = -1e4
_BALANCE_POWERS = (0.0, 0.25, 0.5, 0.75, 1.0)


@dataclass(eq=False)
class Calibration(Stored):
    """A weighted sum of the members' scores, plus an offset for each class."""

    weights: np.ndarray
    offsets: np.ndarray
    loss: float = 0.0

    def apply(self, members: list[np.ndarray]) -> np.ndarray:
        return sum((weight * scores for weight, scores in zip(self.weights, members, strict=True)), self.offsets)

    @classmethod
    def fit(cls, members: list[np.ndarray], held_out: Training, class_sizes: np.ndarray) -> Self:
        """Minimise the log loss on `held_out`, whose scores these are. `class_sizes` counts all the training rows."""
        from scipy.optimize import minimize

        rows = np.random.default_rng(held_out.seed).permutation(len(held_out.labels))[: _MAX_CELLS // held_out.classes]
        labels, count = held_out.labels[rows], len(members)
        scores = np.stack([each[rows] for each in members]).astype(np.float64)
        scores -= scores.mean(axis=2, keepdims=True)
        # Searching in units of each member's spread, around its mean, makes the problem well conditioned.
        centres = scores.mean(axis=1)
        scores -= centres[:, None]
        spreads = np.sqrt((scores**2).mean(axis=(1, 2))).clip(1e-6)
        scores /= spreads[:, None, None]
        priors, truth = log_priors(class_sizes), (np.arange(len(rows)), labels)
        # Platt's soft targets keep the weights finite when the held-out rows are all called rightly.
        doubt = 1 / (len(rows) + 2)
        targets = np.tile(doubt * np.exp(priors), (len(rows), 1))
        targets[truth] += 1 - doubt
        # Offsets stay near those that leave the members' own decisions alone, unless the rows say otherwise.
        natural = centres / spreads[:, None]

        def offsets_of(point: np.ndarray) -> np.ndarray:
            return point[:count] @ natural + point[count:]

        def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
            logs = log_probabilities(np.tensordot(point[:count], scores, 1) + offsets_of(point))
            errors, extra = np.exp(logs) - targets, point[count:]
            by_class = errors.sum(axis=0)
            gradient = np.append(np.tensordot(scores, errors, 2) + natural @ by_class, by_class + _FIRMNESS * extra)
            return (_FIRMNESS * extra @ extra / 2 - (targets * logs).sum()) / len(rows), gradient / len(rows)

        start = np.append(np.full(count, 1 / count), np.zeros(held_out.classes))
        bounds = [(_LEAST_WEIGHT / count, None)] * count + [(None, None)] * held_out.classes
        best = minimize(
            objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 60, "ftol": 1e-6}
        )
        offsets = np.where(class_sizes > 0, best.x[count:], _ABSENT)
        return cls(best.x[:count] / spreads, offsets, float(best.fun))

    def balance(self, members: list[np.ndarray], held_out: Training, class_sizes: np.ndarray) -> float:
        """Weight each class by a power of its rarity, and return the power that serves the ranking metric best."""
        rarity = np.where(class_sizes > 0, -log_priors(class_sizes), 0)
        scores = self.apply(members)
        # Theory gives the power for two metrics, and about a half for macro-F1. Any other must earn its place.
        usual = {"accuracy": 0.0, "balanced_accuracy": 1.0}.get(held_out.metric, 0.5)
        margin = 0.4 / np.sqrt(max(np.median(held_out.class_sizes()[class_sizes > 0]), 1))

        def merit(power: float) -> float:
            called = (scores + power * rarity).argmax(axis=1)
            return score(held_out.metric, held_out.labels, called) - margin * abs(power - usual)

        power = max(_BALANCE_POWERS, key=merit)
        self.offsets = self.offsets + power * rarity
        return power
