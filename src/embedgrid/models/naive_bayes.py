"""Multinomial and complement Naive Bayes. With one `alpha`, they equal scikit-learn's."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from embedgrid.features.base import Features, Matrix
from embedgrid.models.base import Training, log_priors
from embedgrid.models.linear import Linear, Plane
from embedgrid.runtime.errors import InputError


@dataclass(eq=False)
class NaiveBayes(Linear):
    setting = "alpha"

    alpha: float | tuple[float, ...] = (1.0, 0.3, 0.1, 0.03, 0.01)

    def check(self, features: Features) -> None:
        require_unsigned(features)

    def is_tuned(self) -> bool:
        return len(self.values()) > 1

    def path(self, matrix: Matrix, training: Training, values: list[float], final: bool) -> Iterator[Plane]:
        totals = class_totals(matrix, training)
        return (self.plane(totals, alpha, training) for alpha in values)

    def plane(self, totals: np.ndarray, alpha: float, training: Training) -> Plane:
        return Plane(_centred(log_shares(totals + alpha)), log_priors(training.class_sizes()))


@dataclass(eq=False)
class ComplementNaiveBayes(NaiveBayes):
    def plane(self, totals: np.ndarray, alpha: float, training: Training) -> Plane:
        return Plane(_centred(-log_shares(outside(totals) + alpha)), np.zeros(training.classes))


def require_unsigned(features: Features) -> None:
    if features.signed:
        raise InputError("Naive Bayes cannot use signed features such as word vectors; use features=counts or tfidf")


def class_totals(matrix: Matrix, training: Training) -> np.ndarray:
    """Each feature's sum (row) over each class (column)."""
    return np.asarray(matrix.T @ np.eye(training.classes, dtype=matrix.dtype)[training.labels])


def outside(totals: np.ndarray) -> np.ndarray:
    return (totals.sum(axis=1, keepdims=True) - totals).clip(0)


def log_shares(totals: np.ndarray) -> np.ndarray:
    return np.log(totals / totals.sum(axis=0, dtype=np.float64).astype(totals.dtype))


def _centred(coefficients: np.ndarray) -> np.ndarray:
    # What all classes share cancels in the probabilities, and would cost precision on long texts.
    return coefficients - coefficients.mean(axis=1, keepdims=True)
