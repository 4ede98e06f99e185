"""How much each row moves a cross-validated F1 score, where a row has any number of tags. See influence.py."""

import numpy as np


class FoldedTags:
    """The tags, folds and groups that every candidate of a study shares."""

    def __init__(self, labels: np.ndarray, folds: np.ndarray, groups: np.ndarray) -> None:
        self.labels = labels
        self.folds = folds
        self.groups = np.unique(groups, return_inverse=True)[1]
        self.fold_count = int(folds.max()) + 1
        self._tag_sizes = self._count_by_fold(labels)

    def influence(self, metric: str, predicted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What each group adds to the score or takes from it, and an extra variance for each tag."""
        # F1 = 2 hits / mentions, where a tag is mentioned once for being true and once for being predicted.
        hits, mentions = self.labels & predicted, self._tag_sizes + self._count_by_fold(predicted)
        if metric == "micro_f1":
            f1 = np.full(hits.shape[1], 2 * hits.sum() / max(mentions.sum(), 1))
            divisors = mentions.sum(axis=1, keepdims=True) + np.zeros_like(mentions)
        else:
            f1 = 2 * hits.sum(axis=0) / np.maximum(mentions.sum(axis=0), 1)
            divisors = np.count_nonzero(mentions, axis=1, keepdims=True) * mentions
        weights = 1 / np.maximum(self.fold_count * divisors, 1)
        rows, tags = np.nonzero(self.labels | predicted)
        by_cell = weights[self.folds[rows], tags] * np.where(hits[rows, tags], 2 * (1 - f1[tags]), -f1[tags])
        by_group = np.bincount(self.groups[rows], by_cell, self.groups.max() + 1)

        one_more_hit = 2 * weights * mentions / (mentions + 1)
        extra = (one_more_hit**2 * self._tag_sizes).sum(axis=0) / np.maximum(self._tag_sizes.sum(axis=0), 1)
        return by_group, extra / (len(extra) if metric == "micro_f1" else 1)

    def _count_by_fold(self, cells: np.ndarray) -> np.ndarray:
        return np.stack([cells[self.folds == fold].sum(axis=0) for fold in range(self.fold_count)])
