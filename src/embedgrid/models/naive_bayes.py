"""Multinomial and complement Naive Bayes. With one `alpha`, they equal scikit-learn's."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from embedgrid.features.base import Features, Matrix
from embedgrid.models.base import Training
from embedgrid.models.class_totals import class_totals, feature_totals, has_many_classes, sparse_class_totals
from embedgrid.models.linear import Linear
from embedgrid.models.planes import Plane, SparsePlane
from embedgrid.runtime.errors import InputError


@dataclass(eq=False)
class NaiveBayes(Linear):
    setting = "alpha"
    takes_many_labels = True

    alpha: float | tuple[float, ...] = (1.0, 0.3, 0.1, 0.03, 0.01)

    @property
    def keeps_own_calls(self) -> bool:
        return not self.has_list

    def check(self, features: Features) -> None:
        super().check(features)
        require_unsigned(features)

    def path(self, matrix: Matrix, training: Training, values: list[float], final: bool) -> Iterator[Plane]:
        if has_many_classes(matrix, training):
            sparse = sparse_class_totals(matrix, training)
            return (self.sparse_plane(sparse, alpha, training) for alpha in values)
        totals = class_totals(matrix, training)
        if training.task.is_exclusive:
            return (self.plane(totals, alpha, training) for alpha in values)
        rest, priors = class_totals(matrix, training, outside=True), training.task.prior_scores(training)
        return (Plane(log_count_ratios(totals, rest, alpha), priors) for alpha in values)

    def plane(self, totals: np.ndarray, alpha: float, training: Training) -> Plane:
        return Plane(_centred(log_shares(totals + alpha)), training.task.prior_scores(training))

    def sparse_plane(self, totals: csr_array, alpha: float, training: Training) -> Plane:
        """The same probabilities as `plane`, with what a count of zero gives taken out of each coefficient."""
        shared = -np.log(totals.sum(axis=0) + alpha * totals.shape[0] + 1e-9)
        return SparsePlane.of(totals, np.log1p(totals.data / alpha), training.task.prior_scores(training), shared)


@dataclass(eq=False)
class ComplementNaiveBayes(NaiveBayes):
    takes_many_labels = False

    def plane(self, totals: np.ndarray, alpha: float, training: Training) -> Plane:
        return Plane(_centred(-log_shares(outside(totals) + alpha)), np.zeros(training.classes))

    def sparse_plane(self, totals: csr_array, alpha: float, training: Training) -> Plane:
        everywhere, by_class = feature_totals(totals), totals.sum(axis=0, dtype=np.float64)
        coefficients = np.log((everywhere + alpha) / ((everywhere - totals.data).clip(0) + alpha))
        shared = np.log(by_class.sum() - by_class + alpha * totals.shape[0] + 1e-9)
        return SparsePlane.of(totals, coefficients, np.zeros(training.classes), shared - shared.mean())


def require_unsigned(features: Features) -> None:
    if features.signed:
        raise InputError("Naive Bayes cannot use signed features such as word vectors; use features=counts or tfidf")


def outside(totals: np.ndarray) -> np.ndarray:
    return (totals.sum(axis=1, keepdims=True) - totals).clip(0)


def log_count_ratios(inside: np.ndarray, rest: np.ndarray, alpha: float, proportional: bool = True) -> np.ndarray:
    """How much more common each feature is inside each class than in the rest. See NbSvm for the smoothing."""
    sizes = inside.sum(axis=0) + 1
    share = 2 * sizes / (sizes + rest.sum(axis=0) + 1) if proportional else 1
    return log_shares(inside + alpha * share) - log_shares(rest + alpha * (2 - share))


def log_shares(totals: np.ndarray) -> np.ndarray:
    return np.log(totals / totals.sum(axis=0, dtype=np.float64).astype(totals.dtype))


def _centred(coefficients: np.ndarray) -> np.ndarray:
    # What all classes share cancels in the probabilities, and would cost precision on long texts.
    return coefficients - coefficients.mean(axis=1, keepdims=True)
