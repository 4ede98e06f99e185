"""What is asked of a model, and all that a model may know about its training rows."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from embedgrid.storage.components import Stored

if TYPE_CHECKING:
    import polars as pl

    from embedgrid.features.base import Features

_FROM_TEXT: dict[str, Any] = {"string": str, "integer": int, "boolean": lambda label: label == "true"}


@dataclass(eq=False)
class Decision(Stored):
    """The step from calibrated scores to the answer that serves the ranking metric best."""

    def apply(self, scores: np.ndarray) -> np.ndarray:
        """The predictions, in the form of the task's targets."""
        raise NotImplementedError

    def chosen(self) -> dict[str, float]:
        """What was chosen, for the report."""
        return {}


@dataclass
class Task(Stored):
    """A model's scores have a row for each text and a column for each of `classes`."""

    is_exclusive: ClassVar[bool]  # Whether a text has exactly one class.
    metrics: ClassVar[tuple[str, ...]]

    classes: list[str]
    label_type: str = "string"  # Or integer or boolean: the type in which labels are handed back.

    @property
    def most_tuning_rows(self) -> int:
        """A calibration and a decision are a few numbers, which more rows than this would not improve."""
        return min(30_000, 1_000_000 // len(self.classes))

    def typed_classes(self) -> list[Any]:
        return [_FROM_TEXT[self.label_type](label) for label in self.classes]

    def targets(self, labels: pl.Series) -> np.ndarray:
        """Labels as numbers. Those that are not among the classes are numbered after them."""
        raise NotImplementedError

    def labels(self, predicted: np.ndarray) -> np.ndarray:
        """The inverse of `targets`."""
        raise NotImplementedError

    def indicators(self, targets: np.ndarray) -> np.ndarray:
        """Whether each row is in each class."""
        raise NotImplementedError

    def class_sizes(self, targets: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        raise NotImplementedError

    def strata(self, targets: np.ndarray) -> np.ndarray:
        """A number for each row, by which folds are kept in proportion."""
        raise NotImplementedError

    def prior_scores(self, training: Training) -> np.ndarray:
        """The scores of a model that knows only how common each class is."""
        raise NotImplementedError

    def normalised(self, scores: np.ndarray) -> np.ndarray:
        """The same scores in the form that is stored and blended."""
        raise NotImplementedError

    def compacted(self, normalised: np.ndarray) -> np.ndarray:
        """Out-of-fold scores in no more precision than is worth storing."""
        return normalised

    def probabilities(self, normalised: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def confidence(self, probabilities: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        """The probability that each row's prediction is right."""
        raise NotImplementedError

    def plain_decision(self) -> Decision:
        """The decision that takes the probabilities as they are."""
        raise NotImplementedError

    def decision(self, training: Training, scores: np.ndarray | None = None) -> Decision:
        """The decision that suits `training.metric`: in theory, or as tuned on these rows' held-out `scores`."""
        raise NotImplementedError

    def score(self, metric: str, targets: np.ndarray, predicted: np.ndarray) -> float:
        """Equal to scikit-learn's."""
        raise NotImplementedError


@dataclass(frozen=True)
class Training:
    """All that a model may know about its training rows, apart from their features."""

    labels: np.ndarray  # The task's targets. A fold may lack some classes.
    task: Task
    groups: np.ndarray  # Rows of one group must not be split between fitting and tuning.
    seed: int = 0
    metric: str = "macro_f1"
    device: str = "cpu"
    weights: np.ndarray | None = None  # How much each row counts; None is once each.
    features: Features | None = None

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def classes(self) -> int:
        return len(self.task.classes)

    def of_rows(self, rows: np.ndarray) -> Self:
        weights = None if self.weights is None else self.weights[rows]
        return replace(self, labels=self.labels[rows], groups=self.groups[rows], weights=weights)

    def class_sizes(self) -> np.ndarray:
        return self.task.class_sizes(self.labels, self.weights)

    def row_weights(self) -> np.ndarray:
        return np.ones(len(self), np.float32) if self.weights is None else self.weights.astype(np.float32)

    def sample(self, most: int) -> np.ndarray:
        """The numbers of up to `most` rows, in order."""
        if len(self) <= most:
            return np.arange(len(self))
        return np.sort(np.random.default_rng(self.seed).permutation(len(self))[:most])
