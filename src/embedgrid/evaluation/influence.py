"""How much each row moves a cross-validated score: the metric's first-order expansion, in linear time.

A score is a mean over folds, so a row's weight comes from its own fold's counts. The rates that it is measured
against come from all folds together: a fold often holds one row of a rare class, which could not differ from itself.
"""

import numpy as np


class Rows:
    """The labels, folds and groups that every candidate of a study shares."""

    def __init__(self, labels: np.ndarray, folds: np.ndarray, groups: np.ndarray, class_count: int) -> None:
        self.labels = labels.astype(np.int64)
        self.folds = folds.astype(np.int64)
        self.groups = np.unique(groups, return_inverse=True)[1]
        self.class_count = class_count
        self.fold_count = int(self.folds.max()) + 1
        self.group_count = int(self.groups.max()) + 1
        self._class_sizes = self._count_by_fold(self.labels)

    def influence(self, metric: str, predicted: np.ndarray) -> np.ndarray:
        """What each group adds to the score or takes from it. Their sum of squares estimates its variance."""
        is_right = predicted == self.labels
        if metric == "macro_f1":
            by_row = self._f1_influence(predicted, is_right)
        elif metric == "balanced_accuracy":
            by_row = self._row_weights(metric) * (is_right - self._class_means(is_right)[self.labels])
        else:
            by_row = self._row_weights(metric) * (is_right - is_right.mean())
        return np.bincount(self.groups, by_row)

    def unseen_variance(self, metric: str) -> float:
        """The variance from half a row more per class going the other way: no errors in few rows is not certainty."""
        return 0.5 * float(self._class_means(self._row_weights(metric) ** 2).sum())

    def _row_weights(self, metric: str) -> np.ndarray:
        if metric == "accuracy":
            return 1 / (self.fold_count * self._class_sizes.sum(axis=1)[self.folds])
        return self._macro_weights(self._class_sizes)[self.folds, self.labels]

    def _f1_influence(self, predicted: np.ndarray, is_right: np.ndarray) -> np.ndarray:
        # F1 = 2 hits / mentions, where a row mentions its true class once and its predicted class once.
        mentions = self._class_sizes + self._count_by_fold(predicted)
        f1 = 2 * np.bincount(self.labels, is_right, self.class_count) / np.maximum(mentions.sum(axis=0), 1)
        weights = self._macro_weights(mentions)
        as_label = weights[self.folds, self.labels] * (is_right - f1[self.labels])
        as_prediction = weights[self.folds, predicted] * (is_right - f1[predicted])
        return as_label + as_prediction

    def _macro_weights(self, counts: np.ndarray) -> np.ndarray:
        """One count's weight in a mean over folds of a mean over the classes that each fold holds."""
        return 1 / np.maximum(self.fold_count * np.count_nonzero(counts, axis=1, keepdims=True) * counts, 1)

    def _count_by_fold(self, classes: np.ndarray) -> np.ndarray:
        cells = np.bincount(self.folds * self.class_count + classes, minlength=self.fold_count * self.class_count)
        return cells.reshape(self.fold_count, self.class_count)

    def _class_means(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.labels, values, self.class_count) / np.maximum(self._class_sizes.sum(axis=0), 1)
