"""Precision against the share answered, and the confidence that an answer needs to keep a promised precision."""

from dataclasses import dataclass
from math import ceil, floor, log
from typing import Self

import numpy as np

from embedgrid.runtime.errors import InputError
from embedgrid.storage.components import Stored
from embedgrid.tasks.task import Task

CONFIDENCE_DIGITS = 6

_MOST_POINTS = 400
# Thresholds are tested in order, from strict to lax, until one fails. A few early mistakes would end that at once, so
# the testing starts afresh at four places. Each start may be wrong 2.5% of the time, and all together 10%.
_STARTS, _RISK_PER_START = 4, 0.025
_FIRST_START_ANSWERS, _LAST_START_SHARE = 50, 0.8


@dataclass(eq=False)
class PrecisionCurve(Stored):
    """An entry for each threshold on the confidence, from the strictest. With tags, each given tag is an answer."""

    thresholds: np.ndarray
    answered: np.ndarray  # The share of the answers that reach the threshold.
    precision: np.ndarray  # The share of those that were right.
    promised: np.ndarray  # Lower bounds on the precision for new texts, which all hold together with 90% confidence.
    answer_count: int

    @classmethod
    def of(cls, task: Task, scores: np.ndarray, predicted: np.ndarray, labels: np.ndarray, groups: np.ndarray) -> Self:
        """From the arrays of a result's validation, for the rows that were scored."""
        rows, classes = np.nonzero(task.indicators(predicted))
        confidence = task.probabilities(scores[rows, classes].astype(np.float64))
        is_right = labels == predicted if task.is_exclusive else labels[rows, classes]
        return cls.of_answers(confidence, is_right, groups[rows])

    @classmethod
    def of_answers(cls, confidence: np.ndarray, is_right: np.ndarray, groups: np.ndarray) -> Self:
        if not len(confidence):
            return cls(np.empty(0), np.empty(0), np.empty(0), np.empty(0), 0)
        order = np.argsort(-confidence, kind="stable")
        confidence, is_right, groups = confidence[order].round(CONFIDENCE_DIGITS), is_right[order], groups[order]
        counts = _cuts(confidence)
        precision = is_right.cumsum()[counts - 1] / counts
        bounds = _lower_bounds(precision, _effective_counts(is_right, groups)[counts - 1])

        promised, last_start = np.zeros(len(counts)), _LAST_START_SHARE * len(confidence)
        for start in counts.searchsorted(np.geomspace(min(_FIRST_START_ANSWERS, last_start), last_start, _STARTS)):
            promised[start:] = np.maximum(promised[start:], np.minimum.accumulate(bounds[start:]))
        return cls(confidence[counts - 1], counts / len(confidence), precision, promised, len(confidence))

    def point_for(self, precision: float) -> int:
        """The entry that answers most while it promises `precision`."""
        if len(enough := np.flatnonzero(self.promised >= precision)):
            return int(enough[-1])
        most = floor(100 * self.promised.max(initial=0)) / 100
        advice = f"ask for {most} or less, or label more rows" if most else "label more rows"
        if self.answer_count < (needed := ceil(log(_RISK_PER_START) / log(precision) / _LAST_START_SHARE)):
            raise InputError(
                f"the data is too small to promise a precision of {precision}: that takes {needed:,} cross-validated "
                f"answers even with no mistake, and this model has {self.answer_count:,}; {advice}"
            )
        raise InputError(
            f"this model's {self.answer_count:,} cross-validated answers are too few, or too often wrong, "
            f"to promise a precision of {precision}; {advice}"
        )


def _cuts(confidence: np.ndarray) -> np.ndarray:
    """How many of the sorted answers each threshold lets through. No threshold can part equal confidences."""
    possible = np.append(np.flatnonzero(np.diff(confidence)) + 1, len(confidence))
    return np.unique(possible[possible.searchsorted(np.linspace(1, len(confidence), _MOST_POINTS))])


def _effective_counts(is_right: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """How many independent answers the first 1, 2, 3... are worth, given that those of a group tend to agree."""
    _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    residuals, pairs = is_right - is_right.mean(), float(sizes @ (sizes - 1))
    covariance = (np.square(np.bincount(groups, residuals)).sum() - residuals @ residuals) / max(pairs, 1)
    correlation = np.clip(covariance / residuals.var(), 0, 1) if residuals.any() else 1.0

    earlier_in_group = np.empty(len(groups))
    earlier_in_group[np.argsort(groups, kind="stable")] = np.arange(len(groups)) - (sizes.cumsum() - sizes).repeat(
        sizes
    )
    counts = np.arange(1, len(groups) + 1)
    return counts / (1 + correlation * 2 * earlier_in_group.cumsum() / counts)  # Kish's design effect.


def _lower_bounds(precision: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Clopper and Pearson's."""
    from scipy.special import betaincinv

    right = precision * counts
    return np.where(right > 0, betaincinv(right.clip(1e-9), counts - right + 1, _RISK_PER_START), 0.0)
