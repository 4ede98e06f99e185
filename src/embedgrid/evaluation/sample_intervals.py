"""95% intervals for fixed models that are scored on one sample of rows."""

from collections.abc import Sequence
from math import sqrt

import numpy as np
from scipy.special import ndtri, stdtrit

from embedgrid.evaluation.comparison import FALSE_ALARM_RATE, Interval
from embedgrid.evaluation.influence import FoldedRows
from embedgrid.evaluation.tag_influence import FoldedTags
from embedgrid.tasks.task import Task

_Z = float(ndtri(1 - FALSE_ALARM_RATE / 2))


def share_interval(share: float, rows: float) -> Interval:
    """Wilson's, which has a width even where every row is right."""
    if not rows:
        return Interval(float("nan"), 0.0, 1.0)
    extra = _Z**2 / rows
    centre, margin = share + extra / 2, sqrt(extra * share * (1 - share) + extra**2 / 4)
    return Interval(share, max((centre - margin) / (1 + extra), 0.0), min((centre + margin) / (1 + extra), 1.0))


class Sample:
    """The rows' targets, and their groups: the near-copies of a text count as one piece of evidence."""

    def __init__(self, task: Task, labels: np.ndarray, groups: np.ndarray) -> None:
        self._task, self._labels = task, labels
        arrays = (labels, np.zeros(len(labels), np.int64), groups)
        self._rows = FoldedRows(*arrays, len(task.classes)) if task.is_exclusive else FoldedTags(*arrays)

    def score(self, metric: str, predicted: np.ndarray) -> Interval:
        score, influence = self._task.score(metric, self._labels, predicted), self._influence(metric, predicted)
        # The number of independent rows at which a plain share would vary as much as this score does.
        variance = float(influence @ influence)
        rows = score * (1 - score) / variance if variance > 1e-15 else len(influence)
        return share_interval(score, min(rows, len(influence)) if self._task.is_exclusive else rows)

    def difference(self, metric: str, predicted: Sequence[np.ndarray]) -> Interval:
        """The second model's score minus the first's, paired by row."""
        first, second = (self._task.score(metric, self._labels, each) for each in predicted)
        influence = self._influence(metric, predicted[1]) - self._influence(metric, predicted[0])
        # A few disagreements that all go one way show too little variance, so one more each way is added.
        one_more = max(np.abs(influence).max(), 1 / len(influence))
        spread = sqrt(influence @ influence + 2 * one_more**2)
        margin = float(stdtrit(max(len(influence) - 1, 1), 1 - FALSE_ALARM_RATE / 2)) * spread
        return Interval(second - first, max(second - first - margin, -1.0), min(second - first + margin, 1.0))

    def _influence(self, metric: str, predicted: np.ndarray) -> np.ndarray:
        return self._rows.influence(metric, predicted)[0]
