"""The task in which a text has any number of tags, or none."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from embedgrid.tasks.task import Decision, Task, Training

if TYPE_CHECKING:
    import polars as pl

# The thresholds that are tried, as log-odds: probabilities from 0.3% to 88%.
_THRESHOLDS = np.linspace(-5.8, 2.0, 79)
# A tag with this many rows gets a threshold halfway between its own best and the common one.
_SHRINKAGE_ROWS = 25


@dataclass(eq=False)
class Thresholds(Decision):
    """Each tag is given where its log-odds reach its threshold."""

    thresholds: np.ndarray

    def apply(self, scores: np.ndarray) -> np.ndarray:
        return scores >= self.thresholds

    def chosen(self) -> dict[str, float]:
        return {"median_threshold": round(float(1 / (1 + np.exp(-np.median(self.thresholds)))), 3)}


@dataclass
class ManyLabels(Task):
    """Targets are a table of booleans, with a column for each tag. Normalised scores are log-odds."""

    is_exclusive = False
    metrics = ("macro_f1", "micro_f1")

    @classmethod
    def of(cls, labels: pl.Series, label_type: str = "string") -> Self:
        return cls(sorted(_all_tags(labels), key=int if label_type == "integer" else str), label_type)

    def targets(self, labels: pl.Series) -> np.ndarray:
        known = [*self.classes, *sorted(_all_tags(labels) - set(self.classes))]
        rows = np.arange(len(labels)).repeat(labels.list.len().to_numpy())
        tags = labels.explode().drop_nulls()
        targets = np.zeros((len(labels), len(known)), bool)
        if len(tags):
            targets[rows, tags.replace_strict(known, range(len(known))).to_numpy()] = True
        return targets

    def labels(self, predicted: np.ndarray) -> np.ndarray:
        tags, lists = np.array(self.typed_classes(), dtype=object), np.empty(len(predicted), object)
        for row, has_tag in enumerate(predicted):
            lists[row] = tags[has_tag].tolist()
        return lists

    def indicators(self, targets: np.ndarray) -> np.ndarray:
        return targets

    def class_sizes(self, targets: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        return targets.sum(axis=0) if weights is None else weights @ targets

    def strata(self, targets: np.ndarray) -> np.ndarray:
        """Each row's rarest tag, counted from 1. Rows with no tag are stratum 0."""
        rarest_first = np.argsort(targets.sum(axis=0), kind="stable")
        return np.where(targets.any(axis=1), rarest_first[targets[:, rarest_first].argmax(axis=1)] + 1, 0)

    def prior_scores(self, training: Training) -> np.ndarray:
        sizes = training.class_sizes()
        return np.log((sizes + 0.1) / (training.row_weights().sum() - sizes + 0.1))

    def normalised(self, scores: np.ndarray) -> np.ndarray:
        return scores

    def probabilities(self, normalised: np.ndarray) -> np.ndarray:
        return 0.5 + 0.5 * np.tanh(0.5 * normalised)

    def confidence(self, probabilities: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        """That every tag is right, if the tags are independent."""
        return np.where(predicted, probabilities, 1 - probabilities).prod(axis=1)

    def plain_decision(self) -> Thresholds:
        return Thresholds(np.zeros(len(self.classes)))

    def decision(self, training: Training, scores: np.ndarray | None = None) -> Thresholds:
        if scores is None:
            return self.plain_decision()
        sizes = training.labels.sum(axis=0)
        hits, calls = _at_each_threshold(scores, training.labels), _at_each_threshold(scores, None)
        if training.metric == "micro_f1":
            # For calibrated probabilities, one threshold for all tags is best.
            f1 = _smoothed(2 * hits.sum(axis=1) / np.maximum(calls.sum(axis=1) + sizes.sum(), 1))
            return Thresholds(np.full(len(sizes), _THRESHOLDS[f1.argmax()]))
        f1 = _smoothed(2 * hits / np.maximum(calls + sizes, 1))
        common, own = _THRESHOLDS[f1.mean(axis=1).argmax()], _THRESHOLDS[f1.argmax(axis=0)]
        return Thresholds(common + (own - common) * sizes / (sizes + _SHRINKAGE_ROWS))

    def score(self, metric: str, targets: np.ndarray, predicted: np.ndarray) -> float:
        """Macro-F1 averages over the tags that some row has or is given. Tags that training never saw are missed."""
        predicted = np.pad(predicted, [(0, 0), (0, targets.shape[1] - predicted.shape[1])])
        hits, mentions = (targets & predicted).sum(axis=0), targets.sum(axis=0) + predicted.sum(axis=0)
        if not mentions.any():
            return 1.0
        if metric == "micro_f1":
            return float(2 * hits.sum() / mentions.sum())
        return float((2 * hits[mentions > 0] / mentions[mentions > 0]).mean())


def _all_tags(labels: pl.Series) -> set[str]:
    return set(labels.explode().drop_nulls().unique())


def _at_each_threshold(scores: np.ndarray, counted: np.ndarray | None) -> np.ndarray:
    """How many of the `counted` cells, or of all, reach each threshold (row) in each tag (column)."""
    steps, tags = len(_THRESHOLDS) + 1, scores.shape[1]
    passed = ((scores - _THRESHOLDS[0]) / (_THRESHOLDS[1] - _THRESHOLDS[0]) + 1).clip(0, steps - 1).astype(np.int32)
    cells = passed * tags + np.arange(tags)
    counts = np.bincount(cells.ravel() if counted is None else cells[counted], minlength=steps * tags)
    return counts.reshape(steps, tags)[::-1].cumsum(axis=0)[::-1][1:]


def _smoothed(by_threshold: np.ndarray) -> np.ndarray:
    """Averaging over nearby thresholds picks the middle of a good range, and not one lucky point."""
    padded = np.concatenate([by_threshold[:1].repeat(4, axis=0), by_threshold, by_threshold[-1:].repeat(4, axis=0)])
    weights = (1, 2, 3, 4, 5, 4, 3, 2, 1)
    return np.average([padded[shift : shift + len(by_threshold)] for shift in range(9)], axis=0, weights=weights)
