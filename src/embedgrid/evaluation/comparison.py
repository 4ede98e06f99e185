"""Intervals around cross-validated scores, and around each candidate's paired difference from the leader."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import comb, sqrt

import numpy as np
from scipy.special import stdtrit

from embedgrid.evaluation.influence import FoldedRows
from embedgrid.evaluation.results import Result, ranked
from embedgrid.evaluation.tag_influence import FoldedTags
from embedgrid.runtime.errors import InputError

FALSE_ALARM_RATE = 0.05


@dataclass(frozen=True)
class Interval:
    value: float
    low: float
    high: float

    @property
    def excludes_zero(self) -> bool:
        return self.high < 0 or self.low > 0


@dataclass(frozen=True)
class Standing:
    """One leaderboard row. `scores` and `differences` (this candidate minus the leader) are keyed by metric."""

    rank: int
    result: Result
    scores: dict[str, Interval]
    differences: dict[str, Interval]

    @property
    def score(self) -> Interval:
        return self.scores[self.result.metric]

    @property
    def difference(self) -> Interval:
        return self.differences[self.result.metric]


@dataclass(frozen=True)
class _Estimate:
    """A score or a difference of scores, by fold and by group."""

    fold_scores: np.ndarray
    influence: np.ndarray
    unseen_variances: np.ndarray
    predicts_class: np.ndarray

    def __sub__(self, other: "_Estimate") -> "_Estimate":
        # Candidates mostly miss the same rare rows, and cannot differ on a class that neither ever predicts.
        either = self.predicts_class | other.predicts_class
        unseen = np.maximum(self.unseen_variances, other.unseen_variances) * either / 2
        return _Estimate(self.fold_scores - other.fold_scores, self.influence - other.influence, unseen, either)

    def interval(self, comparisons: int, lowest: float) -> Interval:
        folds, groups = len(self.fold_scores), len(self.influence)
        sampling = float(np.square(self.influence).sum() * groups / (groups - 1) + self.unseen_variances.sum())
        # Folds share training rows, so their errors are correlated: this is Nadeau and Bengio's factor.
        overlap = 1 + folds / (folds - 1)
        # A learner whose fits vary wildly shows it between folds, not between rows.
        variance = max(sampling * overlap, float(self.fold_scores.var(ddof=1)) / folds)
        margin = float(stdtrit(groups - 1, 1 - FALSE_ALARM_RATE / 2 / comparisons)) * sqrt(variance)
        value = float(self.fold_scores.mean())
        return Interval(value, max(value - margin, lowest), min(value + margin, 1.0))


def compare(results: Sequence[Result]) -> list[Standing]:
    """Rank results that share their rows and folds. A metric's paired intervals all hold together, 95% of the time."""
    results = ranked(results)
    leader = results[0]
    if len({(result.folds_fingerprint, result.metric) for result in results}) > 1:
        raise InputError("These results differ in rows, folds or ranking metric. Compare each kind on its own.")
    estimate = _estimator(leader)
    # The data picked the leader, so any pair might have been shown: correct for all pairs, not just the leader's.
    pairs = comb(len(results), 2)

    standings = [Standing(rank, result, {}, {}) for rank, result in enumerate(results, start=1)]
    for metric in leader.task.metrics:
        best = estimate(leader, metric)
        for standing in standings:
            own = estimate(standing.result, metric)
            standing.scores[metric] = own.interval(comparisons=1, lowest=0.0)
            standing.differences[metric] = (
                Interval(0.0, 0.0, 0.0) if standing.rank == 1 else (own - best).interval(pairs, lowest=-1.0)
            )
    return standings


def leads_of_first(sets: Sequence[Sequence[Result]], comparisons: int) -> list[Interval]:
    """The first set's mean score minus that of each other set, such as the rows of a grid."""
    estimate = _estimator(sets[0][0])

    def mean(results: Sequence[Result]) -> _Estimate:
        estimates = [estimate(result, result.metric) for result in results]
        return _Estimate(
            np.mean([each.fold_scores for each in estimates], axis=0),
            np.mean([each.influence for each in estimates], axis=0),
            np.mean([each.unseen_variances for each in estimates], axis=0),
            np.logical_or.reduce([each.predicts_class for each in estimates]),
        )

    leader = mean(sets[0])
    return [(leader - mean(results)).interval(comparisons, lowest=-1.0) for results in sets[1:]]


def _estimator(example: Result) -> Callable[[Result, str], _Estimate]:
    """For any result with the same rows and folds as `example`."""
    shared, scored = example.validation, example.validation.folds >= 0
    arrays = (shared.labels[scored], shared.folds[scored], shared.groups[scored])
    rows = FoldedRows(*arrays, len(example.task.classes)) if example.task.is_exclusive else FoldedTags(*arrays)

    def estimate(result: Result, metric: str) -> _Estimate:
        predicted = result.validation.predicted[scored]
        predicts_class = result.task.class_sizes(predicted) > 0
        return _Estimate(np.array(result.fold_scores[metric]), *rows.influence(metric, predicted), predicts_class)

    return estimate
