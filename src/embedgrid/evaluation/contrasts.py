"""Paired intervals for the difference between the mean scores of sets of results, such as two rows of a grid."""

from collections.abc import Sequence

import numpy as np

from embedgrid.evaluation.comparison import Interval, _Estimate, _estimate
from embedgrid.evaluation.influence import FoldedRows
from embedgrid.evaluation.results import Result
from embedgrid.evaluation.tag_influence import FoldedTags


def leads_of_first(sets: Sequence[Sequence[Result]], comparisons: int) -> list[Interval]:
    """The first set's mean score minus that of each other set. The results share their rows, folds and metric."""
    first = sets[0][0]
    shared, scored = first.validation, first.validation.folds >= 0
    arrays = (shared.labels[scored], shared.folds[scored], shared.groups[scored])
    rows = FoldedRows(*arrays, len(first.task.classes)) if first.task.is_exclusive else FoldedTags(*arrays)

    def mean(results: Sequence[Result]) -> _Estimate:
        estimates = [_estimate(result, first.metric, rows, scored) for result in results]
        return _Estimate(
            np.mean([each.fold_scores for each in estimates], axis=0),
            np.mean([each.influence for each in estimates], axis=0),
            np.mean([each.unseen_variances for each in estimates], axis=0),
            np.logical_or.reduce([each.predicts_class for each in estimates]),
        )

    leader = mean(sets[0])
    return [(leader - mean(results)).interval(comparisons, lowest=-1.0) for results in sets[1:]]
