"""What the evaluation needs from any model."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from embedgrid.features.base import Features, Matrix
from embedgrid.runtime.stored import Stored


@dataclass(frozen=True)
class Training:
    """All that a model may know about its training rows, apart from their features."""

    labels: np.ndarray  # From 0 to `classes` - 1. A fold may lack some.
    classes: int
    groups: np.ndarray  # Rows of one group must not be split between fitting and tuning.
    seed: int = 0
    metric: str = "macro_f1"
    device: str = "cpu"
    features: Features | None = None

    def of_rows(self, rows: np.ndarray) -> Self:
        return replace(self, labels=self.labels[rows], groups=self.groups[rows])

    def class_sizes(self) -> np.ndarray:
        return np.bincount(self.labels, minlength=self.classes)


@dataclass(eq=False)
class Model(Stored):
    """`fit` must rebind what it learns rather than change it in place: folds work on shallow copies."""

    library: ClassVar[str | None] = None

    def check(self, features: Features) -> None:
        """Raise InputError if this model cannot learn from such features."""

    def pick_device(self, wanted: str) -> str:
        return "cpu"

    def fit(self, matrix: Matrix, training: Training) -> None:
        raise NotImplementedError

    def scores(self, matrix: Matrix) -> np.ndarray:
        """A row for each text and a column for each class, whose softmax is the probabilities."""
        raise NotImplementedError

    def notes(self) -> dict[str, Any]:
        """Fields for the result, such as `chosen` settings and a `history` by epoch."""
        return {}


def class_columns(training: Training) -> np.ndarray:
    """Whether each row is in each class. Two classes need only the second's column."""
    return training.labels[:, None] == (np.arange(training.classes) if training.classes > 2 else 1)


def class_scores(margins: np.ndarray) -> np.ndarray:
    """A column for each class, from margins in the columns of `class_columns`."""
    return margins * [-0.5, 0.5] if margins.shape[1] == 1 else margins


def log_probabilities(scores: np.ndarray) -> np.ndarray:
    shifted = scores - scores.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


def log_priors(class_sizes: np.ndarray) -> np.ndarray:
    """Finite even for a class with no rows."""
    return np.log(class_sizes.clip(1e-9) / class_sizes.sum())
