"""How much each row moves a cross-validated score: the metric's first-order expansion, in linear time.

A score is a mean over folds, so a row's weight comes from its own fold's counts. The rates that it is measured
against come from all folds together: a fold often holds one row of a rare class, which could not differ from itself.
"""

import numpy as np


class FoldedRows:
    """The labels, folds and groups that every candidate of a study shares."""

    def __init__(self, labels: np.ndarray, folds: np.ndarray, groups: np.ndarray, class_count: int) -> None:
        self.labels = labels.astype(np.int64)
        self.folds = folds.astype(np.int64)
        self.groups = np.unique(groups, return_inverse=True)[1]
        self.class_count = class_count
        self.fold_count = int(self.folds.max()) + 1
        self.group_count = int(self.groups.max()) + 1
        self._class_sizes = self._count_by_fold(self.labels)

    def influence(self, metric: str, predicted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What each group adds to the score or takes from it, and an extra variance for each class.

        A few rows that are all right, or all wrong, show no variance, yet prove little. So each class gets the
        variance that one more row with the opposite outcome would add.
        """
        is_right = predicted == self.labels
        if metric == "macro_f1":
            by_row, weights = self._f1_influence(predicted, is_right)
        elif metric == "balanced_accuracy":
            weights = self._macro_weights(self._class_sizes)[self.folds, self.labels]
            by_row = weights * (is_right - self._class_means(is_right)[self.labels])
        else:
            weights = 1 / (self.fold_count * self._class_sizes.sum(axis=1)[self.folds])
            by_row = weights * (is_right - is_right.mean())
        # A class that lies in one fold is never trained on when it is scored: missing it is certain.
        is_learnable = np.count_nonzero(self._class_sizes, axis=0) > 1
        return np.bincount(self.groups, by_row), self._class_means(weights**2) * is_learnable

    def _f1_influence(self, predicted: np.ndarray, is_right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        # F1 = 2 hits / mentions, where a row mentions its true class once and its predicted class once.
        mentions = self._class_sizes + self._count_by_fold(predicted)
        f1 = 2 * np.bincount(self.labels, is_right, self.class_count) / np.maximum(mentions.sum(axis=0), 1)
        weights = self._macro_weights(mentions)
        as_label, as_prediction = weights[self.folds, self.labels], weights[self.folds, predicted]
        by_row = as_label * (is_right - f1[self.labels]) + as_prediction * (is_right - f1[predicted])
        one_more_hit = 2 * mentions / (mentions + 1) * weights
        return by_row, one_more_hit[self.folds, self.labels]

    def _macro_weights(self, counts: np.ndarray) -> np.ndarray:
        """One count's weight in a mean over folds of a mean over the classes that each fold holds."""
        return 1 / np.maximum(self.fold_count * np.count_nonzero(counts, axis=1, keepdims=True) * counts, 1)

    def _count_by_fold(self, classes: np.ndarray) -> np.ndarray:
        cells = np.bincount(self.folds * self.class_count + classes, minlength=self.fold_count * self.class_count)
        return cells.reshape(self.fold_count, self.class_count)

    def _class_means(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.labels, values, self.class_count) / np.maximum(self._class_sizes.sum(axis=0), 1)
