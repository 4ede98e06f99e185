"""The score that a model would have had with an eighth, a quarter and half of its training rows."""

from math import ceil
from typing import Any

import numpy as np

from embedgrid.evaluation.folds import Folds
from embedgrid.evaluation.refits import Refit, refitted_predictions
from embedgrid.evaluation.results import Result
from embedgrid.inference.text_model import TextModel
from embedgrid.tasks.task import Training
from embedgrid.text.inputs import Inputs

_MOST_ROWS = 40_000
_ENOUGH_HELD_OUT, _MOST_HELD_OUT = 500, 10_000


def learning_curve(model: TextModel, result: Result, inputs: Inputs, training: Training) -> dict[str, Any]:
    """The curve, which ends at the CV score, and how many folds it was measured on.

    A few folds can be easier or harder than the rest, but lose about as much from having fewer rows. So each point is
    the CV score, less what the refits lose against the stored predictions for the same rows.
    """
    folds, random = Folds(result.validation.folds), np.random.default_rng(training.seed)
    count = min(len(folds), ceil(_ENOUGH_HELD_OUT / len(folds.held(0))))
    first = (len(folds) - count) // 2  # Of folds that go forward in time, the middle ones are the most typical.
    used = range(first, first + count)
    splits = [(random.permutation(folds.rest(fold)), folds.held(fold)[:_MOST_HELD_OUT]) for fold in used]
    full = np.mean([len(rest) for rest, _ in splits])
    largest = min(0.5, _MOST_ROWS / full)
    fewest_rows = max(2 * training.classes, 20) * full / min(len(rest) for rest, _ in splits)
    shares = [share for share in (largest / 4, largest / 2, largest) if share * full >= fewest_rows]
    if not shares:
        return {}

    def mean_score(predictions: list[np.ndarray]) -> float:
        pairs = zip(splits, predictions, strict=True)
        return float(np.mean([model.task.score(result.metric, training.labels[held], own) for (_, held), own in pairs]))

    refits = [Refit(rest[: round(share * len(rest))], held) for share in shares for rest, held in splits]
    refitted = refitted_predictions(model, inputs, training, refits, "learning curve")
    offset = result.cv_score - mean_score([result.validation.predicted[held] for _, held in splits])
    scores = [mean_score(refitted[start : start + count]) + offset for start in range(0, len(refits), count)]
    curve = [
        {"rows": round(share * full), "score": min(max(score, 0.0), 1.0)}
        for share, score in zip([*shares, 1], [*scores, result.cv_score], strict=True)
    ]
    return {"learning_curve": curve, "learning_folds": count}
