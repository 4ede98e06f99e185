"""The task in which each text has exactly one class."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from embedgrid.tasks.task import Decision, Task, Training

if TYPE_CHECKING:
    import polars as pl

_CLASS_BALANCES = (0.0, 0.25, 0.5, 0.75, 1.0)
# Theory gives the class balance for two metrics, and about a half for macro-F1.
_USUAL_BALANCE = {"accuracy": 0.0, "balanced_accuracy": 1.0, "macro_f1": 0.5}
_MOST_CLASSES_IN_FULL = 200
_UNLIKELY = -5.0


@dataclass(eq=False)
class BestClass(Decision):
    """The likeliest class, once each is weighted by its share of the rows to the power of minus `class_balance`."""

    offsets: np.ndarray | None = None  # The logarithms of those weights.
    class_balance: float = 0.0

    def apply(self, scores: np.ndarray) -> np.ndarray:
        return (scores if self.offsets is None else scores + self.offsets).argmax(axis=1)

    def chosen(self) -> dict[str, float]:
        return {} if self.offsets is None else {"class_balance": self.class_balance}


@dataclass
class OneLabel(Task):
    """Targets are class numbers, and normalised scores are log-probabilities."""

    is_exclusive = True
    metrics = ("macro_f1", "accuracy", "balanced_accuracy")

    @classmethod
    def of(cls, labels: pl.Series, label_type: str = "string") -> Self:
        """Classes are sorted by their value, as scikit-learn expects."""
        return cls(sorted(labels.unique(), key=int if label_type == "integer" else str), label_type)

    def targets(self, labels: pl.Series) -> np.ndarray:
        known = [*self.classes, *sorted(set(labels.unique()) - set(self.classes))]
        return labels.replace_strict(known, range(len(known))).to_numpy().astype(np.int32)

    def labels(self, predicted: np.ndarray) -> np.ndarray:
        return np.array(self.typed_classes(), dtype=object if self.label_type == "string" else None)[predicted]

    def indicators(self, targets: np.ndarray) -> np.ndarray:
        return targets[:, None] == np.arange(len(self.classes))

    def class_sizes(self, targets: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(targets, weights, len(self.classes))

    def strata(self, targets: np.ndarray) -> np.ndarray:
        return targets

    def prior_scores(self, training: Training) -> np.ndarray:
        sizes = training.class_sizes()
        return np.log(sizes.clip(1e-9) / sizes.sum())  # Finite even for a class with no rows.

    def normalised(self, scores: np.ndarray) -> np.ndarray:
        return log_softmax(scores)

    def compacted(self, normalised: np.ndarray) -> np.ndarray:
        if len(self.classes) <= _MOST_CLASSES_IN_FULL:
            return normalised
        # Nearly all are unlikely classes. Rounded, they compress to a tenth.
        return np.where(normalised < _UNLIKELY, np.round(normalised * 4) / 4, normalised)

    def probabilities(self, normalised: np.ndarray) -> np.ndarray:
        return np.exp(normalised)

    def confidence(self, probabilities: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        return probabilities[np.arange(len(predicted)), predicted]

    def plain_decision(self) -> BestClass:
        return BestClass()

    def decision(self, training: Training, scores: np.ndarray | None = None) -> BestClass:
        sizes = training.class_sizes()
        rarity = np.log(sizes.sum() / np.where(sizes > 0, sizes, sizes[sizes > 0].min())).astype(np.float32)
        usual = _USUAL_BALANCE[training.metric]
        if scores is None:
            return BestClass(usual * rarity, usual)
        labels = training.labels
        # Any other balance must beat the usual one by more than the metric's noise.
        counts = np.unique(labels, return_counts=True)[1]
        noise = 0.5 * np.sqrt((1 / counts).sum()) / len(counts)

        def merit(balance: float) -> float:
            predicted = (scores + balance * rarity).argmax(axis=1)
            return self.score(training.metric, labels, predicted) - noise * abs(balance - usual)

        best = max(_CLASS_BALANCES, key=merit)
        return BestClass(best * rarity, best)

    def score(self, metric: str, targets: np.ndarray, predicted: np.ndarray) -> float:
        right = targets == predicted
        if metric == "accuracy":
            return float(right.mean())
        classes = int(max(targets.max(), predicted.max())) + 1
        hits, actual, called = (np.bincount(each, minlength=classes) for each in (targets[right], targets, predicted))
        divisors = actual if metric == "balanced_accuracy" else (actual + called) / 2
        return float((hits[divisors > 0] / divisors[divisors > 0]).mean())


def log_softmax(scores: np.ndarray) -> np.ndarray:
    shifted = scores - scores.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
